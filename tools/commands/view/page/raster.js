/* Paints rows into tiles, which panning reuses.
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
import {IDLE_THREADS, threads} from "./trace.js";

export const TILE = 256;

/** @typedef {import("./series.js").Series} Series */
/** @typedef {import("./layout.js").Row} Row */

/**
 * Three sums for each pixel. They are kept as differences, so that a long interval costs no more.
 */
export class Sums {
  /** @param {number} width */
  constructor(width) {
    this.width = width;
    this.values = new Float64Array(3 * (width + 2));
  }

  /** @param {number} x @param {number} weight @param {number[]} amounts */
  addEdge(x, weight, amounts) {
    const pixel = Math.floor(x);
    const [here, next] = [weight * (pixel + 1 - x), weight * (x - pixel)];
    for (let channel = 0; channel < 3; channel++) {
      this.values[3 * pixel + channel] += here * amounts[channel];
      this.values[3 * pixel + 3 + channel] += next * amounts[channel];
    }
  }

  /**
   * @param {number} left
   * @param {number} right
   * @param {number} weight
   * @param {number[]} amounts
   */
  add(left, right, weight, amounts) {
    this.addEdge(clamp(left, 0, this.width), weight, amounts);
    this.addEdge(clamp(right, 0, this.width), -weight, amounts);
  }

  /**
   * Spreads a field of each record evenly over its time.
   * @param {Series} series
   * @param {number} from
   * @param {number} step Nanoseconds in a pixel.
   * @param {number[]} amounts
   * @param {number} [field]
   * @param {number} [border] Pixels left free after a wide record.
   */
  spread(series, from, step, amounts, field = Field.BUSY, border = 0) {
    for (let place = series.firstFrom(from); place < series.count; place++) {
      const left = (series.start(place) - from) / step;
      const right = (series.end(place) - from) / step;
      if (left >= this.width) break;
      if (right > left) {
        this.add(
          left,
          right - left > 4 ? right - border : right,
          series.value(field, place) / (right - left) / step,
          amounts,
        );
      }
    }
  }

  /**
   * Covers each pixel that a record touches.
   * @param {Series} series
   * @param {number} from
   * @param {number} step
   * @param {number[]} amounts
   */
  touch(series, from, step, amounts) {
    for (let place = series.firstFrom(from); place < series.count; place++) {
      const left = Math.floor((series.start(place) - from) / step);
      if (left >= this.width) break;
      this.add(left, Math.max(Math.round((series.end(place) - from) / step), left + 1), 1, amounts);
    }
  }

  finish() {
    for (let at = 3; at < this.values.length; at++) this.values[at] += this.values[at - 3];
    return this.values;
  }
}

export const [FIRST, SECOND] = [
  [1, 0, 0],
  [0, 1, 0],
];

/** @param {number[]} color @param {number[]} under @param {number} share */
function difference(color, under, share) {
  return [
    (color[0] - under[0]) * share,
    (color[1] - under[1]) * share,
    (color[2] - under[2]) * share,
  ];
}

export class Painter {
  /**
   * @param {import("./series.js").Excerpt} excerpt
   * @param {import("./rates.js").Scale | null} scale
   * @param {number} step
   */
  constructor(excerpt, scale, step) {
    this.excerpt = excerpt;
    this.scale = scale;
    this.step = step;
    this.from = 0;
    this.colors = new Sums(TILE);
    /** The first sum marks matches, and the second the critical path. */
    this.marks = new Sums(TILE);
    this.counts = new Sums(TILE);
  }

  /** @param {Row} row @param {number} thread */
  addRegions(row, thread) {
    const {from, step, colors} = this;
    const isLevel = row.kind === "level";
    const share = 1 / row.threads.length;
    const ground = isLevel ? PAPER : UNMARKED;
    const wanted = matchingRegions();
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
      colors.spread(series, from, step, difference(isIdle ? IDLE : WAITING, under, share));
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
    for (let x = 0; x < TILE; x++) {
      for (let up = 0, height = shareAt(x) * (row.height - 5); up <= height; up++) {
        const at = 4 * ((top + row.height - 3 - up) * TILE + x);
        if (at >= 0 && at < pixels.length) pixels.set(color, at);
      }
    }
  }

  /**
   * One line of a row's pixels.
   * @param {Row} row
   */
  lineOf(row) {
    this.colors.values.fill(0);
    this.marks.values.fill(0);
    const showsCounter = this.scale && row.kind === "ranks" && !row.isOpen;
    const shareAt = showsCounter
      ? this.counterIn(row.ranks.flatMap(threadsIn).map(({id}) => id))
      : null;
    if (!shareAt) for (const thread of row.threads) this.addRegions(row, thread);
    if (row.kind !== "level") this.addMarks(row);
    const [colors, marks] = [this.colors.finish(), this.marks.finish()];
    const strength = matchingRegions() ? 0.35 : 1;
    const line = new Uint8ClampedArray(4 * TILE).fill(255);
    for (let x = 0; x < TILE; x++) {
      const heat = shareAt ? 0.08 + 0.92 * shareAt(x) || 0 : 0;
      for (let channel = 0; channel < 3; channel++) {
        const tint = colors[3 * x + channel] + heat * (COUNTED[channel] - 255);
        line[4 * x + channel] = marks[3 * x] > 0.5 ? MATCH[channel] : 255 + strength * tint;
      }
    }
    return line;
  }

  /** @param {Uint8ClampedArray} pixels @param {number} top @param {Row} row */
  paintRow(pixels, top, row) {
    const line = this.lineOf(row);
    const height = row.height - Number(row.height > 3);
    const pathFrom =
      state.critical === "on" ? height - clamp(Math.round(height / 4), 2, height) : height;
    for (let y = 0; y < height; y++) {
      for (let at = 0; y === pathFrom && at < line.length; at++) {
        const share = Math.sqrt(clamp(this.marks.values[3 * (at >> 2) + 1], 0, 1));
        if (at % 4 < 3) line[at] += (INK[at % 4] - line[at]) * share;
      }
      if (top + y >= 0 && 4 * (top + y) * TILE < pixels.length)
        pixels.set(line, 4 * (top + y) * TILE);
    }
  }

  /**
   * @param {number} number
   * @param {Row[]} rows
   * @param {number} scroll
   * @param {number} height
   */
  tile(number, rows, scroll, height) {
    this.from = number * TILE * this.step;
    const image = new ImageData(TILE, height);
    image.data.fill(255);
    for (const row of rows) {
      if (row.kind === "track") this.paintTrack(image.data, row.top - scroll, row);
      else this.paintRow(image.data, row.top - scroll, row);
    }
    const canvas = Object.assign(document.createElement("canvas"), {width: TILE, height});
    canvas.getContext("2d", {alpha: false})?.putImageData(image, 0, 0);
    return canvas;
  }
}
