/* The call tree, from the callers down or from the callees up, as a table and as a flame graph. */
import {append, appendButton, byId, linkByArrows, refill} from "./dom.js";
import {entryOf} from "./figures.js";
import {formatCount, formatNumber, formatShare, formatTime} from "./format.js";
import {appendSwatch} from "./legend.js";
import {MATCH, UNMARKED, colorOfName, css, inkOn, regionColors} from "./palette.js";
import {OUTSIDE, about} from "./profile.js";
import {matchingRegions, searchFor} from "./search.js";
import {namesAlong} from "./series.js";
import {change, state} from "./state.js";
import {column, showTable} from "./table.js";
import {nameOfSite, regions, trace} from "./trace.js";

const FRAME_HEIGHT = 18;
const FRAME_SHARE_LEAST = 0.002;

/** @typedef {import("./figures.js").Figures} Figures */
/**
 * @typedef {{name: string, total: number, self: number, calls: number, children: Map<string,
 *   Branch>}} Branch
 */

const regionsByName = new Map(regions.map((region) => [region.name, region]));

function weighedCounter() {
  return trace.counters.findIndex(({name}) => `counter:${name}` === state.weight);
}

/**
 * Samples have no time stamps and no counters.
 * @param {Figures} figures
 */
function usesSamples(figures) {
  return (
    trace.sampled.length > 0 &&
    state.functions === "on" &&
    figures.isWholeRun &&
    weighedCounter() < 0
  );
}

/**
 * Each path with its exclusive weight.
 * @param {Figures} figures
 */
function stacksOf(figures) {
  if (usesSamples(figures))
    return trace.sampled.map(([path, weight]) => ({names: path.split(";"), weight, calls: NaN}));
  const counter = weighedCounter();
  const stacks = [...figures.paths.values()].map(({path, site, own, counts, calls}) => {
    const names = namesAlong(path.trunk ?? path, Infinity);
    if (path.trunk) names.push("…", path.region.name);
    if (site >= 0 && state.sites === "on") names.splice(-1, 0, nameOfSite(site));
    return {names, weight: counter < 0 ? own : counts[counter], calls};
  });
  const {time} = figures.outside();
  return counter < 0 && time >= 1
    ? [...stacks, {names: [OUTSIDE], weight: time, calls: NaN}]
    : stacks;
}

/** @param {string} name @returns {Branch} */
function newBranch(name) {
  return {name, total: 0, self: 0, calls: 0, children: new Map()};
}

/** @param {Figures} figures */
function treeOf(figures) {
  const root = newBranch("all");
  const isUp = state.direction === "up";
  for (const {names, weight, calls} of stacksOf(figures)) {
    let branch = root;
    root.total += weight;
    (isUp ? names.reverse() : names).forEach((name, depth, all) => {
      branch = entryOf(branch.children, name, () => newBranch(name));
      branch.total += weight;
      const isLeaf = depth === (isUp ? 0 : all.length - 1);
      if (isLeaf) branch.self += weight;
      if (isLeaf || isUp) branch.calls += calls;
    });
  }
  return root;
}

/** @param {Figures} figures */
function formatOfWeight(figures) {
  const counter = trace.counters[weighedCounter()];
  return about(
    counter ? figures.hasEstimatedCounts : figures.isEstimate || usesSamples(figures),
    !counter || counter.unit === "ns" ? formatTime : formatNumber,
  );
}

/** @param {string} name */
function colorOfBranch(name) {
  return (
    regionColors[regionsByName.get(name)?.id ?? -1] ??
    (name.startsWith("(") ? UNMARKED : colorOfName(name))
  );
}

/** @param {Figures} figures */
function explainTree(figures) {
  byId("functions-label").hidden = trace.sampled.length === 0;
  byId("sites-label").hidden =
    trace.sites.length === 0 || usesSamples(figures) || figures.usesTotals;
  const lacksSamples =
    trace.sampled.length > 0 && state.functions === "on" && !usesSamples(figures);
  byId("tree-note").textContent = lacksSamples
    ? "Sampled functions are known only by time, for the whole run and all ranks."
    : usesSamples(figures)
      ? "Estimated from samples. Time in MPI that no sample saw has no callers."
      : "";
}

/** @param {Figures} figures */
export function showCallTree(figures) {
  explainTree(figures);
  const root = treeOf(figures);
  const format = formatOfWeight(figures);
  /** @type {import("./table.js").Column<Branch>[]} */
  const columns = [
    column("Total", ({total}) => Math.max(total, 0), format),
    column("Share", ({total}) => Math.max(total, 0) / root.total, formatShare),
  ];
  if (state.direction !== "up") columns.push(column("Self", ({self}) => Math.max(self, 0), format));
  if (!usesSamples(figures))
    columns.push(
      column("Calls", ({calls}) => calls || NaN, about(figures.isEstimate, formatCount)),
    );
  showTable(byId("tree"), {
    title: state.direction === "up" ? "Callee, then its callers" : "Call path",
    items: [...root.children.values()],
    columns,
    sortedBy: "Total",
    name: ({name}) => name,
    children: ({children}) => [...children.values()],
    opensAtFirst: ({total}) => state.direction !== "up" && total >= root.total / 20,
    decorate: (cell, {name}) => appendSwatch(cell, colorOfBranch(name)),
    choose: ({name}) => regionsByName.has(name) && change({search: searchFor(name)}),
  });
}

/** @param {string} name */
function nameInFocus(name) {
  return name.replaceAll(";", ":");
}

/** @param {string} name */
function isFoundInFlame(name) {
  const region = regionsByName.get(name);
  const text = state.search.trim().toLowerCase();
  return region ? matchingRegions()?.has(region.id) : text && name.toLowerCase().includes(text);
}

/** @param {Figures} figures */
export function showFlameGraph(figures) {
  explainTree(figures);
  const host = byId("flame");
  const root = treeOf(figures);
  const format = formatOfWeight(figures);
  refill(host, () => {
    const graph = append(host, "div", "", "frames");
    const focus = state.focus.split(";");
    let deepest = 0;
    /**
     * @param {Branch} branch
     * @param {string[]} names
     * @param {number} left
     * @param {number} share
     */
    const addFrames = (branch, names, left, share) => {
      const ofAll = formatShare(branch.total / root.total);
      const text = `${branch.name}: ${format(branch.total)}, ${ofAll}`;
      const frame = appendButton(graph, text, () => change({focus: names.join(";")}));
      const color = isFoundInFlame(branch.name) ? MATCH : colorOfBranch(branch.name);
      Object.assign(frame, {title: text}).dataset.key = names.join("\n");
      Object.assign(frame.style, {
        left: `${100 * left}%`,
        width: `${100 * share}%`,
        top: `${names.length * FRAME_HEIGHT}px`,
        background: css(color),
        color: inkOn(color),
      });
      deepest = Math.max(deepest, names.length);
      const children = [...branch.children.values()].sort((a, b) => b.total - a.total);
      const focused =
        names.every((name, depth) => name === focus[depth]) &&
        children.find(({name}) => nameInFocus(name) === focus[names.length]);
      for (const child of focused ? [focused] : children) {
        const part = focused ? share : (share * child.total) / branch.total;
        if (part >= FRAME_SHARE_LEAST)
          addFrames(child, [...names, nameInFocus(child.name)], left, part);
        left += part;
      }
    };
    if (root.total > 0) addFrames(root, [], 0, 1);
    else append(graph, "p", "Nothing was recorded here.");
    graph.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
    linkByArrows([...graph.querySelectorAll("button")]);
  });
}
