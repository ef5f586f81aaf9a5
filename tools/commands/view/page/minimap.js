/* The whole run, as the mean share of the ranks' time in each activity, with the view marked on
 * it. */
import {byId, canvasById, explainOnHover, penFor} from "./dom.js";
import {clamp, formatBytes, formatShare, formatTime} from "./format.js";
import {GUTTER} from "./layout.js";
import {css} from "./palette.js";
import {Kind, callPaths} from "./series.js";
import {overview} from "./source.js";
import {change, rangeOf, state} from "./state.js";
import {FIRST, SECOND, Sums, THIRD} from "./sums.js";
import {allRanks, gap, held, threads, trace} from "./trace.js";

const MINIMAP_HEIGHT = 30;
const MINIMAP_BINS = 300;
const ACTIVITIES = [
  {name: "compute", color: css([168, 213, 186])},
  {name: "MPI", color: css([96, 118, 168])},
  {name: "I/O", color: css([204, 121, 167])},
];

/** @typedef {{start: number, step: number, shares: number[][], memory: (number | null)[]}} Bins */

/** @param {import("./trace.js").Course} course @returns {Bins} */
function binsOfProfile(course) {
  const shares = course.compute_seconds.map((compute, bin) =>
    [compute, course.mpi_seconds[bin], course.io_seconds[bin]].map(
      (seconds) => seconds / course.bin_seconds,
    ),
  );
  return {
    start: course.start_seconds * 1e9,
    step: course.bin_seconds * 1e9,
    shares,
    memory: course.resident_bytes,
  };
}

/** @returns {Bins} */
function binsOfTimeline() {
  const step = (held.to - held.from) / MINIMAP_BINS;
  const sums = new Sums(MINIMAP_BINS);
  for (const thread of threads.filter(({isMain}) => isMain)) {
    sums.add((thread.first - held.from) / step, (thread.last - held.from) / step, 1, THIRD);
    for (const series of overview.of(thread.id, Kind.VISITS)) {
      const {
        region: {role},
        isInsideMpi,
      } = callPaths[series.subject];
      if (!isInsideMpi && role && role !== "openmp")
        sums.spread(series, held.from, step, role === "io" ? SECOND : FIRST);
    }
  }
  const values = sums.finish();
  const shares = Array.from({length: MINIMAP_BINS}, (_, bin) => {
    const [mpi, io, alive] = values.slice(3 * bin, 3 * bin + 3);
    return [alive - mpi - io, mpi, io].map((sum) => Math.max(sum, 0) / allRanks.length);
  });
  return {start: held.from, step, shares, memory: []};
}

const minimapBins = trace.report.shape ? binsOfProfile(trace.report.shape.mean) : binsOfTimeline();
const minimapImage = document.createElement("canvas");

function minimapWidth() {
  return Math.max(byId("scroller").clientWidth, GUTTER + 20);
}

/** @param {number} time */
function xOnMinimap(time) {
  return GUTTER + (time / Math.max(trace.length, 1)) * (minimapWidth() - GUTTER);
}

/** @param {number} x */
function timeOnMinimap(x) {
  return clamp((x - GUTTER) / (minimapWidth() - GUTTER), 0, 1) * trace.length;
}

function paintMinimap() {
  const pen = penFor(minimapImage, minimapWidth(), MINIMAP_HEIGHT);
  minimapBins.shares.forEach((shares, bin) => {
    const [left, right] = [bin, bin + 1].map((edge) =>
      Math.round(xOnMinimap(minimapBins.start + edge * minimapBins.step)),
    );
    let top = MINIMAP_HEIGHT;
    shares.forEach((share, activity) => {
      top -= share * MINIMAP_HEIGHT;
      pen.fillStyle = ACTIVITIES[activity].color;
      pen.fillRect(left, top, right - left, share * MINIMAP_HEIGHT);
    });
  });
  pen.strokeStyle = "rgb(28 36 48 / 0.5)";
  for (let x = gap ? xOnMinimap(gap.from) : Infinity; gap && x < xOnMinimap(gap.to); x += 7) {
    pen.moveTo(x, MINIMAP_HEIGHT);
    pen.lineTo(Math.min(x + 7, xOnMinimap(gap.to)), 0);
  }
  pen.stroke();
  pen.fillStyle = "#5b6675";
  pen.fillText("Whole run", 16, 8);
  pen.fillText(formatTime(trace.length), 16, 22);
}

export function drawMinimap() {
  const width = minimapWidth();
  if (minimapImage.style.width !== `${width}px`) paintMinimap();
  const pen = penFor(canvasById("minimap"), width, MINIMAP_HEIGHT);
  pen.drawImage(minimapImage, 0, 0, width, MINIMAP_HEIGHT);
  const [left, right] = [xOnMinimap(state.from), xOnMinimap(state.to)];
  pen.fillStyle = "rgb(255 255 255 / 0.55)";
  pen.fillRect(GUTTER, 0, left - GUTTER, MINIMAP_HEIGHT);
  pen.fillRect(right, 0, width - right, MINIMAP_HEIGHT);
  Object.assign(pen, {strokeStyle: "#1c2430", lineWidth: 1.5});
  pen.strokeRect(left, 1, Math.max(right - left - 1, 1), MINIMAP_HEIGHT - 2);
}

/** @param {number} x */
function describeMinimap(x) {
  const time = timeOnMinimap(x);
  const bin = Math.floor((time - minimapBins.start) / minimapBins.step);
  if (x < GUTTER || !minimapBins.shares[bin]) return "";
  const shares = minimapBins.shares[bin].map(
    (share, i) => `${ACTIVITIES[i].name} ${formatShare(share)}`,
  );
  const memory = minimapBins.memory[bin];
  return [
    `At ${formatTime(time)}: ${shares.join(", ")}`,
    memory && `${formatBytes(memory)} resident`,
    gap && time > gap.from && time < gap.to && "The timeline has a gap here",
  ]
    .filter(Boolean)
    .join("\n");
}

/** A drag chooses a range, and a click moves the view there. */
export function connectMinimap() {
  const canvas = byId("minimap");
  let drag = {x: 0, hasMoved: false};
  explainOnHover(canvas, describeMinimap);
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = {x: event.offsetX, hasMoved: false};
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId) || Math.abs(event.offsetX - drag.x) < 3) return;
    const [from, to] = [drag.x, event.offsetX].map(timeOnMinimap).sort((a, b) => a - b);
    drag.hasMoved = true;
    change(rangeOf(from, to - from), "minimap");
  });
  canvas.addEventListener("click", (event) => {
    const span = state.to - state.from;
    if (!drag.hasMoved) change(rangeOf(timeOnMinimap(event.offsetX) - span / 2, span));
  });
}
