/* What papitrace view says about the trace. All times are nanoseconds into it. */

/**
 * @typedef {{id: number, name: string, role: string, source: string}} Region
 * @typedef {{name: string, unit: string, accumulates: boolean, isByRegion: boolean}} Counter
 * @typedef {{name: string, steps: [string, number][]}} Formula
 * @typedef {{from: number, to: number, series: number[][], nodes: number[], labels: string[],
 *   omitted: number}} PackedExcerpt
 * @typedef {{start_seconds: number, bin_seconds: number, compute_seconds: number[],
 *   mpi_seconds: number[], io_seconds: number[], resident_bytes: (number | null)[]}} Course
 */

/**
 * @typedef {object} Report The part of `papitrace report --format json` that the page uses.
 * @property {string} description
 * @property {string[]} status
 * @property {string[]} summary
 * @property {string[]} findings
 * @property {{kind: string, where: string, ranks: number[]}[]} finding_details
 * @property {string[]} notes
 * @property {{from_seconds: number, to_seconds: number} | null} gap
 * @property {{load_balance: number, communication: number, parallel: number}} efficiency
 * @property {{seconds: number, per_rank: {max: number, max_rank: number}}} outside_regions
 * @property {{mean: Course} | null} shape
 */

/**
 * @typedef {object} Thread
 * @property {number} id
 * @property {number} rank
 * @property {string} name
 * @property {boolean} isMeter It has counters, and no regions.
 * @property {boolean} isMain
 * @property {number} depth
 * @property {number} first
 * @property {number} last
 * @property {number} workStart After MPI_Init.
 * @property {number} workEnd Before MPI_Finalize.
 */

/**
 * @type {{report: Report, length: number, isServed: boolean, hasTotals: boolean, patterns:
 *   string[], idlePattern: number, patternKeys: string[], unseen: number, regions: string[][],
 *   sites: string[][], ranks: string[], threads: ([string, number, number, number, number, number,
 *   number] | [])[], rankOfThread: number[], counters: Counter[], formulas: Formula[], sampled:
 *   [string, number][], excerpt: PackedExcerpt}}
 */
export const trace = JSON.parse(document.getElementById("trace")?.textContent ?? "");

/** @type {Region[]} */
export const regions = trace.regions.map(([name, role, source], id) => ({id, name, role, source}));

/** @type {Thread[]} By location. Those of ranks that --ranks has left out are missing. */
export const threads = [];

/** @type {Map<number, Thread[]>} */
export const threadsOfRank = new Map();

trace.threads.forEach((fields, id) => {
  if (fields.length === 0) return;
  const [name, meter, depth, first, last, workStart, workEnd] = fields;
  const rank = trace.rankOfThread[id];
  const siblings = threadsOfRank.get(rank) ?? [];
  const isMain = !meter && !siblings.some((other) => other.isMain);
  threads[id] = {
    id,
    rank,
    name,
    isMeter: meter > 0,
    isMain,
    depth,
    first,
    last,
    workStart,
    workEnd,
  };
  siblings.push(threads[id]);
  threadsOfRank.set(rank, siblings);
});

export const allRanks = [...threadsOfRank.keys()];

/** The one pattern of waiting that lies outside any call. */
export const IDLE_THREADS = trace.idlePattern;

/** The stretch of time that the page holds. */
export const held = {
  from: trace.excerpt.from,
  to: Math.max(trace.excerpt.to, trace.excerpt.from + 1),
};

export const gap = trace.report.gap && {
  from: Math.round(trace.report.gap.from_seconds * 1e9),
  to: Math.round(trace.report.gap.to_seconds * 1e9),
};

/** @param {number} id */
export function nameOfThread(id) {
  const rank = trace.rankOfThread[id];
  const isAlone = (threadsOfRank.get(rank)?.length ?? 1) === 1;
  return isAlone ? trace.ranks[rank] : `${trace.ranks[rank]}, ${threads[id].name}`;
}

/** @param {number} site */
export function nameOfSite(site) {
  const [caller, place] = trace.sites[site];
  return caller && place ? `${caller} (${place})` : caller || place;
}
