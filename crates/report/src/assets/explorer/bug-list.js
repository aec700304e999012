// A list of bugs, each a link, that can be saved as a table.

import { formatNumber, make, makeLink } from "./dom.js";
import { OUTCOMES } from "./study.js";

/** @import { Study } from "./study.js" */

/** More than this at once would hold the page up, so the rest come when asked for. */
const LISTED_AT_ONCE = 2500;

/**
 * @param {Study} study
 * @param {number[]} bugs
 * @param {(bug: number) => void} showBug
 */
export function makeBugList(study, bugs, showBug) {
  const item = (/** @type {number} */ bug) =>
    make(
      "li",
      {},
      makeLink(study.bugs[bug], () => showBug(bug)),
    );
  const list = make("ul", { className: "bugs" }, ...bugs.slice(0, LISTED_AT_ONCE).map(item));
  const rest = make(
    "button",
    { type: "button", hidden: bugs.length <= LISTED_AT_ONCE },
    `Show all ${formatNumber(bugs.length)}`,
  );
  rest.addEventListener("click", () => {
    for (const bug of bugs.slice(LISTED_AT_ONCE)) list.append(item(bug));
    rest.remove();
  });
  const save = make(
    "button",
    { type: "button", className: "save", onclick: () => saveBugs(study, bugs) },
    "Save as CSV",
  );
  return bugs.length > 0 ? [save, list, rest] : [];
}

/**
 * @param {Study} study
 * @param {number[]} bugs
 */
function saveBugs({ bugs: ids, benchmarks, projects, tools }, bugs) {
  const rows = [
    ["bug", "benchmark", "project", ...tools.map(({ name }) => name)],
    ...bugs.map((bug) => [
      ids[bug],
      benchmarks[bug],
      projects[bug],
      ...tools.map(({ outcomes }) => OUTCOMES[outcomes[bug]]),
    ]),
  ];
  // A spreadsheet would run a name that starts like a formula.
  const guarded = rows.map((row) => row.map((cell) => (/^[' ]*[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell)));
  const href = URL.createObjectURL(new Blob([`${d3.csvFormatRows(guarded)}\n`], { type: "text/csv" }));
  make("a", { href, download: "bugs.csv" }).click();
}
