/* The words on the timeline: its axis, its rows' names, and the names of wide visits. */
import {fitted} from "./dom.js";
import {AXIS, GUTTER, LABELLED_LEAST} from "./layout.js";
import {MATCH, inkOn, regionColors, WAITING} from "./palette.js";
import {matchingRegions} from "./search.js";
import {Field, Kind, callPaths} from "./series.js";
import {state} from "./state.js";

/** @typedef {import("./timeline.js").Scene} Scene */

const NAMED_LEAST = 30;

/**
 * Round times with their labels, as far apart as those need.
 * @param {number} from
 * @param {number} to
 * @param {number} width
 */
export function ticksIn(from, to, width) {
  const least = Math.max(((to - from) * (to / (to - from) > 1e3 ? 120 : 85)) / width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const [size, unit] = to >= 1e9 ? [1e9, "s"] : to >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  const decimals = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    ticks.push({time, label: `${(time / size).toFixed(decimals)} ${unit}`});
  }
  return ticks;
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
export function drawAxis(pen, {width, xOf}) {
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, AXIS);
  pen.fillStyle = "#5b6675";
  for (const {time, label} of ticksIn(state.from, state.to, width - GUTTER)) {
    const x = Math.round(xOf(time));
    pen.fillRect(x, 4, 1, AXIS - 5);
    if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, AXIS / 2);
  }
}

/**
 * Thin rows get a name only now and then.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 */
export function drawGutter(pen, {rows, scroll, height, scale}) {
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, GUTTER, height);
  let free = 0;
  for (const row of rows) {
    const top = AXIS + row.top - scroll;
    const isThin = row.height < LABELLED_LEAST;
    pen.fillStyle = row.kind === "ranks" ? "#1c2430" : "#5b6675";
    if (row.kind === "track" && scale) {
      pen.textAlign = "right";
      pen.fillText(fitted(pen, scale.format(scale.high), GUTTER - 8), GUTTER - 4, top + 8);
      pen.fillText(
        fitted(pen, scale.format(scale.low), GUTTER - 8),
        GUTTER - 4,
        top + row.height - 7,
      );
      pen.textAlign = "left";
    }
    const middle = top + row.height / 2;
    if (!row.label || (isThin && middle - 6 < free)) continue;
    const left = row.kind === "thread" ? 16 : 4;
    if (isThin) pen.fillRect(GUTTER - 6, Math.floor(middle), 5, 1);
    else if (row.toggle) pen.fillText(row.isOpen ? "▾" : "▸", left, middle);
    pen.fillText(
      fitted(pen, row.label, GUTTER - left - 20),
      left + 12,
      isThin ? Math.max(middle, AXIS + 5) : middle,
    );
    free = Math.max(middle, AXIS + 5) + 10;
  }
}

/** @param {Scene} scene @param {import("./series.js").Series} visits @param {number} time */
function isWaitingAt({excerpt}, visits, time) {
  return (
    state.waits === "on" &&
    excerpt
      .of(visits.thread, Kind.WAITS)
      .some(
        (waits) =>
          waits.subject === visits.subject && waits.firstFrom(time) < waits.firstAfter(time),
      )
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
export function drawNames(pen, scene) {
  const {rows, excerpt, scroll, width, step, xOf} = scene;
  const wanted = matchingRegions();
  // A collapsed row names only visits with nothing inside them, as their names cannot overlap.
  const hasNames = (/** @type {import("./layout.js").Row} */ {kind, height, isOpen}) =>
    kind !== "track" && !isOpen && height > LABELLED_LEAST && !(scene.scale && kind === "ranks");
  for (const row of rows.filter(hasNames)) {
    for (const series of excerpt.of(row.threads[0], Kind.VISITS)) {
      if ((row.level >= 0 && series.level !== row.level) || series.longest < NAMED_LEAST * step)
        continue;
      const {region} = callPaths[series.subject];
      for (
        let place = series.firstFrom(state.from), end = series.firstAfter(state.to);
        place < end;
        place++
      ) {
        const [left, right] = [
          Math.max(xOf(series.start(place)), GUTTER),
          Math.min(xOf(series.end(place)), width),
        ];
        if (right - left < NAMED_LEAST || series.value(Field.PARTS, place) > 1) continue;
        if (
          row.level < 0 &&
          series.value(Field.OWN_TIME, place) < 0.999 * series.value(Field.BUSY, place)
        )
          continue;
        const ground = isWaitingAt(scene, series, scene.timeAt(left + 15))
          ? WAITING
          : regionColors[region.id];
        pen.fillStyle = !wanted?.size
          ? inkOn(ground)
          : wanted.has(region.id)
            ? inkOn(MATCH)
            : "#5b6675";
        pen.fillText(
          fitted(pen, region.name, right - left - 6),
          left + 3,
          AXIS + row.top - scroll + row.height / 2,
        );
      }
    }
  }
}
