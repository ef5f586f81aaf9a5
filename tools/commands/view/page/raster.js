/* Paints a stretch of the rows into a picture.
 *
 * Each interval adds the difference between its colour and its caller's, for the share of a pixel
 * that it covers. So a pixel has the mean colour of whatever was innermost in it, however many
 * visits or ranks it stands for, and the order of drawing does not matter. */
import {clamp} from "./format.js";
import {shownCounter, threadsIn} from "./layout.js";
import {
  COUNTED,
  IDLE,
  INK,
  MATCH,
  PAPER,
  UNMARKED,
  WAITING,
  mixed,
  regionColors,
} from "./palette.js";
import {matchingRegions} from "./search.js";
import {Field, Kind, callPaths} from "./series.js";
import {state} from "./state.js";
import {FIRST, SECOND, Sums} from "./sums.js";
import {IDLE_THREADS, threads} from "./trace.js";

/** @typedef {import("./layout.js").Row} Row */

const lastDifference = new Float64Array(3);

/**
 * It holds until the next call, as there is one for each series in each picture.
 * @param {number[]} color
 * @param {number[]} under
 * @param {number} share
 */
function difference(color, under, share) {
  for (let channel = 0; channel < 3; channel++)
    lastDifference[channel] = (color[channel] - under[channel]) * share;
  return lastDifference;
}

export class Painter {
  /**
   * @param {import("./series.js").Excerpt} excerpt
   * @param {import("./rates.js").Scale | null} scale
   * @param {number} step
   * @param {number} left In pixels from the start of the trace.
   * @param {number} width
   */
  constructor(excerpt, scale, step, left, width) {
    this.excerpt = excerpt;
    this.scale = scale;
    this.step = step;
    this.from = left * step;
    this.width = width;
    this.colors = new Sums(this.width);
    /** Of matches, of the critical path, and of waiting. */
    this.marks = new Sums(this.width);
    this.counts = new Sums(this.width);
    this.line = new Float64Array(3 * this.width);
  }

  /** @param {Row} row */
  addRegions(row) {
    const {from, step, colors} = this;
    const isLevel = row.kind === "level";
    const share = 1 / row.threads.length;
    const waitingShare = Float64Array.of(0, 0, share);
    const ground = isLevel ? PAPER : UNMARKED;
    const wanted = matchingRegions();
    for (const thread of row.threads) {
      const visits = this.excerpt.of(thread, Kind.VISITS);
      colors.add(
        (threads[thread].first - from) / step,
        (threads[thread].last - from) / step,
        1,
        difference(ground, PAPER, share),
      );
      for (const series of visits) {
        if (isLevel && series.level !== row.level) continue;
        const {region, parent} = callPaths[series.subject];
        const under =
          !isLevel && series.level > 0 && parent ? regionColors[parent.region.id] : ground;
        colors.spread(
          series,
          from,
          step,
          difference(regionColors[region.id], under, share),
          Field.BUSY,
          isLevel ? 0.8 : 0,
        );
        if (wanted?.has(region.id)) this.marks.touch(series, from, step, FIRST);
      }
      for (const series of state.waits === "on" ? this.excerpt.of(thread, Kind.WAITS) : []) {
        const call = visits.find(({subject}) => subject === series.subject);
        if (isLevel && call?.level !== row.level) continue;
        const isIdle = series.level === IDLE_THREADS || !call;
        if (isIdle && isLevel) continue;
        const under = isIdle ? ground : regionColors[callPaths[series.subject].region.id];
        colors.spread(series, from, step, difference(isIdle ? IDLE : PAPER, under, share));
        if (!isIdle) this.marks.spread(series, from, step, waitingShare);
      }
    }
  }

  /**
   * A collapsed rank also shows what its other threads have of these.
   * @param {Row} row
   */
  addMarks(row) {
    const wanted = matchingRegions();
    const showsPath = state.critical === "on";
    if (!wanted && !showsPath) return;
    const isWholeRank = row.kind === "ranks" && !row.isOpen;
    for (const id of isWholeRank
      ? row.ranks.flatMap(threadsIn).map((thread) => thread.id)
      : row.threads) {
      for (const series of showsPath ? this.excerpt.of(id, Kind.CRITICAL) : []) {
        this.marks.spread(series, this.from, this.step, SECOND);
      }
      for (const series of wanted ? this.excerpt.of(id, Kind.VISITS) : []) {
        if (wanted?.has(callPaths[series.subject].region.id))
          this.marks.touch(series, this.from, this.step, FIRST);
      }
    }
  }

