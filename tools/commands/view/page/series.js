/* Reads an excerpt of the index, which ../index.h and ../excerpt.h describe, and sums its
 * series. */
import {regions} from "./trace.js";

export const Kind = {
  VISITS: 0,
  WAITS: 1,
  CAUSES: 2,
  CRITICAL: 3,
  POLLING: 4,
  COUNTER: 5,
  MESSAGES: 6,
  ALL_VISITS: 7,
  ALL_MESSAGES: 8,
};

/** The fields of a record. From AMOUNT on, their meaning depends on the kind. */
export const Field = {
  START: 0,
  END: 1,
  PARTS: 2,
  BUSY: 3,
  AMOUNT: 4,
  CALLS: 4,
  OWN_TIME: 5,
  LABEL: 6,
  COUNTERS: 7,
  BYTES: 4,
  FLIGHT: 5,
  TAG: 6,
};

const HEADING_LENGTH = 9;
const TREE_DEPTH_MAX = 128;

/**
 * @typedef {object} CallPath
 * @property {number} id
 * @property {CallPath | undefined} parent
 * @property {import("./trace.js").Region} region
 * @property {CallPath | undefined} outer The nearest of its callers that has the same region.
 * @property {CallPath | undefined} trunk In a very deep path, the last caller that trees show.
 * @property {number} depth
 * @property {boolean} isInsideMpi
 */

/** @type {CallPath[]} By node, as far as excerpts have named them. */
export const callPaths = [];

export class Series {
  /** @param {number[]} packed @param {Float64Array} data It gets the same, with running sums. */
  constructor(packed, data) {
    data.set(packed);
    // As integers, these index arrays and maps quickly, whatever else the list holds.
    this.kind = packed[0] | 0;
    this.thread = packed[1] | 0;
    this.subject = packed[2] | 0;
    this.detail = packed[3] | 0;
    this.level = packed[4] | 0;
    /** It sums light series of many threads, of which `thread` is only one. */
    this.isPooled = packed[5] > 0;
    this.stride = (Field.AMOUNT + packed[6]) | 0;
    this.longestStart = packed[7];
    this.longest = packed[8];
    this.count = (packed.length - HEADING_LENGTH) / this.stride;
    this.data = data;
    for (let at = HEADING_LENGTH, end = 0; at < data.length; at += this.stride) {
      data[at + Field.BUSY] = data[at + Field.END] - data[at + Field.BUSY];
      data[at] += end;
      end = data[at + Field.END] += data[at];
      for (let field = Field.PARTS; at > HEADING_LENGTH && field < this.stride; field++) {
        data[at + field] += data[at + field - this.stride];
      }
    }
  }

  /** @param {number} place */
  start(place) {
    return this.data[HEADING_LENGTH + place * this.stride];
  }

  /** @param {number} place */
  end(place) {
    return this.data[HEADING_LENGTH + place * this.stride + Field.END];
  }

  /**
   * Over the records from `first` up to `end`.
   * @param {number} field
   * @param {number} first
   */
  value(field, first, end = first + 1) {
    const base = HEADING_LENGTH + field - this.stride;
    return (
      (end > 0 ? this.data[base + end * this.stride] : 0) -
      (first > 0 ? this.data[base + first * this.stride] : 0)
    );
  }

  /**
   * The first record that ends at this time or later, or `count`.
   * @param {number} time
   */
  firstFrom(time) {
    let low = 0;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >> 1;
      if (this.end(middle) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The first record that starts later than this time, or `count`.
   * @param {number} time
   */
  firstAfter(time) {
    let low = 0;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >> 1;
      if (this.start(middle) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** What a series has between two times. A record that they cut counts in proportion. */
export class Portion {
  /** @param {Series} series @param {number} from @param {number} to */
  constructor(series, from, to) {
    this.series = series;
    this.first = series.firstFrom(from);
    this.end = from <= to ? Math.max(series.firstAfter(to), this.first) : this.first;
    /** @type {{place: number, lost: number}[]} */
    this.cuts = [];
    for (let place = this.first; place < this.end; place = Math.max(place + 1, this.end - 1)) {
      const [start, end] = [series.start(place), series.end(place)];
      const outside = Math.max(from - start, 0) + Math.max(end - to, 0);
      if (outside > 0) this.cuts.push({place, lost: outside / (end - start)});
    }
  }

  get isEmpty() {
    return this.first === this.end;
  }

  /** True if it cuts through a record that is a sum itself. */
  get isEstimate() {
    return this.cuts.some(({place}) => this.series.value(Field.PARTS, place) > 1);
  }

  /** @param {number} field */
  sum(field) {
    let sum = this.series.value(field, this.first, this.end);
    for (const {place, lost} of this.cuts) sum -= lost * this.series.value(field, place);
    return sum;
  }

  /**
   * As in papitrace report, a visit that the range touches counts as a whole one.
   * @param {number} field
   */
  tally(field) {
    let sum = this.series.value(field, this.first, this.end);
    for (const {place, lost} of this.cuts) {
      if (this.series.value(Field.PARTS, place) > 1) sum -= lost * this.series.value(field, place);
    }
    return sum;
  }
}

export class Excerpt {
  /**
   * @param {import("./trace.js").PackedExcerpt} packed
   * @param {string} ranks Those asked for, or "" for all.
   */
  constructor(packed, ranks) {
    this.from = packed.from;
    this.to = packed.to;
    this.ranks = ranks;
    this.labels = packed.labels;
    this.omitted = packed.omitted;
    for (let at = 0; at < packed.nodes.length; at += 4) {
      const [id, parentId, regionId, outerId] = packed.nodes.slice(at, at + 4);
      const parent = callPaths[parentId];
      callPaths[id] ??= {
        id,
        parent,
        region: regions[regionId],
        outer: callPaths[outerId],
        depth: parent ? parent.depth + 1 : 0,
        trunk: parent?.depth === TREE_DEPTH_MAX ? parent : parent?.trunk,
        isInsideMpi:
          Boolean(parent) && (parent.isInsideMpi || ["mpi", "start"].includes(parent.region.role)),
      };
    }
    const store = new Float64Array(packed.series.reduce((sum, {length}) => sum + length, 0));
    let used = 0;
    this.series = packed.series.map(
      (numbers) => new Series(numbers, store.subarray(used, (used += numbers.length))),
    );
    /** @type {Map<number, Series[]>} */
    this.byThreadAndKind = new Map();
    for (const series of this.series.filter(({isPooled}) => !isPooled)) {
      const key = series.thread * 16 + series.kind;
      if (!this.byThreadAndKind.get(key)?.push(series)) this.byThreadAndKind.set(key, [series]);
    }
    this.messages = this.series.filter(({kind, isPooled}) => kind === Kind.MESSAGES && !isPooled);
  }

  /** @param {number} thread @param {number} kind */
  of(thread, kind) {
    return this.byThreadAndKind.get(thread * 16 + kind) ?? [];
  }
}

/**
 * The names from the outermost inwards.
 * @param {CallPath | undefined} path
 * @param {number} most
 */
export function namesAlong(path, most) {
  const names = [];
  for (; path && names.length < most; path = path.parent) names.push(path.region.name);
  return [...(path ? ["…"] : []), ...names.reverse()];
}
