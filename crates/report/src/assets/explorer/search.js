// Finding bugs by name. Papers write Math-50, Math_50 and Math 50 for the bug whose id ends in Math/50.

/** @import { Study } from "./study.js" */

/** @type {(name: string) => string[]} */
const wordsOf = (name) => name.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];

/**
 * A search over the bugs' ids and projects. Ids that end in the very words come first.
 * @param {Study} study
 * @returns {(query: string) => number[]}
 */
export function makeSearch(study) {
  const [ids, projects] = [study.bugs, study.projects].map((names) =>
    names.map((name) => ` ${wordsOf(name).join(" ")}`),
  );
  return (query) => {
    const [wanted, literal] = [wordsOf(query).join(" "), query.trim().toLowerCase()];
    const matches = (/** @type {number} */ bug) =>
      wanted ? ids[bug].includes(wanted) || projects[bug].includes(wanted) : study.bugs[bug].includes(literal);
    const closeness = (/** @type {number} */ bug) =>
      study.bugs[bug].toLowerCase() === literal ? 0 : ids[bug].endsWith(` ${wanted}`) ? 1 : 2;
    return d3.sort(d3.range(ids.length).filter(matches), closeness);
  };
}
