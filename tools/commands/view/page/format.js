/* Numbers for people, and what people type. */

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

const wholeNumbers = new Intl.NumberFormat("en", {maximumFractionDigits: 0});
const threeDigits = new Intl.NumberFormat("en", {maximumSignificantDigits: 3});
const fourDigits = new Intl.NumberFormat("en", {maximumSignificantDigits: 4});

/** @param {number} value */
export function formatCount(value) {
  return wholeNumbers.format(Math.round(value) + 0);
}

/** @param {number} value */
export function formatNumber(value) {
  if (!Number.isFinite(value)) return "-";
  return Math.abs(value) >= 1000 ? formatCount(value) : fourDigits.format(value + 0);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
}

/** @param {number} value @param {number} base @param {string[]} units */
function scaled(value, base, units) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= base - 0.5; unit++) value /= base;
  const digits = Math.abs(value) >= 100 ? formatCount(value) : threeDigits.format(value + 0);
  return `${digits} ${units[unit]}`;
}

/** @param {number} ns */
export function formatTime(ns) {
  return scaled(Math.round(ns), 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  return scaled(Math.round(bytes), 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/** @param {number} value @param {string} unit */
export function formatAmount(value, unit) {
  return scaled(
    value,
    1000,
    ["", "k", "M", "G", "T"].map((prefix) => prefix + unit),
  ).trim();
}

/** @param {number} share */
export function formatShare(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/**
 * To the nanosecond, with no zeros at the end.
 * @param {number} ns
 */
export function exactSeconds(ns) {
  return (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
}

/**
 * As --from reads it; NaN if it is no time.
 * @param {string} text
 */
export function parseTime(text) {
  /** @type {Record<string, number>} */
  const units = {s: 1e9, ms: 1e6, us: 1e3, µs: 1e3, μs: 1e3, ns: 1, min: 60e9, h: 3600e9};
  const found = /^((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-zµμ]*)$/.exec(
    text.trim().toLowerCase(),
  );
  return found ? Math.round(Number(found[1]) * units[found[2] || "s"]) : NaN;
}

/**
 * A list such as 0-3,8; null if it is none, or goes past `last`.
 * @param {string} text
 * @param {number} last
 */
export function parseList(text, last) {
  /** @type {Set<number>} */
  const numbers = new Set();
  for (const item of text
    .replace(/\s*[-–]\s*/g, "-")
    .split(/[\s,;]+/)
    .filter(Boolean)) {
    const found = /^(\d+)(?:-(\d+))?$/.exec(item);
    const [low, high] = [Number(found?.[1]), Number(found?.[2] ?? found?.[1])];
    if (!(low <= high && high <= last)) return null;
    for (let number = low; number <= high; number++) numbers.add(number);
  }
  return numbers;
}

/** @param {Iterable<number>} numbers */
export function formatList(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  const items = [];
  for (let first = 0, last = 0; first < sorted.length; first = ++last) {
    while (sorted[last + 1] === sorted[last] + 1) last++;
    items.push(last > first ? `${sorted[first]}-${sorted[last]}` : `${sorted[first]}`);
  }
  return items.join(",");
}
