/* Sums intervals of time into pixels. */
import {clamp} from "./format.js";
import {Field} from "./series.js";

/** @typedef {import("./series.js").Series} Series */

/**
 * Three sums for each pixel. They are kept as differences, so that a long interval costs no more.
 */
export class Sums {
  /** @param {number} width */
  constructor(width) {
    this.width = width;
    this.values = new Float64Array(3 * (width + 2));
  }

  /** @param {number} x @param {number} weight @param {Float64Array} amounts */
  addEdge(x, weight, amounts) {
    const pixel = Math.floor(x);
    const next = weight * (x - pixel);
    const {values} = this;
    for (let channel = 0, at = 3 * pixel; channel < 3; channel++, at++) {
      values[at] += (weight - next) * amounts[channel];
      values[at + 3] += next * amounts[channel];
    }
  }

  /**
   * @param {number} left
   * @param {number} right
   * @param {number} weight
   * @param {Float64Array} amounts
   */
  add(left, right, weight, amounts) {
    this.addEdge(clamp(left, 0, this.width), weight, amounts);
    this.addEdge(clamp(right, 0, this.width), -weight, amounts);
  }

  /**
   * Spreads a field of each record evenly over its time.
   * @param {Series} series
   * @param {number} from
   * @param {number} step Nanoseconds in a pixel.
   * @param {Float64Array} amounts
   * @param {number} [field]
   * @param {number} [border] Pixels left free after a wide record.
   */
  spread(series, from, step, amounts, field = Field.BUSY, border = 0) {
    for (let place = series.firstFrom(from); place < series.count; place++) {
      const left = (series.start(place) - from) / step;
      const right = (series.end(place) - from) / step;
      if (left >= this.width) break;
      if (right > left) {
        this.add(
          left,
          right - left > 4 ? right - border : right,
          series.value(field, place) / (right - left) / step,
          amounts,
        );
      }
    }
  }

  /**
   * Covers each pixel that a record touches.
   * @param {Series} series
   * @param {number} from
   * @param {number} step
   * @param {Float64Array} amounts
   */
  touch(series, from, step, amounts) {
    for (let place = series.firstFrom(from); place < series.count; place++) {
      const left = Math.floor((series.start(place) - from) / step);
      if (left >= this.width) break;
      this.add(left, Math.max(Math.round((series.end(place) - from) / step), left + 1), 1, amounts);
    }
  }

  finish() {
    for (let at = 3; at < this.values.length; at++) this.values[at] += this.values[at - 3];
    return this.values;
  }
}

/** Amounts that go to one of the sums alone. */
export const [FIRST, SECOND, THIRD] = [0, 1, 2].map((sum) =>
  new Float64Array(3).fill(1, sum, sum + 1),
);
