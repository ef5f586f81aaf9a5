/* What to fix: the report's findings for the whole run, and the losses of any part of it. */
import {append, appendButton, byId, refill} from "./dom.js";
import {largestOf} from "./figures.js";
import {formatList, formatShare, formatTime} from "./format.js";
import {about} from "./profile.js";
import {goToLongest, searchFor, textOfVisit} from "./search.js";
import {Field, Kind} from "./series.js";
import {change, rangeAround} from "./state.js";
import {allRanks, gap, held, nameOfSite, regions, trace} from "./trace.js";

const LOSSES_LISTED = 3;

/** @typedef {import("./figures.js").Figures} Figures */
/** @typedef {import("./figures.js").Loss} Loss */

/**
 * Zooms to the largest single loss among those series.
 * @param {Figures} figures
 * @param {(series: import("./series.js").Series) => boolean} isMeant
 */
function goToLargest({excerpt, from, to, chosen}, isMeant) {
  let best = {size: -1, series: excerpt.series[0], place: 0};
  for (const series of excerpt.series) {
    if (series.isPooled || !chosen.has(trace.rankOfThread[series.thread]) || !isMeant(series))
      continue;
    for (let place = series.firstFrom(from), end = series.firstAfter(to); place < end; place++) {
      const size = series.value(series.kind === Kind.CAUSES ? Field.AMOUNT : Field.BUSY, place);
      if (size > best.size) best = {size, series, place};
    }
  }
  if (best.size < 0) return;
  const [start, end] = [best.series.start(best.place), best.series.end(best.place)];
  const [visit] = excerpt
    .of(best.series.thread, Kind.VISITS)
    .flatMap((series) => {
      const place = series.firstAfter(end - 1) - 1;
      return series.subject === best.series.subject && place >= 0
        ? [{...series, start: series.start(place)}]
        : [];
    })
    .sort((a, b) => b.start - a.start);
  change({...rangeAround(start, end), visit: visit ? textOfVisit(visit) : "", waits: "on"});
}

/** @param {Loss} loss */
function whoHasMost({ranks, time}) {
  const {key, sum} = largestOf(ranks);
  return key < 0
    ? ""
    : ranks.size === 1
      ? `, on ${trace.ranks[key]}`
      : `, ${formatShare(sum / time)} of it on ${trace.ranks[key]}`;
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
  const goTo =
    (/** @type {number} */ kind, /** @type {Loss} */ {path, site, pattern}) =>
    () =>
      goToLargest(
        figures,
        (series) =>
          series.kind === kind &&
          series.subject === (path?.id ?? -1) &&
          series.detail === site &&
          series.level === pattern,
      );
  for (const loss of largest(figures.causes)) {
    const work = loss.path ? `Work in ${loss.path.region.name}` : "Work outside regions";
    const where = loss.site >= 0 ? ` at ${nameOfSite(loss.site)}` : "";
    appendFinding(
      list,
      `${work} made others wait about ${formatTime(loss.time)}${where}${whoHasMost(loss)}.`,
      goTo(Kind.CAUSES, loss),
    );
  }
  for (const loss of largest(figures.waits)) {
    const caller = loss.site >= 0 ? ` in ${nameOfSite(loss.site)}` : "";
    const call = (loss.path?.region.name ?? "OpenMP") + caller;
    appendFinding(
      list,
      `${call} waited ${asTime(loss.time)} (${trace.patterns[loss.pattern]})${whoHasMost(loss)}.`,
      goTo(Kind.WAITS, loss),
    );
  }
}

/**
 * A finding about a region leads to its longest visit, and any other to the wait that it caused.
 * @param {Figures} figures
 * @param {import("./trace.js").Report["finding_details"][0] | undefined} detail
 */
function placeOfFinding(figures, detail) {
  if (!detail) return null;
  const ranks = new Set(detail.ranks.length > 0 ? detail.ranks : allRanks);
  const region = regions.find(({name}) => name === detail.where);
  if (region)
    return () =>
      goToLongest(new Set([region.id]), ranks, {search: searchFor(region.name), ranks: ""});
  if (detail.ranks.length === 0) return null;
  const isMeant = (/** @type {import("./series.js").Series} */ {kind, thread}) =>
    kind === Kind.CAUSES && ranks.has(trace.rankOfThread[thread]);
  if (figures.isWholeRun && figures.excerpt.series.some(isMeant))
    return () => goToLargest(figures, isMeant);
  return () => change({...held, ranks: formatList(ranks)});
}

/** @param {HTMLElement} host @param {Figures} figures */
function fillReport(host, figures) {
  const {findings, finding_details: details, summary} = trace.report;
  const list = append(host, "ol");
  findings.forEach((text, place) =>
    appendFinding(list, text, placeOfFinding(figures, details[place])),
  );
  append(host, "p", summary.join(" "));
}

/** @param {Figures} figures */
export function showFindings(figures) {
  const host = byId("findings");
  refill(host, () => {
    const hasGap = gap && gap.from < figures.to && gap.to > figures.from;
    if (figures.isWholeRun) fillReport(host, figures);
    append(host, "h3", figures.isWholeRun ? "Waiting" : "In this range, on these ranks");
    const part = Object.assign(append(host, "div"), {id: "losses"});
    fillLosses(part, figures);
    if (hasGap) append(part, "p", "Waits in the timeline's gap are not known.", "muted");
    if (!figures.isWholeRun) {
      append(host, "h3", "In the whole run");
      fillReport(host, figures);
    }
    for (const note of trace.report.notes) append(host, "p", note, "muted");
  });
}
