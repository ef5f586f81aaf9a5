/* What to fix: the report's findings for the whole run, and the losses of any part of it. */
import {append, appendButton, byId, refill} from "./dom.js";
import {addTo, largestOf} from "./figures.js";
import {counted, formatShare, formatTime} from "./format.js";
import {about} from "./profile.js";
import {goToLongest, searchFor, textOfVisit} from "./search.js";
import {Field, Kind, callPaths} from "./series.js";
import {overview} from "./source.js";
import {change, complain, rangeAround} from "./state.js";
import {IDLE_THREADS, allRanks, gap, held, nameOfSite, regions, trace} from "./trace.js";

const LOSSES_LISTED = 3;

/** @typedef {import("./figures.js").Figures} Figures */
/** @typedef {import("./figures.js").Loss} Loss */

/** @typedef {import("./series.js").Series} Series */
/** @typedef {Pick<Figures, "excerpt" | "from" | "to" | "chosen">} Scope */

/**
 * @param {Scope} scope
 * @param {(series: Series) => boolean} isMeant
 * @returns {Generator<[Series, number]>}
 */
function* recordsOf({excerpt, from, to, chosen}, isMeant) {
  for (const series of excerpt.series) {
    if (series.isPooled || !chosen.has(trace.rankOfThread[series.thread]) || !isMeant(series))
      continue;
    for (let place = series.firstFrom(from), end = series.firstAfter(to); place < end; place++)
      yield [series, place];
  }
}

/**
 * Zooms to the largest single loss among those series.
 * @param {Scope} scope
 * @param {(series: Series) => boolean} isMeant
 * @param {{ranks?: string}} [changes]
 */
function goToLargest(scope, isMeant, changes = {}) {
  const {excerpt} = scope;
  let best = {size: -1, series: excerpt.series[0], place: 0};
  for (const [series, place] of recordsOf(scope, isMeant)) {
    const size = series.value(series.kind === Kind.CAUSES ? Field.AMOUNT : Field.BUSY, place);
    if (size > best.size) best = {size, series, place};
  }
  if (best.size < 0) return complain("This page does not hold that place.");
  const [start, end] = [best.series.start(best.place), best.series.end(best.place)];
  // A wait by polling comes before its call, and a cause before the end of the wait.
  const isWait = best.series.kind === Kind.WAITS && best.series.level !== IDLE_THREADS;
  const [visit] = excerpt
    .of(best.series.thread, Kind.VISITS)
    .flatMap((series) => {
      const place = isWait ? series.firstFrom(end) : series.firstAfter(end - 1) - 1;
      return series.subject === best.series.subject && place >= 0 && place < series.count
        ? [{...series, start: series.start(place)}]
        : [];
    })
    .sort((a, b) => (isWait ? a.start - b.start : b.start - a.start));
  change({
    ...changes,
    ...rangeAround(start, end),
    visit: visit ? textOfVisit(visit) : "",
    waits: "on",
  });
}

/** @param {Loss} loss */
function whoHasMost({ranks, time}) {
  const {key, sum} = largestOf(ranks);
  if (ranks.size === 1) return `, on ${trace.ranks[key]}`;
  if (sum < time / 20) return ranks.size > 0 ? `, spread over ${counted(ranks.size, "rank")}` : "";
  return `, ${formatShare(sum / time)} of it on ${trace.ranks[key]}`;
}

/** @param {number} kind @param {Loss} loss */
function testFor(kind, {path, site, pattern}) {
  return (/** @type {Series} */ series) =>
    series.kind === kind &&
    series.subject === (path?.id ?? -1) &&
    series.detail === site &&
    series.level === pattern;
}

/**
 * Waits that are only held as sums name no rank.
 * @param {Figures} figures
 * @param {Loss} loss
 */
function whoIsAwaited(figures, loss) {
  /** @type {Map<number, number>} */
  const awaited = new Map();
  for (const [series, place] of recordsOf(figures, testFor(Kind.WAITS, loss))) {
    const time =
      Math.min(series.end(place), figures.to) - Math.max(series.start(place), figures.from);
    if (series.value(Field.PARTS, place) === 1)
      addTo(awaited, series.value(Field.AMOUNT, place) - 1, time);
  }
  const {key, sum} = largestOf(awaited);
  return key >= 0 && sum > loss.time / 3
    ? ` ${formatShare(sum / loss.time)} of it was for ${trace.ranks[key]}.`
    : "";
}

/** @param {Element} list @param {string} text @param {(() => void) | null} go */
function appendFinding(list, text, go) {
  const item = append(list, "li", `${text} `);
  if (go) appendButton(item, "Show", go, "link").dataset.key = text;
}

