/* A table that sorts by any column. Its rows may form a tree. */
import {append, appendButton, linkByArrows, refill} from "./dom.js";
import {formatCount} from "./format.js";
import {change, state} from "./state.js";

const ROWS_AT_FIRST = 100;

/**
 * @template Item
 * @typedef {{title: string, value: (item: Item) => number, text: (item: Item) => string}} Column
 */

/**
 * @template Item
 * @typedef {object} Table
 * @property {string} title Of the first column, which has the names.
 * @property {Item[]} items
 * @property {Column<Item>[]} columns
 * @property {string} sortedBy The title of the column that it is sorted by at first.
 * @property {(item: Item) => string} name
 * @property {(item: Item) => void} [choose]
 * @property {(cell: HTMLElement, item: Item) => void} [decorate] It comes before the name.
 * @property {(item: Item) => Item[]} [children]
 * @property {(item: Item) => boolean} [opensAtFirst]
 */

/** @type {Map<string, {rows: number, toggled: Set<string>}>} By the host's id. */
const tableSettings = new Map();
const byName = new Intl.Collator("en", {numeric: true}).compare;

/**
 * @template Item
 * @param {string} title
 * @param {(item: Item) => number} value
 * @param {(value: number) => string} format
 * @returns {Column<Item>}
 */
export function column(title, value, format) {
  return {title, value, text: (item) => (Number.isFinite(value(item)) ? format(value(item)) : "-")};
}

/**
 * @param {string} id
 * @param {string} usual The column that is sorted by at first, largest first.
 */
function sortingOf(id, usual) {
  const entry = state.columns.split("|").find((one) => one.startsWith(`${id}:`));
  const text = entry?.slice(id.length + 1) ?? `-${usual}`;
  return text.startsWith("-") ? {title: text.slice(1), sign: -1} : {title: text, sign: 1};
}

/** @param {string} id @param {string} title @param {number} sign */
function sortTable(id, title, sign) {
  const others = state.columns.split("|").filter((one) => one && !one.startsWith(`${id}:`));
  change({columns: [...others, `${id}:${sign < 0 ? "-" : ""}${title}`].join("|")});
}

/** @template Item @param {HTMLElement} host @param {Table<Item>} table */
export function showTable(host, table) {
  const settings = tableSettings.get(host.id) ?? {rows: ROWS_AT_FIRST, toggled: new Set()};
  tableSettings.set(host.id, settings);
  const again = (/** @type {Partial<typeof settings>} */ changes) => {
    Object.assign(settings, changes);
    showTable(host, table);
  };
  const sorting = sortingOf(host.id, table.sortedBy);
  const sortedBy =
    sorting.title === table.title
      ? undefined
      : (table.columns.find(({title}) => title === sorting.title) ??
        table.columns.find(({title}) => title === table.sortedBy));
  const keyOf = (/** @type {Item} */ item) =>
    Number.isFinite(sortedBy?.value(item)) ? Number(sortedBy?.value(item)) : -Number.MAX_VALUE;
  const compare = (/** @type {Item} */ a, /** @type {Item} */ b) =>
    sorting.sign * (sortedBy ? keyOf(a) - keyOf(b) : byName(table.name(a), table.name(b)));

  /** @type {{item: Item, key: string, depth: number, isOpen: boolean | null}[]} */
  const lines = [];
  const addLines = (
    /** @type {Item[]} */ items,
    /** @type {string} */ above,
    /** @type {number} */ depth,
  ) => {
    for (const item of [...items].sort(compare)) {
      const key = `${above}\n${table.name(item)}`;
      const children = table.children?.(item) ?? [];
      const isOpen =
        children.length > 0 ? settings.toggled.has(key) !== table.opensAtFirst?.(item) : null;
      lines.push({item, key, depth, isOpen});
      if (isOpen) addLines(children, key, depth + 1);
    }
  };
  addLines(table.items, "", 0);

  refill(host, () => {
    const element = append(host, "table");
    const heading = append(append(element, "thead"), "tr");
    for (const title of [table.title, ...table.columns.map((one) => one.title)]) {
      const cell = append(heading, "th");
      const isSorted = title === (sortedBy?.title ?? table.title);
      if (isSorted) cell.setAttribute("aria-sort", sorting.sign > 0 ? "ascending" : "descending");
      appendButton(
        cell,
        title,
        () => sortTable(host.id, title, isSorted ? -sorting.sign : title === table.title ? 1 : -1),
        "plain",
      );
    }
    const body = append(element, "tbody");
    for (const {item, key, depth, isOpen} of lines.slice(0, settings.rows)) {
      const row = append(body, "tr");
      const cell = append(append(row, "td"), "div", "", "name");
      const forExpander = table.children && isOpen === null ? 16 : 0;
      cell.style.paddingLeft = `${Math.min(depth, 30) * 12 + forExpander}px`;
      if (isOpen !== null) {
        const button = appendButton(
          cell,
          "",
          () => {
            if (!settings.toggled.delete(key)) settings.toggled.add(key);
            again({});
          },
          "plain expander",
        );
        Object.assign(button, {ariaExpanded: `${isOpen}`, ariaLabel: "Expand"}).dataset.key =
          `expand${key}`;
      }
      table.decorate?.(cell, item);
      Object.assign(
        appendButton(cell, table.name(item), () => table.choose?.(item), "plain"),
        {title: table.name(item)},
      ).dataset.key = key;
      for (const {text} of table.columns) append(row, "td", text(item));
    }
    linkByArrows([...body.querySelectorAll("button")]);
    if (lines.length > settings.rows) {
      appendButton(host, `Show more of ${formatCount(lines.length)} rows`, () =>
        again({rows: 4 * settings.rows}),
      );
    }
  });
}
