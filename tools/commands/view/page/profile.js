/* The flat tables: by region, and by rank. */
import {byId} from "./dom.js";
import {largestOf, valueOfFormula} from "./figures.js";
import {formatCount, formatNumber, formatTime} from "./format.js";
import {appendSwatch} from "./legend.js";
import {RANK_FIGURES} from "./order.js";
import {UNMARKED, regionColors} from "./palette.js";
import {matchingRegions, searchFor} from "./search.js";
import {change} from "./state.js";
import {column, showTable} from "./table.js";
import {trace} from "./trace.js";

/** @typedef {import("./figures.js").Figures} Figures */
/** @typedef {import("./figures.js").RegionTotals} RegionTotals */

export const OUTSIDE = "(outside regions)";

/**
 * Marks a figure as an estimate.
 * @param {boolean} isEstimate
 * @param {(value: number) => string} format
 */
export function about(isEstimate, format) {
  return (/** @type {number} */ value) => `${isEstimate ? "≈" : ""}${format(value)}`;
}

/** @param {Figures} figures */
export function showProfile(figures) {
  const {time, ranks} = figures.outside();
  const outside = {
    region: {id: -1, name: OUTSIDE, role: "", source: ""},
    calls: NaN,
    inclusive: time,
    own: time,
    ranks,
    counts: [],
  };
  const [asTime, asCount] = [formatTime, formatCount].map((format) =>
    about(figures.isEstimate, format),
  );
  const busiest = (/** @type {RegionTotals} */ totals) => largestOf(totals.ranks);
  /** @type {import("./table.js").Column<RegionTotals>[]} */
  const columns = [
    column("Calls", ({calls}) => calls, asCount),
    column("Inclusive", ({inclusive}) => inclusive, asTime),
    column("Exclusive", ({own}) => Math.max(own, 0), asTime),
    {
      title: "Most on a rank",
      value: (totals) => busiest(totals).sum,
      text: (totals) =>
        totals.ranks.size
          ? `${asTime(Math.max(busiest(totals).sum, 0))} on ${busiest(totals).key}`
          : "-",
    },
  ];
  trace.counters.forEach(({name, unit, isByRegion}, counter) => {
    const format = about(figures.hasEstimatedCounts, unit === "ns" ? formatTime : formatNumber);
    if (isByRegion) columns.push(column(name, ({counts}) => counts[counter], format));
  });
  for (const formula of trace.formulas) {
    columns.push(
      column(
        formula.name,
        ({counts}) => valueOfFormula(formula, counts),
        about(figures.hasEstimatedCounts, formatNumber),
      ),
    );
  }
  showTable(byId("profile"), {
    title: "Region",
    items: [...figures.regions.values(), ...(time >= 1 ? [outside] : [])],
    columns,
    sortedBy: "Exclusive",
    name: ({region}) => region.name,
    decorate: (cell, {region}) => appendSwatch(cell, regionColors[region.id] ?? UNMARKED),
    choose: ({region}) => change({search: region.id < 0 ? "" : searchFor(region.name)}),
  });
}

/** @param {Figures} figures */
export function showRanks(figures) {
  showTable(byId("by-rank"), {
    title: "Rank",
    items: [...figures.chosen],
    columns: RANK_FIGURES.filter(({key}) => key !== "matches" || matchingRegions()).map(
      ({key, title, of, format}) =>
        column(
          title,
          (/** @type {number} */ rank) => of(figures, rank),
          about(
            key.startsWith("counter:") ? figures.hasEstimatedCounts : figures.isEstimate,
            format,
          ),
        ),
    ),
    sortedBy: "Work",
    name: (rank) => trace.ranks[rank],
    choose: (rank) => change({ranks: `${rank}`}),
  });
}