/** @param {HTMLElement} host @param {Figures} figures */
function fillLosses(host, figures) {
  const efficiency = figures.efficiency();
  const asTime = about(figures.isEstimate, formatTime);
  const asShare = about(figures.isEstimate, formatShare);
  const waiting = [...figures.waits.values()].reduce((sum, {time}) => sum + time, 0);
  append(
    host,
    "p",
    !efficiency
      ? "The chosen ranks did no recorded work in this range, so it has no efficiency."
      : `Parallel efficiency ${asShare(efficiency.parallel)}: ` +
          `load balance ${formatShare(efficiency.load_balance)}, ` +
          `communication ${formatShare(efficiency.communication)}. ` +
          `Threads waited ${asTime(waiting)} in all.`,
  );
  const list = append(host, "ul");
  const largest = (/** @type {Map<number, Loss>} */ losses) =>
    [...losses.values()]
      .filter(({time}) => time >= Math.max(waiting / 50, 1))
      .sort((a, b) => b.time - a.time)
      .slice(0, LOSSES_LISTED);
  for (const loss of largest(figures.waits)) {
    const caller = loss.site >= 0 ? ` in ${nameOfSite(loss.site)}` : "";
    const name = loss.path?.region.name;
    const pattern = trace.patterns[loss.pattern];
    const what =
      loss.pattern === IDLE_THREADS
        ? `OpenMP threads were idle for ${asTime(loss.time)}${name ? ` in ${name}` : ""}`
        : `${name ?? "A thread"}${caller} waited ${asTime(loss.time)} (${pattern})`;
    appendFinding(list, `${what}${whoHasMost(loss)}.${whoIsAwaited(figures, loss)}`, () =>
      goToLargest(figures, testFor(Kind.WAITS, loss)),
    );
  }
  for (const loss of largest(figures.causes)) {
    const work = loss.path ? `Extra time in ${loss.path.region.name}` : "Work outside regions";
    const where = loss.site >= 0 ? ` at ${nameOfSite(loss.site)}` : "";
    const cost = `made others wait about ${formatTime(loss.time)}${where}`;
    appendFinding(list, `${work}${whoHasMost(loss)}, ${cost}.`, () =>
      goToLargest(figures, testFor(Kind.CAUSES, loss)),
    );
  }
}

/**
 * A finding about waiting leads to its longest wait, and one about a region to its longest visit.
 * Its ranks are those that must change, and not those that wait.
 * @param {import("./trace.js").Report["finding_details"][0] | undefined} detail
 */
function placeOfFinding(detail) {
  if (!detail) return null;
  const all = {excerpt: overview, ...held, chosen: new Set(allRanks)};
  const culprits = new Set(detail.ranks.length > 0 ? detail.ranks : allRanks);
  const region = regions.find(({name}) => name === detail.where);
  const isWait = trace.patternKeys.includes(detail.kind);
  if (region && !isWait)
    return () =>
      goToLongest(new Set([region.id]), culprits, {search: searchFor(region.name), ranks: ""});
  if (!isWait && detail.kind !== "imbalance") return null;
  const isItsWait = (/** @type {Series} */ {kind, subject}) =>
    kind === Kind.WAITS && (!region || callPaths[subject]?.region === region);
  const isItsCause = (/** @type {Series} */ {kind, thread}) =>
    kind === Kind.CAUSES && culprits.has(trace.rankOfThread[thread]);
  return () =>
    goToLargest(all, isWait && overview.series.some(isItsWait) ? isItsWait : isItsCause, {
      ranks: "",
    });
}

/** @param {HTMLElement} host */
function fillReport(host) {
  const {findings, finding_details: details, summary} = trace.report;
  const list = append(host, "ol");
  findings.forEach((text, place) => appendFinding(list, text, placeOfFinding(details[place])));
  append(host, "p", summary.join(" "));
}

/** @param {Figures} figures */
export function showFindings(figures) {
  const host = byId("findings");
  refill(host, () => {
    const hasGap = gap && gap.from < figures.to && gap.to > figures.from;
    if (figures.isWholeRun) fillReport(host);
    append(host, "h3", figures.isWholeRun ? "Waiting" : "In this range, on these ranks");
    const part = Object.assign(append(host, "div"), {id: "losses"});
    fillLosses(part, figures);
    if (hasGap) append(part, "p", "Waits in the timeline's gap are not known.", "muted");
    if (!figures.isWholeRun) {
      append(host, "h3", "In the whole run, on all ranks");
      fillReport(host);
    }
    for (const note of trace.report.notes) append(host, "p", note, "muted");
  });
}
