/* The selected visit, with all that the trace says about it. */
import {append, appendButton, byId, refill} from "./dom.js";
import {counted, exactSeconds, formatCount, formatNumber, formatTime} from "./format.js";
import {describeMessage} from "./picking.js";
import {selectedKey} from "./search.js";
import {Field, Kind, Portion, callPaths, namesAlong} from "./series.js";
import {excerptFor} from "./source.js";
import {change, complain, state} from "./state.js";
import {zoomToSelection} from "./steering.js";
import {currentScene, rowOfVisit, scrollToRow, timeline} from "./timeline.js";
import {nameOfSite, nameOfThread, threads, trace} from "./trace.js";

const MESSAGES_LISTED = 12;

/** @typedef {import("./series.js").Excerpt} Excerpt */
/** @typedef {import("./picking.js").Hit & {start: number, end: number, parts: number}} Visit */

/**
 * @param {Excerpt} excerpt
 * @param {import("./search.js").VisitKey} key
 * @returns {Visit | undefined}
 */
function findVisit(excerpt, {thread, level, subject, start}) {
  const found = excerpt.of(thread, Kind.VISITS).flatMap((series) => {
    const place = series.firstAfter(start) - 1;
    if (
      series.level !== level ||
      series.subject !== subject ||
      place < 0 ||
      series.end(place) < start
    )
      return [];
    const parts = series.value(Field.PARTS, place);
    // The times of a series' longest visit are known even where it is a part of a sum.
    if (parts > 1 && series.longestStart === start)
      return [{series, place, start, end: start + series.longest, parts: 0}];
    return [{series, place, start: series.start(place), end: series.end(place), parts}];
  });
  return found.find((visit) => visit.start === start) ?? found[0];
}

/** @param {Excerpt} excerpt @param {Visit} visit */
function parametersOf(excerpt, {series: {thread, level}, start}) {
  return excerpt
    .of(thread, Kind.VISITS)
    .filter((series) => series.level <= level)
    .sort((a, b) => a.level - b.level)
    .flatMap((series) => {
      const place = series.firstAfter(start) - 1;
      const isOpen = place >= 0 && (series.end(place) > start || series.start(place) === start);
      return isOpen ? (excerpt.labels[series.value(Field.LABEL, place) - 1]?.trimEnd() ?? []) : [];
    });
}

/**
 * Those that its thread sent or received meanwhile.
 * @param {Excerpt} excerpt
 * @param {Visit} visit
 */
function messagesOf(excerpt, {series: {thread}, start, end}) {
  const found = [];
  for (const series of excerpt.messages.filter(
    (one) => one.thread === thread || one.subject === thread,
  )) {
    for (
      let place = series.firstFrom(start - Math.max(series.longest, 0));
      place < series.firstAfter(end);
      place++
    ) {
      const delay =
        series.thread === thread
          ? 0
          : series.value(Field.FLIGHT, place) / series.value(Field.PARTS, place);
      const time = series.start(place) + delay;
      if (time >= start && series.end(place) + delay <= end) found.push({series, place, time});
    }
  }
  return found.sort((a, b) => a.time - b.time);
}

/** @param {Excerpt} excerpt @param {Visit} visit @returns {string[][]} */
function factsOf(excerpt, visit) {
  const {series, place, start, end, parts} = visit;
  const path = callPaths[series.subject];
  const time = parts ? series.value(Field.BUSY, place) : end - start;
  const counts = trace.counters.flatMap(({name, unit, isByRegion}, counter) => {
    const [all, own] = [0, 1].map((half) =>
      series.value(Field.COUNTERS + 2 * counter + half, place),
    );
    const format = unit === "ns" ? formatTime : formatNumber;
    return parts && isByRegion
      ? [[name, all === own ? format(all) : `${format(all)}, exclusive ${format(own)}`]]
      : [];
  });
  /** @type {Map<string, number>} */
  const waits = new Map();
  for (const one of excerpt.of(series.thread, Kind.WAITS)) {
    const pattern = trace.patterns[one.level];
    waits.set(pattern, (waits.get(pattern) ?? 0) + new Portion(one, start, end).sum(Field.BUSY));
  }
  const calls = parts ? series.value(Field.CALLS, place) : 1;
  return [
    ["On", nameOfThread(series.thread)],
    ["Call path", namesAlong(path, 40).join(" › ")],
    ["Source", path.region.source],
    ["Called by", series.detail >= 0 ? nameOfSite(series.detail) : ""],
    ["Sum of", calls > 1 ? `${counted(calls, "call")} within ${formatTime(end - start)}` : ""],
    ["Start", `${exactSeconds(start)} s`],
    ["Duration", `${formatTime(time)} (${formatCount(time)} ns)`],
    ["Exclusive", parts ? formatTime(series.value(Field.OWN_TIME, place)) : ""],
    [
      "Waiting",
      [...waits]
        .filter(([, ns]) => parts === 1 && ns >= 1)
        .map(([name, ns]) => `${formatTime(ns)} ${name}`)
        .join("\n"),
    ],
    ...counts,
    ["Parameters", parametersOf(excerpt, visit).join("\n")],
  ];
}

/** @param {HTMLElement} host @param {Excerpt} excerpt @param {Visit} visit */
function fillSelection(host, excerpt, visit) {
  const heading = append(host, "div", "", "heading");
  append(heading, "h2", callPaths[visit.series.subject].region.name);
  appendButton(heading, "Zoom to it", zoomToSelection);
  const close = appendButton(heading, "Close", () => {
    change({visit: ""});
    byId("scroller").focus();
  });
  host.onkeydown = (event) => {
    if (event.key === "Escape") close.click();
  };
  const list = append(host, "dl");
  for (const [term, text] of factsOf(excerpt, visit).filter((fact) => fact[1])) {
    append(list, "dt", term);
    append(list, "dd", text);
  }
  const messages = messagesOf(excerpt, visit);
  const count = (/** @type {typeof messages} */ some) =>
    some.reduce((sum, {series, place}) => sum + series.value(Field.PARTS, place), 0);
  if (messages.length > 0) append(host, "h3", counted(count(messages), "message"));
  const items = append(host, "ul");
  for (const message of messages.slice(0, MESSAGES_LISTED))
    append(items, "li", describeMessage(message));
  if (messages.length > MESSAGES_LISTED)
    append(items, "li", `and ${formatCount(count(messages.slice(MESSAGES_LISTED)))} more`);
  if (visit.parts !== 1)
    append(
      host,
      "p",
      "This page holds such short visits only as sums. papitrace view --serve shows each.",
      "muted",
    );
}

let shownVisit = "";

export async function showSelection() {
  if (shownVisit === state.visit) return;
  const [key, text] = [selectedKey(), state.visit];
  const rank = key && threads[key.thread]?.rank;
  const first =
    key && typeof rank === "number"
      ? findVisit(await excerptFor(key.start, key.start, `${rank}`), key)
      : undefined;
  const excerpt = first && (await excerptFor(first.start, first.end, `${rank}`));
  const visit = key && excerpt && findVisit(excerpt, key);
  shownVisit = text;
  timeline.selected = key && visit ? {...key, start: visit.start, end: visit.end} : null;
  const host = byId("selection");
  host.hidden = !visit;
  refill(host, () => visit && fillSelection(host, excerpt, visit));
  if (text && !visit) complain("The address names a visit that this page does not hold.");
  if (!key || !visit) return;
  const {layout} = currentScene();
  const row = rowOfVisit(layout, key);
  if (row) timeline.cursor = layout.rows.indexOf(row);
  scrollToRow(row);
}
