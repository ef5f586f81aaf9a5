/* Draws the timeline, once a frame at most, and keeps what it drew for the pointer to ask about. */
import {arrowsIn, drawArrows} from "./arrows.js";
import {byId, canvasById, fitted, penFor} from "./dom.js";
import {AXIS, GUTTER, Layout, shownCounter} from "./layout.js";
import {drawAxis, drawGutter, drawNames} from "./lettering.js";
import {ranksInOrder} from "./order.js";
import {Painter} from "./raster.js";
import {scaleOf} from "./rates.js";
import {currentExcerpt} from "./source.js";
import {state} from "./state.js";
import {gap} from "./trace.js";

/**
 * @typedef {object} Scene
 * @property {import("./series.js").Excerpt} excerpt
 * @property {Layout} layout
 * @property {import("./layout.js").Row[]} rows Those in view.
 * @property {import("./rates.js").Scale | null} scale Of the counter that is shown.
 * @property {number} width
 * @property {number} height
 * @property {number} scroll
 * @property {number} step Nanoseconds in a pixel.
 * @property {(time: number) => number} xOf
 * @property {(x: number) => number} timeAt
 */

const TILE = 256;

export const timeline = {
  /** @type {import("./figures.js").Figures | null} Those by which the ranks are sorted. */
  figures: null,
  /** @type {import("./arrows.js").Arrow[]} */
  arrows: [],
  /** @type {{thread: number, level: number, start: number, end: number} | null} */
  selected: null,
  /** The row that the keyboard is on. */
  cursor: 0,
  /** @type {number[] | null} The two ends of a range that is being dragged out. */
  band: null,
};

/**
 * Keeps a result while its inputs stay the same.
 * @template Result
 */
function memory() {
  /** @type {{inputs: unknown[], result: Result} | null} */
  let last = null;
  return (/** @type {unknown[]} */ inputs, /** @type {() => Result} */ compute) => {
    if (!last || inputs.some((input, place) => input !== last?.inputs[place]))
      last = {inputs, result: compute()};
    return last.result;
  };
}

const keptLayout = /** @type {ReturnType<typeof memory<Layout>>} */ (memory());
const keptScale = /** @type {ReturnType<typeof memory<Scene["scale"]>>} */ (memory());
const keptTiles = /** @type {ReturnType<typeof memory<Map<number, Tile>>>} */ (memory());

/** @typedef {{picture: HTMLCanvasElement, left: number}} Tile */

/** @returns {Scene} */
export function currentScene() {
  const {clientWidth, clientHeight, scrollTop} = byId("scroller");
  const [width, height] = [Math.max(clientWidth, GUTTER + 20), Math.max(clientHeight, AXIS + 10)];
  const {ranks, toggled, sort, counter, visit, from, to} = state;
  const sortedBy = sort === "rank" ? null : timeline.figures;
  const layout = keptLayout(
    [ranks, toggled, sort, sortedBy, counter, visit.split(".")[0], height],
    () => new Layout(ranksInOrder(sortedBy), height - AXIS),
  );
  const excerpt = currentExcerpt();
  const scale = keptScale([excerpt, counter], () =>
    shownCounter() < 0 ? null : scaleOf(excerpt, shownCounter()),
  );
  const scroll = Math.round(Math.min(scrollTop, Math.max(layout.height + AXIS - height, 0)));
  const step = (to - from) / (width - GUTTER);
  return {
    excerpt,
    layout,
    scale,
    width,
    height,
    scroll,
    step,
    rows: layout.rows.filter(
      (row) => row.top + row.height > scroll && row.top < scroll + height - AXIS,
    ),
    xOf: (time) => GUTTER + (time - from) / step,
    timeAt: (x) => from + (x - GUTTER) * step,
  };
}

/**
 * Panning reuses tiles. Missing ones are painted together, which reads each series once.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 */
