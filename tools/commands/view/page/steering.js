/* The mouse and the keys on the timeline. Whatever comes with Ctrl or Alt is left to the
 * browser. */
import {byId, explainOnHover, hideTooltip, isForBrowser} from "./dom.js";
import {clamp} from "./format.js";
import {AXIS, GUTTER} from "./layout.js";
import {describeAt, visitAt, visitsIn} from "./picking.js";
import {neighbourOf, originOfStep, showing, textOfVisit} from "./search.js";
import {excerptFor} from "./source.js";
import {change, rangeAround, rangeOf, state} from "./state.js";
import {currentScene, redrawTimeline, scrollToRow, timeline} from "./timeline.js";
import {held, regions} from "./trace.js";

const DRAG_LEAST = 4;

/** @param {number} factor @param {number} [fixed] The time that stays in its place. */
export function zoom(factor, fixed = (state.from + state.to) / 2) {
  const before = state.to - state.from;
  const {from, to} = rangeOf(0, before * factor);
  change(rangeOf(fixed - ((fixed - state.from) * (to - from)) / before, to - from), "zoom");
}

/** @param {number} time */
function pan(time) {
  change(rangeOf(state.from + time, state.to - state.from), "pan");
}

export function zoomToSelection() {
  if (timeline.selected) change(rangeAround(timeline.selected.start, timeline.selected.end));
}

/** @param {number} x @param {number} y */
function click(x, y) {
  const {layout, scroll} = currentScene();
  const row = y >= AXIS && layout.rowAt(y - AXIS + scroll);
  if (row) timeline.cursor = layout.rows.indexOf(row);
  if (row && (x < GUTTER || row.ranks.length > 1)) return layout.toggle(row);
  const hit = row && visitAt(row, x);
  change({visit: hit ? textOfVisit({...hit.series, start: hit.series.start(hit.place)}) : ""});
}

/** @param {MouseEvent} event */
function doubleClick({offsetX: x, offsetY: y}) {
  const {layout, scroll} = currentScene();
  const row = x >= GUTTER && layout.rowAt(y - AXIS + scroll);
  const hit = row && visitAt(row, x);
  if (hit) change(rangeAround(hit.series.start(hit.place), hit.series.end(hit.place)));
}

/**
 * A drag pans. On the axis, or with Shift, it chooses a range.
 * @param {PointerEvent} down
 */
function drag(down) {
  if (down.button !== 0) return;
  const canvas = byId("timeline");
  const {step, timeAt, scroll, width} = currentScene();
  const {from, to} = state;
  const choosesRange = down.shiftKey || down.offsetY < AXIS;
  const ending = new AbortController();
  let hasMoved = false;
  canvas.setPointerCapture(down.pointerId);
  canvas.addEventListener(
    "pointermove",
    (event) => {
      const [across, downwards] = [event.clientX - down.clientX, event.clientY - down.clientY];
      hasMoved ||= Math.hypot(across, downwards) >= DRAG_LEAST;
      if (!hasMoved) return;
      if (choosesRange) {
        timeline.band = [0, across]
          .map((shift) => clamp(startX + shift, GUTTER, width))
          .sort((a, b) => a - b);
        redrawTimeline();
      } else {
        byId("scroller").scrollTop = scroll - downwards;
        change(rangeOf(from - across * step, to - from), "pan");
      }
    },
    ending,
  );
  const [startX, startY] = [down.offsetX, down.offsetY];
  canvas.addEventListener(
    "lostpointercapture",
    () => {
      ending.abort();
      const [left, right] = timeline.band ?? [0, 0];
      timeline.band = null;
      if (right > left) change(rangeOf(timeAt(left), timeAt(right) - timeAt(left)));
      redrawTimeline();
    },
    ending,
  );
  canvas.addEventListener("pointerup", () => hasMoved || click(startX, startY), ending);
}

/**
 * Over the rows' names the wheel scrolls, as it does anywhere else.
 * @param {WheelEvent} event
 */
function wheel(event) {
  if (isForBrowser(event) || event.offsetX < GUTTER) return;
  event.preventDefault();
  const {step, timeAt} = currentScene();
  const [across, down] = [event.deltaX, event.deltaY].map(
    (delta) => delta * (event.deltaMode ? 30 : 1),
  );
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) pan((across || down) * step);
  else zoom(Math.exp(down * 0.002), timeAt(event.offsetX));
}

/** @param {number} step */
function moveCursor(step) {
  const {rows} = currentScene().layout;
  timeline.cursor = clamp(timeline.cursor + step, 0, rows.length - 1);
  scrollToRow(rows[timeline.cursor]);
}

/**
 * Selects the next or the previous visit in the cursor's row.
 * @param {number} step
 */
async function stepAlongRow(step) {
  const row = currentScene().layout.rows[timeline.cursor];
  if (!row) return;
  const origin = originOfStep(step);
  const excerpt = await excerptFor(
    origin.start,
    origin.start,
    `${row.ranks[0]}`,
    `0-${regions.length - 1}`,
  );
  const next = neighbourOf(visitsIn(excerpt, row), origin, step);
  if (next) change(showing(next));
}

function activateRow() {
  const {layout} = currentScene();
  const row = layout.rows[timeline.cursor];
  if (row?.kind === "level") stepAlongRow(1);
  else if (row) layout.toggle(row);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => pan(-(state.to - state.from) / 8),
  ArrowRight: () => pan((state.to - state.from) / 8),
  ArrowUp: () => moveCursor(-1),
  ArrowDown: () => moveCursor(1),
  PageUp: () => moveCursor(-20),
  PageDown: () => moveCursor(20),
  Home: () => change(held),
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  Enter: activateRow,
  " ": activateRow,
  ".": () => stepAlongRow(1),
  ",": () => stepAlongRow(-1),
  f: zoomToSelection,
  Escape: () => change({visit: ""}),
};

export function connectTimeline() {
  const [scroller, canvas] = [byId("scroller"), byId("timeline")];
  canvas.addEventListener("pointerdown", drag);
  canvas.addEventListener("dblclick", doubleClick);
  canvas.addEventListener("wheel", wheel, {passive: false});
  explainOnHover(canvas, describeAt);
  scroller.addEventListener("keydown", (event) => {
    if (isForBrowser(event) || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    KEYS[event.key]();
    redrawTimeline();
  });
  for (const type of ["scroll", "focus", "blur"]) scroller.addEventListener(type, redrawTimeline);
  scroller.addEventListener("scroll", hideTooltip);
}
