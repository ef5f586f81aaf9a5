/* The scale and the unit in which a counter is drawn. */
import {formatAmount, formatShare} from "./format.js";
import {Field, Kind} from "./series.js";
import {trace} from "./trace.js";

/**
 * @typedef {{low: number, high: number, format: (value: number) => string}} Scale Of a counter's
 *   amount per nanosecond.
 */

/** @param {import("./series.js").Excerpt} excerpt @param {number} counter @returns {Scale} */
export function scaleOf(excerpt, counter) {
  const {name, unit, accumulates} = trace.counters[counter];
  // A thread that loses its core between the time stamp and the reading would seem to exceed it.
  if (accumulates && unit === "ns" && /(task|cpu)[-_]clock/i.test(name)) {
    return {low: 0, high: 1, format: (value) => `${formatShare(Math.min(value, 1))} of a core`};
  }
  let [low, high] = [0, 0];
  for (const series of excerpt.series) {
    for (
      let place = 0;
      series.kind === Kind.COUNTER && series.subject === counter && place < series.count;
      place++
    ) {
      const value = series.value(Field.AMOUNT, place) / series.value(Field.BUSY, place);
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  const shownUnit = unit === "#" ? "" : unit;
  return {
    low,
    high,
    format: (value) =>
      accumulates ? formatAmount(value * 1e9, `${shownUnit}/s`) : formatAmount(value, shownUnit),
  };
}