function drawTiles(pen, {excerpt, layout, rows, scale, width, height, scroll, step}) {
  const tiles = keptTiles(
    [excerpt, layout, step, scroll, state.search, state.waits, state.critical],
    () => new Map(),
  );
  const offset = Math.round(state.from / step);
  const [first, last] = [offset, offset + width - GUTTER].map((x) => Math.floor(x / TILE));
  for (let number = first; number <= last; number++) {
    let end = number;
    while (end <= last && !tiles.has(end)) end++;
    if (end > number) {
      const painter = new Painter(excerpt, scale, step, number * TILE, (end - number) * TILE);
      const picture = painter.paint(rows, scroll, height - AXIS);
      while (end-- > number) tiles.set(end, {picture, left: (end - number) * TILE});
    }
    const {picture, left} = /** @type {Tile} */ (tiles.get(number));
    const x = GUTTER + number * TILE - offset;
    pen.drawImage(picture, left, 0, TILE, picture.height, x, AXIS, TILE, picture.height);
  }
  for (const number of tiles.keys())
    if (number < first - 8 || number > last + 8) tiles.delete(number);
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function drawGap(pen, {xOf, width, height}) {
  if (!gap || gap.to < state.from || gap.from > state.to) return;
  const [left, right] = [Math.max(xOf(gap.from), GUTTER), Math.min(xOf(gap.to), width)];
  pen.fillStyle = "#dfe3e8";
  pen.fillRect(left, AXIS, right - left, height);
  pen.fillStyle = "#454f5c";
  pen.fillText(
    fitted(pen, "No timeline here: it went over the size budget", right - left - 16),
    left + 8,
    AXIS + 12,
  );
}

/**
 * The row that shows a visit best.
 * @param {Layout} layout
 * @param {{thread: number, level: number}} visit
 */
export function rowOfVisit(layout, {thread, level}) {
  return (
    layout.rows.find((row) => row.level === level && row.threads[0] === thread) ??
    layout.rowOfThread.get(thread) ??
    layout.rows.find((row) => row.threads.includes(thread))
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function drawSelection(pen, {layout, scroll, width, xOf}) {
  const row = timeline.selected && rowOfVisit(layout, timeline.selected);
  if (!row || !timeline.selected) return;
  const [left, right] = [
    Math.max(xOf(timeline.selected.start), 0),
    Math.min(xOf(timeline.selected.end), width + 9),
  ];
  Object.assign(pen, {strokeStyle: "#000", lineWidth: 2});
  if (right >= left)
    pen.strokeRect(left - 1, AXIS + row.top - scroll, right - left + 2, row.height - 1);
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function drawCursor(pen, {layout, scroll, width}) {
  const row = layout.rows[timeline.cursor];
  if (!row || !byId("scroller").matches(":focus-visible")) return;
  Object.assign(pen, {strokeStyle: "#0b57d0", lineWidth: 1});
  pen.strokeRect(2.5, AXIS + row.top - scroll - 0.5, width - 5, row.height);
}

export function drawTimeline() {
  const scene = currentScene();
  byId("extent").style.height = `${Math.max(AXIS + scene.layout.height, scene.height)}px`;
  const pen = penFor(canvasById("timeline"), scene.width, scene.height);
  drawTiles(pen, scene);
  drawNames(pen, scene);
  drawGap(pen, scene);
  timeline.arrows = arrowsIn(scene);
  drawArrows(pen, timeline.arrows);
  drawSelection(pen, scene);
  drawGutter(pen, scene);
  drawCursor(pen, scene);
  drawAxis(pen, scene);
  if (timeline.band) {
    pen.fillStyle = "rgb(11 87 208 / 0.2)";
    pen.fillRect(timeline.band[0], 0, timeline.band[1] - timeline.band[0], scene.height);
  }
}

let isDrawPending = false;

export function redrawTimeline() {
  if (isDrawPending) return;
  isDrawPending = true;
  requestAnimationFrame(() => {
    isDrawPending = false;
    drawTimeline();
  });
}

/** @param {import("./layout.js").Row | undefined} row */
export function scrollToRow(row) {
  if (!row) return;
  const scroller = byId("scroller");
  drawTimeline();
  const lowest = row.top + row.height + AXIS - scroller.clientHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), row.top);
}
