// What sets some bugs apart from the rest.

import { isKnown } from "./dom.js";
import { successRate } from "./study.js";

/** @import { Study } from "./study.js" */

/**
 * Each tool's success rate on both sets, the largest gain first.
 * @param {Study} study
 * @param {number[]} inside
 * @param {number[]} outside
 */
export function contrastTools(study, inside, outside) {
  const rates = study.tools.map((tool) => ({
    tool,
    here: successRate(tool, inside),
    elsewhere: successRate(tool, outside),
  }));
  return d3.sort(rates, ({ here, elsewhere }) => (here === undefined ? Infinity : (elsewhere ?? 0) - here));
}

/**
 * The features that best tell the sets apart. `higher` is the chance that a bug inside has a higher value than one
 * outside, with ties halved; unlike a difference of means, one huge value cannot sway it.
 * @param {Study} study
 * @param {number[]} inside
 * @param {number[]} outside
 */
export function contrastFeatures(study, inside, outside) {
  const contrasts = study.features.flatMap((feature) => {
    const [here, elsewhere] = [inside, outside].map((bugs) =>
      Float64Array.from(bugs.map((bug) => feature.values[bug]).filter(isKnown)).toSorted(),
    );
    // A feature that most of the bugs inside lack does not describe them.
    if (2 * here.length <= inside.length || elsewhere.length === 0) return [];
    const below = d3.sum(here, (value) => d3.bisectLeft(elsewhere, value) + d3.bisectRight(elsewhere, value)) / 2;
    const higher = below / (here.length * elsewhere.length);
    return [{ feature, higher, here: d3.median(here), elsewhere: d3.median(elsewhere) }];
  });
  return d3.sort(
    contrasts.filter(({ higher }) => higher !== 0.5),
    ({ higher }) => -Math.abs(higher - 0.5),
  );
}
