/* Messages as arrows. Too many would hide the timeline, so an even sample of them is drawn. */
import {AXIS} from "./layout.js";
import {Field} from "./series.js";
import {state} from "./state.js";

const ARROWS_MAX = 240;
const REACH = 3;

/**
 * @typedef {{series: import("./series.js").Series, place: number, x0: number, y0: number, x1:
 *   number, y1: number}} Arrow
 */

/** @param {import("./timeline.js").Scene} scene @returns {Arrow[]} */
export function arrowsIn({excerpt, layout, scroll, height, xOf}) {
  if (state.messages !== "on" || layout.ranksPerRow > 1) return [];
  const stretches = [];
  let count = 0;
  for (const series of excerpt.messages) {
    const [sender, receiver] = [
      layout.rowOfThread.get(series.thread),
      layout.rowOfThread.get(series.subject),
    ];
    if (!sender || !receiver) continue;
    const [y0, y1] = [sender, receiver].map((row) => AXIS + row.top + row.height / 2 - scroll);
    if (Math.max(y0, y1) < AXIS || Math.min(y0, y1) > height) continue;
    const [first, end] = [
      series.firstFrom(state.from - Math.max(series.longest, 0)),
      series.firstAfter(state.to),
    ];
    stretches.push({series, first, end, y0, y1});
    count += end - series.firstFrom(state.from);
  }
  // The sample goes by each message's place in its series, so that it stays the same while panning.
  const stride = 2 ** Math.ceil(Math.log2(Math.max(count / ARROWS_MAX, 1)));
  const arrows = [];
  for (const {series, first, end, y0, y1} of stretches) {
    const phase = (series.thread * 37 + series.subject * 12) % stride;
    for (
      let place = Math.ceil((first - phase) / stride) * stride + phase;
      place < end;
      place += stride
    ) {
      const arrived = series.start(place) + series.value(Field.FLIGHT, place);
      if (
        series.value(Field.PARTS, place) > 1 ||
        Math.max(arrived, series.start(place)) < state.from
      )
        continue;
      arrows.push({series, place, x0: xOf(series.start(place)), y0, x1: xOf(arrived), y1});
    }
  }
  return arrows.slice(0, 2 * ARROWS_MAX);
}

/** @param {CanvasRenderingContext2D} pen @param {Arrow[]} arrows */
export function drawArrows(pen, arrows) {
  pen.strokeStyle = pen.fillStyle = `rgb(28 36 48 / ${arrows.length > 80 ? 0.4 : 0.8})`;
  pen.lineWidth = 1;
  for (const {x0, y0, x1, y1} of arrows) {
    const angle = Math.atan2(y1 - y0, x1 - x0);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const side of [-0.4, 0.4])
      pen.lineTo(x1 - 6 * Math.cos(angle + side), y1 - 6 * Math.sin(angle + side));
    pen.fill();
  }
}

/**
 * The nearest arrow within reach, at any slope.
 * @param {Arrow[]} arrows
 * @param {number} x
 * @param {number} y
 */
export function arrowAt(arrows, x, y) {
  let nearest = {distance: REACH, arrow: /** @type {Arrow | null} */ (null)};
  for (const arrow of arrows) {
    const [across, down] = [arrow.x1 - arrow.x0, arrow.y1 - arrow.y0];
    const along =
      ((x - arrow.x0) * across + (y - arrow.y0) * down) / (across ** 2 + down ** 2 || 1);
    const share = Math.min(Math.max(along, 0), 1);
    const distance = Math.hypot(arrow.x0 + share * across - x, arrow.y0 + share * down - y);
    if (distance <= nearest.distance) nearest = {distance, arrow};
  }
  return nearest.arrow;
}
