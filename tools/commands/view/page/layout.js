/* Divides the timeline's height into rows: ranks, their threads, and the levels of their stacks. */
import {clamp, formatList} from "./format.js";
import {selectedKey} from "./search.js";
import {Kind} from "./series.js";
import {overview} from "./source.js";
import {change, state} from "./state.js";
import {threads, threadsOfRank, trace} from "./trace.js";

export const GUTTER = 112;
export const AXIS = 20;
export const LABELLED_LEAST = 11;
const ROW_LEAST = 2;
const HEADING = 17;
const LEVEL = 16;
const TRACK = 36;
export const LEVELS_MAX = 256;

/**
 * @typedef {object} Row
 * @property {"ranks" | "thread" | "level" | "track"} kind
 * @property {number} top
 * @property {number} height
 * @property {number[]} ranks More than one if there are more ranks than pixels.
 * @property {number[]} threads Those whose regions it shows; none if it only heads a rank's
 *   threads.
 * @property {number} level
 * @property {string} label
 * @property {string} toggle What expands it, as in `state.toggled`; or "".
 * @property {boolean} isOpen
 */

/** @param {number} rank */
export function threadsIn(rank) {
  return threadsOfRank.get(rank) ?? [];
}

/** @param {number} rank */
function mainThreadOf(rank) {
  return (threadsIn(rank).find(({isMain}) => isMain) ?? threadsIn(rank)[0]).id;
}

export function shownCounter() {
  return trace.counters.findIndex(({name}) => name === state.counter);
}

export class Layout {
  /** @param {number[]} order Of the ranks. @param {number} room In pixels. */
  constructor(order, room) {
    /** @type {Row[]} */
    this.rows = [];
    this.height = 0;
    /** @type {Map<number, Row>} The row at which a thread's messages begin and end. */
    this.rowOfThread = new Map();
    this.toggled = new Set(state.toggled.split(","));
    const selected = threads[selectedKey()?.thread ?? -1];
    /** The selected visit's thread is expanded, if that shows any more of it. */
    this.selected = selected?.depth > 1 || !selected?.isMain ? selected : undefined;

    const all = order.flatMap(threadsIn);
    const levels = all.reduce((sum, {depth}) => sum + depth, 0);
    const threadRows = order.length + all.filter(({rank}) => threadsIn(rank).length > 1).length;
    const hasStacks = all.some(({depth}) => depth > 1);
    this.opensThreads =
      hasStacks && (threadRows * HEADING + levels * LEVEL <= room || all.length === 1);
    this.opensRanks =
      this.opensThreads || (threadRows > order.length && threadRows * HEADING <= room);

    this.ranksPerRow = Math.max(Math.ceil((order.length * ROW_LEAST) / Math.max(room, 50)), 1);
    const height = clamp(
      Math.floor(room / Math.ceil(order.length / this.ranksPerRow)),
      ROW_LEAST,
      72,
    );
    const needed = threadRows * HEADING + (this.opensThreads ? levels * LEVEL : 0);
    /** Few rows grow into the room that there is. */
    this.growth = this.opensRanks ? clamp(room / needed, 1, 1.6) : 1;
    /** @type {number[]} */
    let bin = [];
    const endBin = () => {
      if (bin.length > 0) this.addRanks(bin, this.opensRanks ? HEADING : height, false);
      bin = [];
    };
    for (const rank of order) {
      if (
        this.isOpen(
          `r${rank}`,
          this.opensRanks,
          this.selected?.rank === rank && this.ranksPerRow === 1,
        )
      ) {
        endBin();
        this.addOpenRank(rank);
      } else if (bin.push(rank) === this.ranksPerRow) {
        endBin();
      }
    }
    endBin();
  }

  /** @param {string} toggle @param {boolean} byDefault @param {boolean} holdsSelection */
  isOpen(toggle, byDefault, holdsSelection) {
    return (
      holdsSelection || this.toggled.has(toggle) || (byDefault && !this.toggled.has(`-${toggle}`))
    );
  }

  /** @param {Pick<Row, "kind" | "height" | "ranks" | "threads"> & Partial<Row>} fields */
  add(fields) {
    const row = {top: this.height, level: -1, label: "", toggle: "", isOpen: false, ...fields};
    row.height = Math.floor(row.height * this.growth);
    this.rows.push(row);
    this.height += row.height;
    return row;
  }

  /** @param {number[]} ranks @param {number} height @param {boolean} isOpen */
  addRanks(ranks, height, isOpen) {
    const toggle = ranks.length === 1 ? `r${ranks[0]}` : "";
    const label = trace.ranks[ranks[0]];
    const isHeading = isOpen && threadsIn(ranks[0]).length > 1;
    const row = this.add({
      kind: "ranks",
      height,
      ranks,
      threads: isHeading ? [] : ranks.map(mainThreadOf),
      label,
      toggle,
      isOpen,
    });
    if (ranks.length === 1) for (const {id} of threadsIn(ranks[0])) this.rowOfThread.set(id, row);
  }

  /** @param {number} rank */
  addOpenRank(rank) {
    this.addRanks([rank], HEADING, true);
    for (const thread of threadsIn(rank)) {
      const common = {ranks: [rank], threads: [thread.id]};
      const toggle = `t${thread.id}`;
      const isAlone = threadsIn(rank).length === 1;
      const isOpen =
        isAlone ||
        this.isOpen(toggle, this.opensThreads, thread === this.selected && thread.depth > 1);
      if (!isAlone) {
        this.rowOfThread.set(
          thread.id,
          this.add({
            ...common,
            kind: "thread",
            height: HEADING,
            label: thread.name,
            toggle,
            isOpen,
          }),
        );
      }
      for (let level = 0; isOpen && level < Math.min(thread.depth, LEVELS_MAX); level++) {
        this.add({...common, kind: "level", height: LEVEL, level});
      }
      if (overview.of(thread.id, Kind.COUNTER).some(({subject}) => subject === shownCounter())) {
        this.add({...common, kind: "track", height: TRACK});
      }
    }
  }

  /** @param {number} y From the top of the first row. */
  rowAt(y) {
    return this.rows.find(({top, height}) => y >= top && y < top + height);
  }

  /**
   * Expands or collapses a row. One of several ranks is opened by choosing those.
   * @param {Row} row
   */
  toggle(row) {
    if (row.ranks.length > 1) return change({ranks: formatList(row.ranks)});
    if (!row.toggle) return;
    const isRank = row.kind === "ranks";
    const toggled = [...this.toggled].filter((one) => one && one.replace("-", "") !== row.toggle);
    toggled.push(row.isOpen ? `-${row.toggle}` : row.toggle);
    const holdsSelection = isRank
      ? this.selected?.rank === row.ranks[0]
      : this.selected?.id === row.threads[0];
    change({toggled: toggled.join(","), ...(holdsSelection && {visit: ""})});
  }
}
