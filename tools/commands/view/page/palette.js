/* The program's own regions are pale, MPI's are blue or purple, and only waiting is vermilion.
 * These differ in lightness or along the blue-yellow axis, which red-green colour blindness
 * leaves intact. */
import {regions} from "./trace.js";

/** @typedef {number[]} Color Red, green and blue. */

/** @param {number} hex @returns {Color} */
function rgb(hex) {
  return [hex >> 16, (hex >> 8) & 255, hex & 255];
}

export const PAPER = rgb(0xffffff);
export const INK = rgb(0x1c2430);
export const WAITING = rgb(0xd55e00);
export const IDLE = rgb(0xeeb98f);
export const MATCH = rgb(0x882255);
export const COUNTED = rgb(0x1f5f5b);
export const UNMARKED = rgb(0xeceee6);

const OWN_COLORS = [
  0xa8d5ba, 0xeadf96, 0xcdd1c4, 0x8fc9c0, 0xf2d5b0, 0xc3dc94, 0xd9c9a3, 0xcdeadd,
].map(rgb);

/**
 * The first that fits holds.
 * @type {{label: string, color: Color, role: string, pattern: RegExp}[]}
 */
export const FAMILIES = [
  {label: "MPI start and end", color: rgb(0xaab2bd), role: "start", pattern: /^/},
  {
    label: "collective",
    color: rgb(0x5b3a96),
    role: "mpi",
    pattern: /barrier|bcast|reduce|gather|scatter|alltoall|scan/i,
  },
  {label: "send", color: rgb(0x0072b2), role: "mpi", pattern: /send|put|accumulate/i},
  {
    label: "receive or complete",
    color: rgb(0x56b4e9),
    role: "mpi",
    pattern: /recv|probe|wait|test|poll|_r?get$/i,
  },
  {label: "other MPI", color: rgb(0xb3b0e6), role: "mpi", pattern: /^/},
  {label: "OpenMP", color: rgb(0x4aa88a), role: "openmp", pattern: /barrier|wait|lock|critical/i},
  {label: "file I/O", color: rgb(0xcc79a7), role: "io", pattern: /^/},
];

/** @param {import("./trace.js").Region} region */
export function familyOf(region) {
  return FAMILIES.find(({role, pattern}) => role === region.role && pattern.test(region.name));
}

let ownColorsGiven = 0;
export const regionColors = regions.map(
  (region) => familyOf(region)?.color ?? OWN_COLORS[ownColorsGiven++ % OWN_COLORS.length],
);

/**
 * For a sampled function, which is no region.
 * @param {string} name
 */
export function colorOfName(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.charCodeAt(0)) >>> 0;
  return OWN_COLORS[hash % OWN_COLORS.length];
}

/** @param {Color} from @param {Color} to @param {number} share */
export function mixed(from, to, share) {
  return from.map((value, channel) => value + (to[channel] - value) * share);
}

/** @param {Color} color */
export function css(color) {
  return `rgb(${color.map(Math.round).join(" ")})`;
}

/** @param {Color} background */
export function inkOn([red, green, blue]) {
  return 0.3 * red + 0.59 * green + 0.11 * blue < 135 ? "#fff" : "#1c2430";
}
