/* The line under the timeline: what its colours mean, and what it leaves out. */
import {append, byId} from "./dom.js";
import {counted, formatCount} from "./format.js";
import {LEVELS_MAX} from "./layout.js";
import {
  COUNTED,
  FAMILIES,
  IDLE,
  INK,
  MATCH,
  PAPER,
  WAITING,
  css,
  familyOf,
  mixed,
} from "./palette.js";
import {matchingRegions} from "./search.js";
import {state} from "./state.js";
import {currentScene, timeline} from "./timeline.js";
import {IDLE_THREADS, trace} from "./trace.js";

/** @param {Element} parent @param {number[]} color */
export function appendSwatch(parent, color) {
  append(parent, "span", "", "swatch").style.background = css(color);
}

/**
 * @param {Element} parent
 * @param {string} low
 * @param {string} high
 * @param {number[]} color
 */
export function appendScale(parent, low, high, color) {
  const scale = append(parent, "span", low, "scale");
  append(scale, "span", "", "ramp").style.background =
    `linear-gradient(90deg, ${css(mixed(PAPER, color, 0.08))}, ${css(color)})`;
  scale.append(high);
}

/** @param {import("./figures.js").Figures} figures */
function omissionsOf(figures) {
  const {ranksPerRow, rows} = currentScene().layout;
  const drawn = timeline.arrows.length;
  const isSampled = state.messages === "on" && drawn < Math.round(figures.messages);
  const remedy = trace.isServed
    ? "zoom in for single ones"
    : "papitrace view --serve shows single ones";
  return [
    ranksPerRow > 1 &&
      `A row is the mean of ${ranksPerRow} ranks; click it for those, and their messages.`,
    rows.some(({level}) => level === LEVELS_MAX - 1) && `Only ${LEVELS_MAX} levels are drawn.`,
    isSampled && `${formatCount(drawn)} of ${counted(figures.messages, "message")} drawn.`,
    figures.hasSums && `Short visits are summed; ${remedy}.`,
    figures.hasPools &&
      `The lightest call paths are not drawn${figures.excerpt.omitted ? " or counted" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {import("./figures.js").Figures} figures */
export function showLegend(figures) {
  const host = byId("legend");
  const present = new Set([...figures.regions.values()].map(({region}) => familyOf(region)));
  const waits = state.waits === "on" ? [...figures.waits.values()] : [];
  const entries = [
    ...FAMILIES.filter((family) => present.has(family)),
    waits.some(({pattern}) => pattern !== IDLE_THREADS) && {label: "waiting", color: WAITING},
    waits.some(({pattern}) => pattern === IDLE_THREADS) && {label: "idle", color: IDLE},
    state.critical === "on" && {label: "critical path", color: INK},
    matchingRegions()?.size && {label: "match", color: MATCH},
  ];
  host.replaceChildren();
  for (const entry of entries) {
    if (!entry) continue;
    const item = append(host, "span");
    appendSwatch(item, entry.color);
    item.append(entry.label);
  }
  const {scale} = currentScene();
  if (scale) appendScale(host, scale.format(scale.low), scale.format(scale.high), COUNTED);
  append(host, "span", omissionsOf(figures)).id = "omissions";
}
