// Building elements and writing numbers. Names reach the page only as text nodes, never as markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * A table whose first column names the rows and whose others are aligned as numbers.
 * @param {string} className
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function makeTable(className, headings, rows) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell, at) => make(tag, { className: at ? "n" : "" }, cell)));
  const body = make("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return make("table", { className }, make("thead", {}, row("th", headings)), body);
}

/** @type {(text: string, onclick: () => void) => HTMLElement} */
export const makeLink = (text, onclick) => make("button", { type: "button", className: "link", onclick }, text);

/** @type {(name: string) => string} */
export const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @param {number | null | undefined} value
 * @returns {value is number}
 */
export const isKnown = (value) => value !== null && value !== undefined;

/** @type {(value: number | null | undefined) => string} */
export const formatNumber = (value) =>
  isKnown(value) ? d3.format(Math.abs(value) < 1000 ? ".4~r" : ",.0f")(value) : "–";

/** @type {(share: number | null | undefined) => string} */
export const formatShare = (share) =>
  isKnown(share) ? d3.format(share > 0 && share < 0.0995 ? ".1%" : ".0%")(share) : "–";

/** @type {(number: number, noun: string) => string} */
export const formatCount = (number, noun) => `${formatNumber(number)} ${noun}${number === 1 ? "" : "s"}`;

/**
 * @param {number | null} cost
 * @param {string | null} unit
 */
export function formatCost(cost, unit) {
  if (cost === null || unit !== "seconds") return formatNumber(cost);
  if (cost < 90) return `${cost.toFixed(0)}\u00a0s`;
  return cost < 5400 ? `${(cost / 60).toFixed(0)}\u00a0min` : `${(cost / 3600).toFixed(1)}\u00a0h`;
}