  /**
   * The counter's place on its scale in each pixel, or NaN.
   * @param {number[]} ids Threads.
   */
  counterIn(ids) {
    const {low = 0, high = 0} = this.scale ?? {};
    const counter = shownCounter();
    this.counts.values.fill(0);
    for (const series of ids.flatMap((id) => this.excerpt.of(id, Kind.COUNTER))) {
      if (series.subject !== counter) continue;
      this.counts.spread(series, this.from, this.step, FIRST, Field.AMOUNT);
      this.counts.spread(series, this.from, this.step, SECOND);
    }
    const sums = this.counts.finish();
    return (/** @type {number} */ x) =>
      sums[3 * x + 1] > 1e-6
        ? clamp((sums[3 * x] / sums[3 * x + 1] - low) / (high - low || 1), 0, 1)
        : NaN;
  }

  /** @param {Uint8ClampedArray} pixels @param {number} top @param {Row} row */
  paintTrack(pixels, top, row) {
    const shareAt = this.counterIn(row.threads);
    const color = mixed(PAPER, COUNTED, 0.6);
    for (let x = 0; x < this.width; x++) {
      for (let up = 0, height = shareAt(x) * (row.height - 5); up <= height; up++) {
        const at = 4 * ((top + row.height - 3 - up) * this.width + x);
        if (at >= 0 && at < pixels.length) pixels.set(color, at);
      }
    }
  }

  /**
   * Each pixel's colour without its waiting.
   * @param {Row} row
   */
  lineOf(row) {
    this.colors.values.fill(0);
    this.marks.values.fill(0);
    const showsCounter = this.scale && row.kind === "ranks" && !row.isOpen;
    const shareAt = showsCounter
      ? this.counterIn(row.ranks.flatMap(threadsIn).map(({id}) => id))
      : null;
    if (!shareAt) this.addRegions(row);
    if (row.kind !== "level") this.addMarks(row);
    const [colors, marks] = [this.colors.finish(), this.marks.finish()];
    const {line} = this;
    for (let at = 0; at < line.length; at += 3) {
      const heat = shareAt ? 0.08 + 0.92 * shareAt(at / 3) || 0 : 0;
      const rest = Math.max(1 - marks[at + 2], 1e-3);
      for (let channel = 0; channel < 3; channel++) {
        const tint = colors[at + channel] / rest + heat * (COUNTED[channel] - 255);
        line[at + channel] = clamp(255 + tint, 0, 255);
      }
    }
    return line;
  }

  /**
   * Waiting fills its share of a column from below, as mixed with blue it would turn grey.
   * @param {Uint8ClampedArray} pixels
   * @param {number} top
   * @param {Row} row
   */
  paintRow(pixels, top, row) {
    const line = this.lineOf(row);
    const marks = this.marks.values;
    const height = row.height - Number(row.height > 3);
    const pathHeight = clamp(Math.round(height / 4), 2, 5);
    const fading = matchingRegions()?.size ? 0.75 : 0;
    for (let y = Math.max(-top, 0); y < height && 4 * (top + y) * this.width < pixels.length; y++) {
      const below = height - 1 - y;
      for (let x = 0, at = 4 * (top + y) * this.width; x < this.width; x++, at += 4) {
        const isMatch = marks[3 * x] > 0.5;
        const path = below < pathHeight ? Math.sqrt(clamp(marks[3 * x + 1], 0, 1)) : 0;
        const waiting = clamp(marks[3 * x + 2] * height - below, 0, 1);
        for (let channel = 0; channel < 3; channel++) {
          let value = line[3 * x + channel];
          value += (WAITING[channel] - value) * waiting;
          value = isMatch ? MATCH[channel] : value + (255 - value) * fading;
          pixels[at + channel] = value + (INK[channel] - value) * path;
        }
      }
    }
  }

  /**
   * @param {Row[]} rows
   * @param {number} scroll
   * @param {number} height
   */
  paint(rows, scroll, height) {
    const image = new ImageData(this.width, height);
    image.data.fill(255);
    for (const row of rows) {
      if (row.kind === "track") this.paintTrack(image.data, row.top - scroll, row);
      else this.paintRow(image.data, row.top - scroll, row);
    }
    const canvas = Object.assign(document.createElement("canvas"), {width: this.width, height});
    canvas.getContext("2d", {alpha: false})?.putImageData(image, 0, 0);
    return canvas;
  }
}
