// The study's data, as explorer.rs packs it. A bug is its row number, and a missing value is null.

import { byId } from "./dom.js";

/** @typedef {[number, number]} Point */
/** @typedef {(number | null)[]} Column */
/** @typedef {{id: string, name: string, meaning: string, loading: Point | null, values: Column}} Feature */
/** @typedef {{heading: string, text: string, aside: string, feature: string | null}} Remark */
/** @typedef {{summary: string, remarks: Remark[]}} Account */
/** @typedef {{name: string, explanation: Account, outcomes: string, values: Column, costs: Column}} Tool */
/** @typedef {{kind: string, name: string, rings: Point[][], dashed: Point[][], core: Point[][]}} Outline */
/** @typedef {{title: string, chances: Column[], costs: Column[]}} Predictions */
/** @typedef {{class: string, line: number, score: number | null}} Position */
/** @typedef {{origin: string, suspicious: Position[], unmeasured: string | null, problems: string[]}} BugRecord */
/**
 * @typedef {object} Study
 * @property {string[]} bugs
 * @property {string[]} benchmarks
 * @property {[string, string][]} colours of each benchmark
 * @property {string[]} projects
 * @property {(Point | null)[]} points
 * @property {BugRecord[]} records
 * @property {Point} explained
 * @property {string | null} costUnit
 * @property {Feature[]} features
 * @property {Tool[]} tools
 * @property {[[number, number], Account][]} pairs
 * @property {Outline[]} footprints
 * @property {Predictions[]} evaluations
 */

/**
 * The letters of a tool's `outcomes`.
 * @type {Record<string, string>}
 */
export const OUTCOMES = { s: "success", f: "no success", t: "time-out", e: "error", "-": "not tried" };

/** @returns {Promise<Study>} */
export function loadStudy() {
  const text = atob(byId("study", HTMLScriptElement).text);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * The share of `bugs` on which `tool` succeeds, of those that it tried.
 * @param {Tool} tool
 * @param {number[]} bugs
 */
export function successRate(tool, bugs) {
  return d3.mean(bugs, (bug) => (tool.outcomes[bug] === "-" ? undefined : Number(tool.outcomes[bug] === "s")));
}

/** @type {(feature: Feature) => string} */
export const featureTitle = (feature) => (feature.name ? `${feature.name} (${feature.id})` : feature.id);

/**
 * The bugs on which only the first tool succeeds, only the second, both and neither; then those that one did not try.
 * @param {Tool} first
 * @param {Tool} second
 * @returns {{labels: string[], placeOf: (bug: number) => number}}
 */
export function sortByPair(first, second) {
  const placeOf = (/** @type {number} */ bug) => {
    const [a, b] = [first.outcomes[bug], second.outcomes[bug]];
    return a === "-" || b === "-" ? 4 : [3, 0, 1, 2][Number(a === "s") + 2 * Number(b === "s")];
  };
  return { labels: [`only ${first.name}`, `only ${second.name}`, "both", "neither", "not tried by both"], placeOf };
}
