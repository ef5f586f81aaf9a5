/* What lies under a point of the timeline, and the tooltip's words for it. */
import {arrowAt} from "./arrows.js";
import {counted, exactSeconds, formatBytes, formatCount, formatList, formatTime} from "./format.js";
import {AXIS, GUTTER, shownCounter, threadsIn} from "./layout.js";
import {Field, Kind, Portion, callPaths} from "./series.js";
import {currentScene, timeline} from "./timeline.js";
import {nameOfSite, nameOfThread, trace} from "./trace.js";

/** @typedef {{series: import("./series.js").Series, place: number}} Hit */

/**
 * Of the records within half a pixel, the deepest, and of those the one with most time there.
 * @param {import("./series.js").Series[]} candidates
 * @param {number} time
 * @param {number} step
 */
function recordNear(candidates, time, step) {
  let best = {score: -1, hit: /** @type {Hit | null} */ (null)};
  for (const series of candidates) {
    const portion = new Portion(series, time - step / 2, time + step / 2);
    const score = 2 * series.level + portion.sum(Field.BUSY) / step;
    if (!portion.isEmpty && score > best.score) {
      best = {score, hit: {series, place: Math.min(series.firstFrom(time), portion.end - 1)}};
    }
  }
  return best.hit;
}

/** @param {import("./series.js").Excerpt} excerpt @param {import("./layout.js").Row} row */
export function visitsIn(excerpt, row) {
  if (row.kind === "track" || row.threads.length !== 1) return [];
  return excerpt
    .of(row.threads[0], Kind.VISITS)
    .filter(({level}) => row.level < 0 || level === row.level);
}

/** @param {import("./layout.js").Row} row @param {number} x */
export function visitAt(row, x) {
  const {excerpt, timeAt, step} = currentScene();
  return recordNear(visitsIn(excerpt, row), timeAt(x), step);
}

/** @param {Hit} hit */
function describeVisit({series, place}) {
  const [start, end, parts] = [
    series.start(place),
    series.end(place),
    series.value(Field.PARTS, place),
  ];
  const busy = formatTime(series.value(Field.BUSY, place));
  return [
    callPaths[series.subject].region.name,
    parts > 1
      ? `${counted(parts, "visit")}, ${busy} in all, within ${formatTime(end - start)}`
      : `${busy}, from ${exactSeconds(start)} s`,
    ...(series.detail >= 0 ? [`called by ${nameOfSite(series.detail)}`] : []),
  ];
}

/** @param {Hit} hit */
function describeWait({series, place}) {
  const awaited =
    series.value(Field.PARTS, place) === 1 && trace.ranks[series.value(Field.AMOUNT, place) - 1];
  const time = formatTime(series.value(Field.BUSY, place));
  return `waits ${time}${awaited ? ` for ${awaited}` : ""}: ${trace.patterns[series.level]}`;
}

/** @param {Hit} hit */
export function describeMessage({series, place}) {
  const parts = series.value(Field.PARTS, place);
  const bytes = series.value(Field.BYTES, place);
  const way = `from ${nameOfThread(series.thread)} to ${nameOfThread(series.subject)}`;
  if (parts > 1) return `${counted(parts, "message")}, ${formatBytes(bytes)} in all, ${way}`;
  return (
    `${formatCount(bytes)} bytes ${way}, tag ${series.value(Field.TAG, place)}, ` +
    `received after ${formatTime(series.value(Field.FLIGHT, place))}`
  );
}

/**
 * @param {import("./timeline.js").Scene} scene
 * @param {number[]} ids Threads.
 * @param {number} time
 */
function describeCounter({excerpt, scale, step}, ids, time) {
  let [amount, busy] = [0, 0];
  for (const series of ids.flatMap((id) => excerpt.of(id, Kind.COUNTER))) {
    if (series.subject !== shownCounter()) continue;
    const portion = new Portion(series, time - step / 2, time + step / 2);
    amount += portion.sum(Field.AMOUNT);
    busy += portion.sum(Field.BUSY);
  }
  return scale && busy > 0
    ? [`${trace.counters[shownCounter()].name}: ${scale.format(amount / busy)}`]
    : [];
}

/** @param {number} x @param {number} y */
export function describeAt(x, y) {
  const scene = currentScene();
  const {excerpt, layout, scroll, step} = scene;
  const arrow = x >= GUTTER && arrowAt(timeline.arrows, x, y);
  if (arrow) return describeMessage(arrow);
  const row = y >= AXIS && layout.rowAt(y - AXIS + scroll);
  if (!row) return "";
  if (row.ranks.length > 1) return `Ranks ${formatList(row.ranks)}\nClick to show only these`;
  const title = row.kind === "ranks" ? row.label : nameOfThread(row.threads[0]);
  if (x < GUTTER)
    return row.toggle ? `${title}\nClick to ${row.isOpen ? "collapse" : "expand"}` : "";
  const time = scene.timeAt(x);
  const visit = visitAt(row, x);
  const waits = excerpt
    .of(row.threads[0], Kind.WAITS)
    .filter(({subject}) => row.level < 0 || subject === visit?.series.subject);
  const wait = row.kind !== "track" && recordNear(waits, time, step);
  const counting =
    row.kind === "ranks" && !row.isOpen ? threadsIn(row.ranks[0]).map(({id}) => id) : row.threads;
  return [
    ...(visit ? describeVisit(visit) : []),
    ...(wait ? [describeWait(wait)] : []),
    ...(row.kind === "level" ? [] : describeCounter(scene, counting, time)),
    title,
  ].join("\n");
}
