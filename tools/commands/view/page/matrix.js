/* Who sent how much to whom, as a picture and as a table. */
import {byId, canvasById, explainOnHover, penFor} from "./dom.js";
import {entryOf} from "./figures.js";
import {clamp, counted, formatBytes, formatCount, formatList} from "./format.js";
import {appendScale} from "./legend.js";
import {PAPER, css, mixed} from "./palette.js";
import {about} from "./profile.js";
import {change} from "./state.js";
import {column, showTable} from "./table.js";
import {allRanks, trace} from "./trace.js";

const MATRIX_SIDE_MAX = 128;
const MATRIX_MARGIN = 30;
const TRAFFIC_COLOR = [8, 64, 129];

/** @typedef {import("./figures.js").Traffic} Traffic */

/** @type {{groups: number[][], cells: Map<number, Traffic>, size: number}} */
let matrix = {groups: [], cells: new Map(), size: 1};

/**
 * The chosen ranks and their peers. Many are grouped, as the pools of ../excerpt.c are.
 * @param {import("./figures.js").Figures} figures
 */
function groupsOf(figures) {
  const ranks = [
    ...new Set([...figures.chosen, ...[...figures.traffic.values()].map(({to}) => to)]),
  ].sort((a, b) => a - b);
  const size =
    ranks.length > MATRIX_SIDE_MAX || figures.hasPools
      ? Math.ceil(trace.ranks.length / MATRIX_SIDE_MAX)
      : 1;
  /** @type {Map<number, number[]>} */
  const groups = new Map();
  for (const rank of ranks) entryOf(groups, Math.floor(rank / size), () => []).push(rank);
  return [...groups.values()];
}

/** @param {number} group */
function nameOfGroup(group) {
  const ranks = matrix.groups[group];
  return `${ranks.length > 1 ? "ranks" : "rank"} ${formatList(ranks)}`;
}

/** @param {number} most Bytes in a cell. */
function drawMatrix(most) {
  const side = matrix.groups.length;
  const room = clamp(byId("messages-panel").clientHeight - 62, 100, 520);
  const size = (matrix.size = Math.floor((2 * room) / side) / 2);
  const pen = penFor(canvasById("matrix"), MATRIX_MARGIN + side * size + 10, 16 + side * size);
  pen.fillStyle = "#f6f7f9";
  pen.fillRect(MATRIX_MARGIN, 16, side * size, side * size);
  for (const {from, to, bytes} of matrix.cells.values()) {
    pen.fillStyle = css(mixed(PAPER, TRAFFIC_COLOR, 0.15 + (0.85 * bytes) / (most || 1)));
    pen.fillRect(
      MATRIX_MARGIN + to * size,
      16 + from * size,
      size - Number(size > 5),
      size - Number(size > 5),
    );
  }
  pen.fillStyle = "#1c2430";
  for (
    let group = 0;
    group < side;
    group += 2 ** Math.ceil(Math.log2(Math.max((trace.ranks.length > 999 ? 40 : 28) / size, 1)))
  ) {
    pen.textAlign = "center";
    pen.fillText(`${matrix.groups[group][0]}`, MATRIX_MARGIN + (group + 0.5) * size, 8);
    pen.textAlign = "right";
    pen.fillText(`${matrix.groups[group][0]}`, MATRIX_MARGIN - 3, 16 + (group + 0.5) * size);
  }
}

/** @param {import("./figures.js").Figures} figures */
export function showMatrix(figures) {
  const groups = groupsOf(figures);
  const groupOf = new Map(groups.flatMap((ranks, group) => ranks.map((rank) => [rank, group])));
  matrix = {groups, cells: new Map(), size: 1};
  let [most, all] = [0, 0];
  for (const pair of figures.traffic.values()) {
    const [from, to] = [pair.from, pair.to].map((rank) => groupOf.get(rank) ?? 0);
    const cell = entryOf(matrix.cells, from * groups.length + to, () => ({
      from,
      to,
      messages: 0,
      bytes: 0,
    }));
    cell.messages += pair.messages;
    most = Math.max(most, (cell.bytes += pair.bytes));
    all += pair.bytes;
  }
  const [asCount, asBytes] = [formatCount, formatBytes].map((format) =>
    about(figures.isEstimate, format),
  );
  byId("traffic").textContent =
    figures.messages === 0
      ? "The chosen ranks sent no message in this range."
      : `${figures.isEstimate ? "≈" : ""}${counted(figures.messages, "message")}, ` +
        `${asBytes(all)}, from row to column`;
  byId("matrix-parts").hidden = figures.messages === 0;
  byId("matrix-scale").replaceChildren();
  appendScale(byId("matrix-scale"), "0 B", formatBytes(most), TRAFFIC_COLOR);
  drawMatrix(most);
  showTable(byId("pairs"), {
    title: "Pair",
    items: [...matrix.cells.values()],
    columns: [
      column("Messages", (/** @type {Traffic} */ {messages}) => messages, asCount),
      column("Bytes", (/** @type {Traffic} */ {bytes}) => bytes, asBytes),
      column("Mean size", (/** @type {Traffic} */ {bytes, messages}) => bytes / messages, asBytes),
    ],
    sortedBy: "Bytes",
    name: ({from, to}) => `${nameOfGroup(from)} to ${nameOfGroup(to)}`,
    choose: ({from, to}) =>
      change({
        ranks: formatList(
          new Set([...groups[from], ...groups[to]].filter((rank) => allRanks.includes(rank))),
        ),
      }),
  });
}

export function connectMatrix() {
  explainOnHover(byId("matrix"), (x, y) => {
    const side = matrix.groups.length;
    const [from, to] = [y - 16, x - MATRIX_MARGIN].map((position) =>
      Math.floor(position / matrix.size),
    );
    if (Math.min(from, to) < 0 || Math.max(from, to) >= side) return "";
    const {messages = 0, bytes = 0} = matrix.cells.get(from * side + to) ?? {};
    const pair = `${nameOfGroup(from)} to ${nameOfGroup(to)}`;
    return `${pair}: ${counted(messages, "message")}, ${formatBytes(bytes)}`;
  });
}
