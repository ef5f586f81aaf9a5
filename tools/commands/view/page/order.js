/* The figures by which ranks can be sorted. */
import {formatBytes, formatNumber, formatTime} from "./format.js";
import {matchingRegions} from "./search.js";
import {chosenRanks, state} from "./state.js";
import {trace} from "./trace.js";

/**
 * @typedef {import("./figures.js").Figures} Figures
 * @typedef {{key: string, title: string, of: (figures: Figures, rank: number) => number,
 *   format: (value: number) => string}} RankFigure
 */

/** @param {Figures} figures @param {number} rank */
function timeInMatches(figures, rank) {
  let time = 0;
  for (const region of matchingRegions() ?? [])
    time += figures.regions.get(region)?.ranks.get(rank) ?? 0;
  return time;
}

/** @type {RankFigure[]} */
export const RANK_FIGURES = [
  {
    key: "work",
    title: "Work",
    of: ({ranks}, rank) => ranks[rank].runtime - ranks[rank].mpi,
    format: formatTime,
  },
  {key: "mpi", title: "In MPI", of: ({ranks}, rank) => ranks[rank].mpi, format: formatTime},
  {
    key: "waiting",
    title: "Waiting",
    of: ({ranks}, rank) => ranks[rank].waiting,
    format: formatTime,
  },
  {
    key: "caused",
    title: "Waiting caused",
    of: ({ranks}, rank) => ranks[rank].caused,
    format: formatTime,
  },
  {
    key: "critical",
    title: "On critical path",
    of: ({ranks}, rank) => ranks[rank].critical,
    format: formatTime,
  },
  {
    key: "bytes",
    title: "Bytes sent",
    of: ({ranks}, rank) => ranks[rank].bytes,
    format: formatBytes,
  },
  {key: "matches", title: "In matches", of: timeInMatches, format: formatTime},
  ...trace.counters.flatMap(({name, isByRegion, unit}, counter) =>
    isByRegion
      ? [
          {
            key: `counter:${name}`,
            title: name,
            format: unit === "ns" ? formatTime : formatNumber,
            of: (/** @type {Figures} */ {ranks}, /** @type {number} */ rank) =>
              ranks[rank].counts[counter],
          },
        ]
      : [],
  ),
];

/**
 * The chosen ranks, largest first. Figures that are for other ranks cannot sort them.
 * @param {Figures | null} figures
 */
export function ranksInOrder(figures) {
  const ranks = [...chosenRanks()];
  const figure = RANK_FIGURES.find(({key}) => key === state.sort);
  if (!figure || figures?.chosen !== chosenRanks()) return ranks;
  return ranks
    .map((rank) => [rank, figure.of(figures, rank)])
    .sort((a, b) => b[1] - a[1])
    .map(([rank]) => rank);
}
