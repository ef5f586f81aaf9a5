/* Finds regions by name, and steps through their visits. */
import {formatList} from "./format.js";
import {Kind, callPaths} from "./series.js";
import {excerptFor} from "./source.js";
import {change, chosenRanks, complain, rangeAround, rangeOf, state} from "./state.js";
import {held, regions, trace} from "./trace.js";

/** @typedef {{thread: number, level: number, subject: number, start: number}} VisitKey */
/** @typedef {VisitKey & {end: number}} Match */

let searched = {text: "", found: /** @type {Set<number> | null} */ (null)};

/** The regions that the search finds, or null without one. Quotes ask for a whole name. */
export function matchingRegions() {
  if (searched.text === state.search) return searched.found;
  const text = state.search.trim();
  const whole = /^["“]([^]*)["”]$/.exec(text)?.[1];
  const part = text.normalize().toLowerCase();
  const found = regions.filter(({name}) =>
    whole === undefined ? name.normalize().toLowerCase().includes(part) : name === whole,
  );
  searched = {text: state.search, found: text ? new Set(found.map(({id}) => id)) : null};
  return searched.found;
}

/** @param {string} name */
export function searchFor(name) {
  return `"${name}"`;
}

/** @param {VisitKey} visit */
export function textOfVisit({thread, level, subject, start}) {
  return `${thread}.${level}.${subject}.${start}`;
}

/** @returns {VisitKey | null} */
export function selectedKey() {
  const found = /^\d+(\.\d+){3}$/.test(state.visit);
  const [thread, level, subject, start] = state.visit.split(".").map(Number);
  return found ? {thread, level, subject, start} : null;
}

/**
 * Before all visits of that time, or with a `step` of -1 after them.
 * @param {number} start
 * @param {number} step
 */
function edgeAt(start, step) {
  return {start, thread: -step * Infinity, level: 0, subject: 0};
}

/**
 * Stepping goes on from the selected visit if that is in view, else from the view's edge.
 * @param {number} step
 */
export function originOfStep(step) {
  const key = selectedKey();
  const isInView = key && key.start >= state.from && key.start <= state.to;
  return isInView ? key : edgeAt(step > 0 ? state.from : state.to, step);
}

/** @param {VisitKey} a @param {VisitKey} b */
function compareVisits(a, b) {
  return a.start - b.start || a.thread - b.thread || a.level - b.level || a.subject - b.subject;
}

/**
 * The first visit after `origin` among these series, or with a `step` of -1 the last before it.
 * @param {import("./series.js").Series[]} candidates
 * @param {VisitKey} origin
 * @param {number} step
 */
export function neighbourOf(candidates, origin, step) {
  /** @type {Match | null} */
  let best = null;
  for (const series of candidates) {
    const {thread, level, subject} = series;
    const tie = compareVisits({thread, level, subject, start: origin.start}, origin) * step > 0;
    const place =
      step > 0
        ? series.firstAfter(origin.start - Number(tie))
        : series.firstAfter(origin.start - Number(!tie)) - 1;
    if (place < 0 || place >= series.count) continue;
    const match = {thread, level, subject, start: series.start(place), end: series.end(place)};
    if (!best || compareVisits(match, best) * step < 0) best = match;
  }
  return best;
}

/**
 * The changes that select a visit, and move the view only as far as it must to show it.
 * @param {Match} visit
 */
export function showing(visit) {
  const span = state.to - state.from;
  const length = visit.end - visit.start;
  const isInView = visit.start >= state.from && visit.end <= state.to;
  const range =
    length > span
      ? rangeAround(visit.start, visit.end)
      : isInView
        ? {}
        : rangeOf((visit.start + visit.end - span) / 2, span);
  return {...range, visit: textOfVisit(visit)};
}

/** @param {Set<number>} wanted @param {number} time @param {Set<number>} ranks */
async function seriesOfMatches(wanted, time, ranks) {
  const excerpt = await excerptFor(time, time, formatList(ranks), formatList(wanted));
  return excerpt.series.filter(
    ({kind, isPooled, thread, subject}) =>
      kind === Kind.VISITS &&
      !isPooled &&
      ranks.has(trace.rankOfThread[thread]) &&
      wanted.has(callPaths[subject].region.id),
  );
}

const NO_MATCH = "The timeline has no such visit on the chosen ranks.";

/**
 * Past the last match comes the first again.
 * @param {number} step 1 or -1.
 */
export async function goToMatch(step) {
  const wanted = matchingRegions();
  if (!wanted?.size) return;
  for (const origin of [originOfStep(step), edgeAt(step > 0 ? -1 : held.to, step)]) {
    const match = neighbourOf(
      await seriesOfMatches(wanted, origin.start, chosenRanks()),
      origin,
      step,
    );
    if (match) return change(showing(match));
  }
  complain(NO_MATCH);
}

/**
 * @param {Set<number> | null} wanted Regions.
 * @param {Set<number>} ranks
 * @param {{search?: string, ranks?: string}} [changes]
 */
export async function goToLongest(wanted, ranks, changes = {}) {
  if (!wanted?.size) return;
  const candidates = await seriesOfMatches(wanted, held.from, ranks);
  if (candidates.length === 0) return complain(NO_MATCH);
  const {
    thread,
    level,
    subject,
    longestStart: start,
    longest,
  } = candidates.reduce((a, b) => (b.longest > a.longest ? b : a));
  change({
    ...changes,
    ...rangeAround(start, start + longest),
    visit: textOfVisit({thread, level, subject, start}),
  });
}
