/* Sums the visible range and the chosen ranks, by the rules of papitrace report. */
import {Field, Kind, Portion, callPaths} from "./series.js";
import {allRanks, gap, threads, threadsOfRank, trace} from "./trace.js";

/**
 * @typedef {import("./series.js").CallPath} CallPath
 * @typedef {{calls: number, inclusive: number, own: number, counts: number[]}} Totals
 * @typedef {Totals & {path: CallPath, site: number}} PathTotals
 * @typedef {Totals & {region: import("./trace.js").Region, ranks: Map<number, number>}}
 *   RegionTotals
 * @typedef {{path: CallPath | undefined, site: number, pattern: number, time: number, ranks:
 *   Map<number, number>}} Loss Waiting at one place, or caused by one.
 * @typedef {{runtime: number, mpi: number, outside: number, waiting: number, caused: number,
 *   critical: number, bytes: number, counts: number[]}} RankTotals
 * @typedef {{from: number, to: number, messages: number, bytes: number}} Traffic
 */

/** @returns {Totals} */
export function noTotals() {
  return {calls: 0, inclusive: 0, own: 0, counts: trace.counters.map(() => 0)};
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} make
 */
export function entryOf(map, key, make) {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** @param {Map<number, number>} sums @param {number} key @param {number} amount */
export function addTo(sums, key, amount) {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}

/**
 * The key with the largest sum, and that sum.
 * @param {Map<number, number>} sums
 */
export function largestOf(sums) {
  let largest = {key: -1, sum: -Infinity};
  for (const [key, sum] of sums) {
    if (sum > largest.sum || (sum === largest.sum && key < largest.key)) largest = {key, sum};
  }
  return largest;
}

/**
 * A counter that the trace lacks gives NaN.
 * @param {import("./trace.js").Formula} formula
 * @param {number[]} counts
 */
export function valueOfFormula(formula, counts) {
  /** @type {number[]} */
  const stack = [];
  for (const [step, argument] of formula.steps) {
    if (step === "0" || step === "N") {
      stack.push(step === "0" ? argument : (counts[argument] ?? NaN));
    } else {
      const [left, right] = stack.splice(-2);
      stack.push(
        {"+": left + right, "-": left - right, "*": left * right, "/": left / right}[step] ?? NaN,
      );
    }
  }
  return stack[0];
}

export class Figures {
  /**
   * @param {import("./series.js").Excerpt} excerpt
   * @param {number} from
   * @param {number} to
   * @param {Set<number>} chosen
   */
  constructor(excerpt, from, to, chosen) {
    this.excerpt = excerpt;
    this.from = from;
    this.to = to;
    this.chosen = chosen;
    const isWholeTime = from <= 0 && to >= trace.length;
    /** Then the figures are those of the report that the page holds. */
    this.isWholeRun = isWholeTime && chosen.size === trace.ranks.length;
    /** Sampling begins before the first event. The report counts that time as outside regions. */
    this.unseen = isWholeTime ? trace.unseen : 0;
    /** The timeline has a gap, and the profile stands in for it. */
    this.usesTotals = isWholeTime && trace.hasTotals;
    this.isEstimate = excerpt.omitted > 0;
    this.hasEstimatedCounts = false;
    this.hasPools = false;
    this.hasSums = false;
    /** @type {Map<number, PathTotals>} */
    this.paths = new Map();
    /** @type {Map<number, RegionTotals>} */
    this.regions = new Map();
    /** @type {Map<number, Loss>} */
    this.waits = new Map();
    /** @type {Map<number, Loss>} */
    this.causes = new Map();
    /** @type {Map<number, Traffic>} */
    this.traffic = new Map();
    this.messages = 0;
    /** @type {RankTotals[]} */
    this.ranks = [];
    for (const rank of chosen) this.beginRank(rank);
    for (const series of excerpt.series) this.add(series);
  }

  /** @param {number} start @param {number} end */
  covered(start, end) {
    [start, end] = [Math.max(start, this.from), Math.min(end, this.to)];
    const lost = gap && !this.usesTotals ? Math.min(end, gap.to) - Math.max(start, gap.from) : 0;
    return Math.max(end - start - Math.max(lost, 0), 0);
  }

  /** @param {number} rank */
  beginRank(rank) {
    const main = threadsOfRank.get(rank)?.find(({isMain}) => isMain);
    this.ranks[rank] = {
      runtime: main ? this.covered(main.workStart, main.workEnd) : 0,
      outside: main ? this.covered(main.first, main.last) : 0,
      mpi: 0,
      waiting: 0,
      caused: 0,
      critical: 0,
      bytes: 0,
      counts: trace.counters.map(() => 0),
    };
  }

  /** @param {import("./series.js").Series} series */
  add(series) {
    const {kind, isPooled} = series;
    const isTotal = kind >= Kind.ALL_VISITS;
    if ((isTotal || kind === Kind.VISITS || kind === Kind.MESSAGES) && isTotal !== this.usesTotals)
      return;
    const rank = trace.rankOfThread[series.thread];
    if (!isPooled && !this.chosen.has(rank)) return;
    const portion = new Portion(series, this.from, this.to);
    if (portion.isEmpty) return;
    const hasOtherRanks = isPooled && !this.excerpt.ranks && this.chosen.size < allRanks.length;
    this.hasPools ||= isPooled;
    this.isEstimate ||=
      hasOtherRanks || (kind !== Kind.COUNTER && kind !== Kind.CAUSES && portion.isEstimate);
    if (hasOtherRanks) return;

    const totals = isPooled ? undefined : this.ranks[rank];
    if (kind === Kind.VISITS || kind === Kind.ALL_VISITS)
      this.addVisits(portion, totals ? rank : -1);
    else if (kind === Kind.MESSAGES || kind === Kind.ALL_MESSAGES)
      this.addMessages(portion, rank, totals);
    else if (kind === Kind.WAITS || kind === Kind.CAUSES) this.addLoss(portion, totals ? rank : -1);
    else if (totals && kind === Kind.CRITICAL) totals.critical += portion.sum(Field.BUSY);
    else if (totals && kind === Kind.POLLING && threads[series.thread].isMain)
      totals.mpi += portion.sum(Field.BUSY);
  }

  /** @param {CallPath} path @param {number} site */
  totalsOfPath(path, site) {
    return entryOf(this.paths, path.id * (trace.sites.length + 1) + site + 1, () => ({
      ...noTotals(),
      path,
      site,
    }));
  }

  /** @param {import("./trace.js").Region} region */
  totalsOfRegion(region) {
    return entryOf(this.regions, region.id, () => ({...noTotals(), region, ranks: new Map()}));
  }

  /**
   * @param {CallPath} path
   * @param {number} site
   * @param {number} rank
   * @param {number} time
   */
  addOwnTime(path, site, rank, time) {
    const ofRegion = this.totalsOfRegion(path.region);
    this.totalsOfPath(path, site).own += time;
    ofRegion.own += time;
    if (rank >= 0) addTo(ofRegion.ranks, rank, time);
  }

  /** @param {Portion} portion @param {number} rank Or -1. */
  addVisits(portion, rank) {
    const {series} = portion;
    const path = callPaths[series.subject];
    const site = this.usesTotals ? -1 : series.detail;
    const [ofPath, ofRegion] = [this.totalsOfPath(path, site), this.totalsOfRegion(path.region)];
    const [calls, busy] = [portion.tally(Field.CALLS), portion.sum(Field.BUSY)];
    ofPath.calls += calls;
    ofRegion.calls += calls;
    if (!path.outer || path.outer.depth < path.depth - series.level) ofRegion.inclusive += busy;
    this.hasSums ||=
      !this.usesTotals && portion.sum(Field.PARTS) > portion.end - portion.first + 0.5;
    this.hasEstimatedCounts ||= portion.cuts.length > 0;

    // Where the range cuts a visit, its own time is only known as what its children leave of it.
    const own = this.usesTotals ? portion.sum(Field.OWN_TIME) : busy;
    const hasCaller = !this.usesTotals && series.level > 0;
    this.addOwnTime(path, site, rank, own);
    if (hasCaller && path.parent) this.addOwnTime(path.parent, -1, rank, -busy);
    for (let counter = 0; counter < trace.counters.length; counter++) {
      const count = portion.sum(Field.COUNTERS + 2 * counter + 1);
      ofPath.counts[counter] += count;
      ofRegion.counts[counter] += count;
      if (rank >= 0) this.ranks[rank].counts[counter] += count;
    }

    const thread = threads[series.thread];
    if (rank < 0 || !(this.usesTotals ? series.detail === 0 : thread.isMain)) return;
    if (!hasCaller) this.ranks[rank].outside -= own;
    if (path.region.role !== "mpi" || path.isInsideMpi) return;
    const [from, to] = [Math.max(this.from, thread.workStart), Math.min(this.to, thread.workEnd)];
    this.ranks[rank].mpi += this.usesTotals ? busy : new Portion(series, from, to).sum(Field.BUSY);
  }

  /** @param {Portion} portion @param {number} from @param {RankTotals | undefined} totals */
  addMessages(portion, from, totals) {
    const to = trace.rankOfThread[portion.series.subject];
    const pair = entryOf(this.traffic, from * trace.ranks.length + to, () => ({
      from,
      to,
      messages: 0,
      bytes: 0,
    }));
    pair.messages += portion.tally(Field.PARTS);
    pair.bytes += portion.tally(Field.BYTES);
    this.messages += portion.tally(Field.PARTS);
    if (totals) totals.bytes += portion.tally(Field.BYTES);
  }

  /** @param {Portion} portion @param {number} rank Or -1. */
  addLoss(portion, rank) {
    const {kind, subject, detail: site, level: pattern} = portion.series;
    const isWait = kind === Kind.WAITS;
    const time = portion.sum(isWait ? Field.BUSY : Field.AMOUNT);
    const key =
      ((subject + 1) * (trace.sites.length + 1) + site + 1) * trace.patterns.length + pattern;
    const loss = entryOf(isWait ? this.waits : this.causes, key, () => ({
      path: callPaths[subject],
      site,
      pattern,
      time: 0,
      ranks: new Map(),
    }));
    loss.time += time;
    if (rank < 0) return;
    addTo(loss.ranks, rank, time);
    this.ranks[rank][isWait ? "waiting" : "caused"] += time;
  }

  /** POP's figures, or null if no chosen rank is between MPI_Init and MPI_Finalize here. */
  efficiency() {
    let [all, most, runtime] = [0, 0, 0];
    this.ranks.forEach((rank) => {
      all += rank.runtime - rank.mpi;
      most = Math.max(most, rank.runtime - rank.mpi);
      runtime = Math.max(runtime, rank.runtime);
    });
    if (runtime === 0) return null;
    const balance = most > 0 ? all / this.chosen.size / most : 1;
    const parallel = (balance * most) / runtime;
    return this.isWholeRun
      ? trace.report.efficiency
      : {load_balance: balance, communication: most / runtime, parallel};
  }

  /**
   * The main threads' time outside any region.
   * @returns {{time: number, ranks: Map<number, number>}}
   */
  outside() {
    const {seconds, per_rank: busiest} = trace.report.outside_regions;
    if (this.isWholeRun)
      return {time: seconds * 1e9, ranks: new Map([[busiest.max_rank, busiest.max * 1e9]])};
    const ranks = new Map(
      [...this.chosen].map((rank) => [rank, Math.max(this.ranks[rank].outside, 0) + this.unseen]),
    );
    return {time: [...ranks.values()].reduce((sum, time) => sum + time, 0), ranks};
  }
}
