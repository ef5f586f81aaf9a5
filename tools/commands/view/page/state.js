/* All that the user has chosen. It lives in the address, so that reload, Back and links restore
 * it. */
import {byId} from "./dom.js";
import {clamp, exactSeconds, parseList, parseTime} from "./format.js";
import {allRanks, held, threadsOfRank, trace} from "./trace.js";

const SPAN_LEAST = 20;
const GESTURE_MS = 700;

const DEFAULTS = {
  from: held.from,
  to: held.to,
  ranks: "",
  search: "",
  /** THREAD.LEVEL.NODE.START of the selected visit. */
  visit: "",
  /** The rows that the user has expanded, as rRANK or tTHREAD; and with a minus, collapsed. */
  toggled: "",
  sort: "rank",
  counter: "",
  messages: "on",
  waits: "on",
  critical: "off",
  panel: "findings",
  enlarged: "off",
  /**
   * For each table that the user has sorted, TABLE:COLUMN or TABLE:-COLUMN, with | between them.
   */
  columns: "",
  /** The names down to the frame that fills the flame graph's width, with ; between them. */
  focus: "",
  weight: "time",
  direction: "down",
  functions: "on",
  sites: "off",
};

/** @typedef {typeof DEFAULTS} State */

export const state = {...DEFAULTS};

/** @type {((isGesture: boolean) => void)[]} */
const stateListeners = [];
let lastGesture = {name: "", time: 0};
let addressTimer = 0;

/** @param {(isGesture: boolean) => void} listener */
export function onChange(listener) {
  stateListeners.push(listener);
}

/**
 * Shows what was wrong with an input, until the next change.
 * @param {string} text
 */
export function complain(text) {
  byId("complaint").textContent = text;
  byId("complaint").hidden = !text;
}

let chosen = {text: "", ranks: new Set(allRanks)};

export function chosenRanks() {
  if (chosen.text !== state.ranks) {
    const typed = parseList(state.ranks, trace.ranks.length - 1);
    chosen = {
      text: state.ranks,
      ranks: new Set(allRanks.filter((rank) => !typed?.size || typed.has(rank))),
    };
  }
  return chosen.ranks;
}

/**
 * What is wrong with a list of ranks, or "".
 * @param {string} text
 */
export function faultInRanks(text) {
  const typed = parseList(text, trace.ranks.length - 1);
  if (!typed)
    return `Ranks are a list such as 0-3,8, from 0 to ${trace.ranks.length - 1}; not "${text}".`;
  const missing = [...typed].find((rank) => !threadsOfRank.has(rank));
  return missing === undefined
    ? ""
    : `This page was made without rank ${missing}. Make one with other --ranks.`;
}

/**
 * The range that two typed times give, or what is wrong with them.
 * @param {string} fromText
 * @param {string} toText
 */
export function readRange(fromText, toText) {
  const from = fromText.trim() ? parseTime(fromText) : held.from;
  const to = toText.trim() ? parseTime(toText) : held.to;
  if (Number.isNaN(from + to)) {
    const faulty = Number.isNaN(from) ? fromText : toText;
    return `A time is written as 1.5 or 20 ms, with a point; not "${faulty}".`;
  }
  if (from >= held.to || to <= held.from) {
    return `This page holds only ${exactSeconds(held.from)} s to ${exactSeconds(held.to)} s.`;
  }
  return from < to
    ? {from: Math.max(from, held.from), to: Math.min(to, held.to)}
    : "The range must end after it starts.";
}

/**
 * The nearest range of that length that the page holds.
 * @param {number} from
 * @param {number} span
 */
export function rangeOf(from, span) {
  span = Math.min(Math.max(Math.round(span), SPAN_LEAST), held.to - held.from);
  from = clamp(Math.round(from), held.from, held.to - span);
  return {from, to: from + span};
}

/**
 * A range in which this stretch takes the middle third.
 * @param {number} start
 * @param {number} end
 */
export function rangeAround(start, end) {
  const span = Math.max(3 * (end - start), SPAN_LEAST);
  return rangeOf((start + end - span) / 2, span);
}

function addressOfState() {
  const fields = new URLSearchParams();
  const isWhole = state.from === held.from && state.to === held.to;
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS))) {
    const value = state[key];
    if (typeof value === "number" ? isWhole : value === DEFAULTS[key]) continue;
    fields.set(key, typeof value === "number" ? exactSeconds(value) : value);
  }
  return `#${fields.toString().replaceAll("%2C", ",")}`;
}

function finishAddress() {
  clearTimeout(addressTimer);
  if (addressTimer) history.replaceState(null, "", addressOfState());
  addressTimer = 0;
}

/**
 * The steps of one gesture, such as a drag, make one entry in the history.
 * @param {Partial<State>} changes
 * @param {string} [gesture]
 */
export function change(changes, gesture = "") {
  const continues =
    gesture && gesture === lastGesture.name && performance.now() - lastGesture.time < GESTURE_MS;
  lastGesture = {name: gesture, time: performance.now()};
  if (!continues) finishAddress();
  const before = addressOfState();
  Object.assign(state, changes);
  if (continues) {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(finishAddress, 100);
  } else if (addressOfState() === before) {
    lastGesture.name = "";
  } else {
    history.pushState(null, "", addressOfState());
  }
  complain("");
  for (const listener of stateListeners) listener(Boolean(gesture));
}

export function followAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  lastGesture.name = "";
  const fields = new URLSearchParams(location.hash.slice(1));
  const range = readRange(fields.get("from") ?? "", fields.get("to") ?? "");
  const fault = faultInRanks(fields.get("ranks") ?? "");
  const texts = [...fields].filter(
    ([key]) => Object.hasOwn(DEFAULTS, key) && key !== "from" && key !== "to",
  );
  Object.assign(state, DEFAULTS, Object.fromEntries(texts), typeof range === "string" ? {} : range);
  if (fault) state.ranks = "";
  for (const listener of stateListeners) listener(false);
  complain(typeof range === "string" ? range : fault);
}
