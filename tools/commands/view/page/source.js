/* Where the detail comes from: the page itself, or papitrace view --serve. */
import {byId} from "./dom.js";
import {formatList} from "./format.js";
import {Excerpt} from "./series.js";
import {chosenRanks, complain, state} from "./state.js";
import {held, trace} from "./trace.js";

export const overview = new Excerpt(trace.excerpt, "");
let fetched = overview;
let requestsUnderWay = 0;

function ranksToAskFor() {
  return state.ranks && formatList(chosenRanks());
}

/** The best excerpt at hand for the present view. */
export function currentExcerpt() {
  const covers = fetched.from <= state.from && fetched.to >= state.to;
  return covers && (!fetched.ranks || fetched.ranks === ranksToAskFor()) ? fetched : overview;
}

/**
 * An excerpt with at least this part. `regions` limits it to visits, and adds those just outside.
 * @param {number} from
 * @param {number} to
 * @param {string} ranks
 * @param {string} [regions]
 */
export async function excerptFor(from, to, ranks, regions = "") {
  if (!trace.isServed) return overview;
  const query = new URLSearchParams({from: `${Math.max(from, 0)}`, to: `${Math.max(to, 0)}`});
  if (ranks) query.set("ranks", ranks);
  if (regions) query.set("regions", regions);
  byId("scroller").ariaBusy = `${++requestsUnderWay > 0}`;
  try {
    const answer = await fetch(`${location.pathname.replace(/\/$/, "")}/excerpt?${query}`);
    if (!answer.ok) throw new Error(await answer.text());
    return new Excerpt(await answer.json(), ranks);
  } catch (error) {
    complain(
      `papitrace view --serve does not answer, so this is only the overview. ` +
        `Is it still running? (${error})`,
    );
    return overview;
  } finally {
    byId("scroller").ariaBusy = `${--requestsUnderWay > 0}`;
  }
}

export async function fetchDetail() {
  const {from, to} = state;
  const ranks = ranksToAskFor();
  if (fetched.from === from && fetched.to === to && fetched.ranks === ranks) return;
  fetched =
    from === held.from && to === held.to && !ranks ? overview : await excerptFor(from, to, ranks);
}
