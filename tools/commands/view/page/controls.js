/* The heading and the controls. They only ever show the state, so they agree with it after Back. */
import {append, byId, inputById, isForBrowser} from "./dom.js";
import {counted, exactSeconds, formatList, formatTime} from "./format.js";
import {RANK_FIGURES} from "./order.js";
import {goToLongest, goToMatch, matchingRegions} from "./search.js";
import {change, chosenRanks, complain, faultInRanks, rangeOf, readRange, state} from "./state.js";
import {zoom} from "./steering.js";
import {allRanks, gap, held, trace} from "./trace.js";

const CHOICES = /** @type {const} */ (["sort", "counter", "weight", "direction"]);
const SWITCHES = /** @type {const} */ (["messages", "waits", "critical", "functions", "sites"]);

export function showHeading() {
  const {description, status} = trace.report;
  document.title = byId("title").title = byId("title").textContent = description || "OTF2 trace";
  byId("status").hidden = status.length === 0;
  byId("last-seen").textContent = status.join("\n");
  const limits = [
    (held.from > 0 || held.to < trace.length) &&
      `${exactSeconds(held.from)} s to ${exactSeconds(held.to)} s ` +
        `of a run of ${formatTime(trace.length)}`,
    allRanks.length < trace.ranks.length &&
      `ranks ${formatList(allRanks)} of ${trace.ranks.length}`,
  ].filter(Boolean);
  byId("part").hidden = limits.length === 0;
  byId("part").textContent = `This page holds only a part of the trace: ${limits.join("; ")}.`;
}

function isOnlySampled() {
  const text = state.search.trim().toLowerCase();
  return trace.sampled.some(([path]) => path.toLowerCase().includes(text));
}

export function showControls() {
  const texts = {
    from: exactSeconds(state.from),
    to: exactSeconds(state.to),
    ranks: state.ranks,
    search: state.search,
  };
  for (const [id, text] of Object.entries(texts))
    if (inputById(id).value !== text) inputById(id).value = text;
  for (const key of CHOICES) {
    const select = /** @type {HTMLSelectElement} */ (byId(key));
    const place = Math.max(
      [...select.options].findIndex(({value}) => value === state[key]),
      0,
    );
    if (select.selectedIndex !== place) select.selectedIndex = place;
  }
  for (const key of SWITCHES) inputById(key).checked = state[key] === "on";
  byId("enlarge").ariaPressed =
    `${document.body.classList.toggle("enlarged", state.enlarged === "on")}`;
}

/**
 * The count is the profile's, so the two agree.
 * @param {import("./figures.js").Figures} figures
 */
export function showMatches(figures) {
  const wanted = matchingRegions();
  let calls = 0;
  for (const region of wanted ?? []) calls += figures.regions.get(region)?.calls ?? 0;
  byId("matches").textContent = !wanted
    ? ""
    : wanted.size === 0
      ? isOnlySampled()
        ? "Only in the flame graph"
        : "No such region"
      : `${figures.isEstimate ? "≈" : ""}${counted(calls, "call")}`;
  for (const id of ["previous", "next", "longest"]) inputById(id).disabled = !wanted?.size;
}

/** @param {string} id @param {string} value @param {string} text */
function offer(id, value, text) {
  append(byId(id), "option", text).value = value;
}

/**
 * A start that is typed past the end, or the reverse, takes the other one along.
 * @param {string} edited
 */
function takeRange(edited) {
  const [from, to] = [inputById("from").value, inputById("to").value];
  const alone = readRange(edited === "from" ? from : "", edited === "to" ? to : "");
  const both = readRange(from, to);
  const span = state.to - state.from;
  if (typeof both !== "string") change(rangeOf(both.from, both.to - both.from));
  else if (typeof alone === "string") complain(alone);
  else if (edited === "from") change(rangeOf(alone.from, Math.min(span, alone.to - alone.from)));
  else change(rangeOf(Math.max(alone.to - span, held.from), Math.min(span, alone.to - held.from)));
}

function connectSearch() {
  byId("search").addEventListener("input", () =>
    change({search: inputById("search").value}, "search"),
  );
  byId("search").addEventListener(
    "keydown",
    (event) => event.key === "Enter" && goToMatch(event.shiftKey ? -1 : 1),
  );
  byId("previous").addEventListener("click", () => goToMatch(-1));
  byId("next").addEventListener("click", () => goToMatch(1));
  byId("longest").addEventListener("click", () => goToLongest(matchingRegions(), chosenRanks()));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || isForBrowser(event) || event.target instanceof HTMLInputElement)
      return;
    event.preventDefault();
    inputById("search").select();
    inputById("search").focus();
  });
}

export function connectControls() {
  for (const {key, title} of RANK_FIGURES) offer("sort", key, title);
  for (const {name, isByRegion} of trace.counters) {
    offer("counter", name, name);
    if (isByRegion) offer("weight", `counter:${name}`, name);
  }
  byId("counter-label").hidden = trace.counters.length === 0;
  for (const key of CHOICES)
    byId(key).addEventListener("change", () => change({[key]: inputById(key).value}));
  for (const key of SWITCHES)
    byId(key).addEventListener("change", () =>
      change({[key]: inputById(key).checked ? "on" : "off"}),
    );
  for (const id of ["from", "to"]) byId(id).addEventListener("change", () => takeRange(id));
  byId("ranks").addEventListener("change", () => {
    const text = inputById("ranks").value.trim().replace(/^all$/i, "");
    if (faultInRanks(text)) complain(faultInRanks(text));
    else change({ranks: text});
  });
  byId("reset").addEventListener("click", () => change({...held, ranks: ""}));
  byId("zoom-in").addEventListener("click", () => zoom(0.5));
  byId("zoom-out").addEventListener("click", () => zoom(2));
  byId("help").addEventListener("click", () =>
    /** @type {HTMLDialogElement} */ (byId("keys")).showModal(),
  );
  connectSearch();

  // Beside a long gap both parts are too narrow to see, so each gets a button.
  const parts = gap ? {beginning: [held.from, gap.from], end: [gap.to, held.to]} : {};
  for (const [id, [from, to]] of Object.entries(parts)) {
    byId(id).hidden = from >= to;
    byId(id).addEventListener("click", () => change(rangeOf(from, to - from)));
  }
}
