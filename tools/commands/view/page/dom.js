/* Builds elements. A name from the trace only ever becomes text, never markup. */
import {clamp} from "./format.js";

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Also for a select element, which has the same `value`.
 * @param {string} id
 */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function canvasById(id) {
  return /** @type {HTMLCanvasElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [text]
 * @param {string} [className]
 */
export function append(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

/**
 * @param {Element} parent
 * @param {string} text
 * @param {() => void} action
 * @param {string} [className]
 */
export function appendButton(parent, text, action, className = "") {
  const button = append(parent, "button", text, className);
  button.dataset.key = text;
  button.addEventListener("click", action);
  return button;
}

/**
 * Fills an element anew, and keeps the focus on the same key.
 * @param {HTMLElement} host
 * @param {() => void} fill
 */
export function refill(host, fill) {
  const focused = document.activeElement;
  const key =
    focused instanceof HTMLElement && host.contains(focused) ? focused.dataset.key : undefined;
  const {scrollTop} = host;
  host.replaceChildren();
  fill();
  host.scrollTop = scrollTop;

  if (key === undefined) return;
  const same = [...host.querySelectorAll("button")].find((button) => button.dataset.key === key);
  if (!same) host.tabIndex = -1;
  (same ?? host).focus({preventScroll: true});
}

/**
 * Makes many buttons one stop of the Tab key, with the arrow keys between them.
 * @param {HTMLElement[]} buttons
 */
export function linkByArrows(buttons) {
  buttons.forEach((button, place) => {
    button.tabIndex = place === 0 ? 0 : -1;
    button.addEventListener("keydown", (event) => {
      const step = {ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1}[event.key];
      if (!step || isForBrowser(event)) return;
      event.preventDefault();
      buttons[place + step]?.focus();
    });
  });
}

/** @param {KeyboardEvent | MouseEvent} event */
export function isForBrowser(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

export const FONT = "11px system-ui, sans-serif";

/**
 * Sizes a canvas for the screen's pixels, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penFor(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, {width: across, height: down});
    Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", {alpha: false}));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(pen, {font: FONT, textBaseline: "middle", textAlign: "left", fillStyle: "#fff"});
  pen.imageSmoothingEnabled = false;
  pen.fillRect(0, 0, width, height);
  return pen;
}

/** @type {Map<string, number>} */
const textWidths = new Map();

/**
 * The text, cut with an ellipsis if it is too wide.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} room
 */
export function fitted(pen, text, room) {
  const width = textWidths.get(text) ?? pen.measureText(text).width;
  textWidths.set(text, width);
  if (width <= room) return text;
  const letters = [...text];
  const kept = Math.floor((letters.length * (room - 12)) / width);
  return kept < 2 ? "" : `${letters.slice(0, kept).join("")}…`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/** @param {HTMLElement} element @param {(x: number, y: number) => string} describe */
export function explainOnHover(element, describe) {
  const tooltip = byId("tooltip");
  element.addEventListener("pointermove", (event) => {
    tooltip.textContent = event.buttons ? "" : describe(event.offsetX, event.offsetY);
    tooltip.hidden = !tooltip.textContent;
    const {clientWidth, clientHeight} = document.documentElement;
    const below = event.clientY + 16;
    const top =
      below + tooltip.offsetHeight < clientHeight
        ? below
        : event.clientY - 10 - tooltip.offsetHeight;
    tooltip.style.left = `${clamp(event.clientX + 12, 0, clientWidth - tooltip.offsetWidth - 2)}px`;
    tooltip.style.top = `${Math.max(top, 0)}px`;
  });
  element.addEventListener("pointerleave", hideTooltip);
}
