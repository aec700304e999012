// The ways to colour the map. Each sorts the bugs into groups, and names the footprints that go with them.

import { formatNumber, isKnown, themeColour } from "./dom.js";
import { OUTCOMES, sortByPair } from "./study.js";

/** @import { Outline, Study } from "./study.js" */
/** @typedef {{colour: string, symbol?: number, size?: number, behind?: boolean}} Look */
/** @typedef {Look & {label: string, bugs: number[]}} Group */
/** @typedef {{outline: Outline, colour: string, group?: string}} Overlay */
/** @typedef {{groups: Group[], overlays: Overlay[]}} Colouring */
/** @typedef {{tool: number, against: number, feature: number, evaluation: number}} Choice each a place in its list; -1 for no tool against */

const [BLUE, SKY] = ["#0072b2", "#56b4e9"];
const [ORANGE, GREEN, PURPLE, VERMILION] = ["#e69f00", "#009e73", "#cc79a7", "#d55e00"];
const CATEGORIES = [BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION];
/** Six colours are all that everyone can tell apart, so later categories also change their symbol. */
export const SYMBOLS = [d3.symbolCircle, d3.symbolTriangle, d3.symbolSquare];

/** @type {(share: number) => string} */
const ramp = (share) => d3.interpolateViridis(0.12 + 0.82 * share);
/**
 * The page's version of one of the figures' colours.
 * @type {(colour: string) => string}
 */
const themed = (colour) => (colour === BLUE ? themeColour("blue") : colour === SKY ? themeColour("sky") : colour);
/** @type {() => Look} */
const background = () => ({ colour: themeColour("faint"), behind: true });

/**
 * @param {Study} study
 * @param {[string, Look][]} looks
 * @param {(bug: number) => number} placeOf
 * @returns {Group[]}
 */
function sortBugs(study, looks, placeOf) {
  const groups = looks.map(([label, look]) => ({ label, ...look, bugs: /** @type {number[]} */ ([]) }));
  study.points.forEach((point, bug) => point && groups[placeOf(bug)].bugs.push(bug));
  return groups.filter((group) => group.bugs.length > 0);
}

/**
 * A look for each name. When there are too many, the commonest get one and the others are grey.
 * @param {Study} study
 * @param {(string | undefined)[]} names
 * @param {string} rest
 */
function byName(study, names, rest) {
  const colours = CATEGORIES.map(themed);
  const commonest = d3.groupSort(
    names.filter((name) => name !== undefined),
    (bugs) => -bugs.length,
    (name) => name,
  );
  const shown =
    commonest.length <= colours.length ? d3.sort(commonest) : commonest.slice(0, colours.length * SYMBOLS.length);
  const places = new Map(shown.map((name, at) => [name, at]));
  /** @type {[string, Look][]} */
  const looks = shown.map((name, at) => [
    name,
    { colour: colours[at % colours.length], symbol: Math.floor(at / colours.length) },
  ]);
  return sortBugs(study, [...looks, [rest, background()]], (bug) => places.get(names[bug] ?? "") ?? shown.length);
}

/** @type {(study: Study, kind: string, name: string | undefined, colour: string) => Overlay[]} */
const overlay = (study, kind, name, colour) =>
  study.footprints
    .filter((one) => one.kind === kind && (name ?? one.name) === one.name)
    .map((outline) => ({ outline, colour }));

/**
 * The outline that goes with one group of several. Shading would hide the others.
 * @type {(study: Study, kind: string, name: string, group: Look & {label: string}) => Overlay[]}
 */
const overlaysOf = (study, kind, name, { label, colour }) =>
  overlay(study, kind, name, colour).map(({ outline }) => ({
    outline: { ...outline, core: [] },
    colour,
    group: label,
  }));

/** @type {(study: Study) => Colouring} */
function byDifficulty(study) {
  const successes = study.bugs.map((_, bug) => d3.sum(study.tools, (tool) => Number(tool.outcomes[bug] === "s")));
  const most = d3.max(successes) ?? 0;
  const width = Math.ceil((most - 1) / 4);
  // One tool alone is a class of its own; the other counts share the remaining colours.
  const classOf = (/** @type {number} */ count) => (count === 1 ? 0 : Math.ceil((count - 1) / width));
  const classes = d3.groups(d3.range(1, most + 1), classOf).map(([, counts]) => counts);
  /** @type {[string, Look][]} */
  const looks = classes.map((counts, at) => [
    at === 0 ? "1 tool succeeds" : `${[...new Set([counts[0], counts.at(-1)])].join("–")} tools`,
    { colour: ramp(at / Math.max(classes.length - 1, 1)), size: 1.25 },
  ]);
  /** @type {[string, Look][]} */
  const none = [
    ["not tried by all", { ...background(), symbol: 2, size: 0.7 }],
    ["no tool succeeds", background()],
  ];
  const groups = sortBugs(study, [...none, ...looks], (bug) => {
    const count = successes[bug];
    if (study.tools.some((tool) => tool.outcomes[bug] === "-")) return 0;
    return count > 0 ? 2 + classOf(count) : 1;
  });
  return { groups, overlays: overlay(study, "unsolved", undefined, VERMILION) };
}

/** @type {(study: Study, choice: Choice) => Colouring} */
function byPair(study, { tool, against }) {
  const [first, second] = [study.tools[tool], study.tools[against]];
  const { labels, placeOf } = sortByPair(first, second);
  /** @type {Look[]} */
  const looks = [
    { colour: themed(BLUE), size: 1.35 },
    { colour: ORANGE, symbol: 1, size: 1.35 },
    { colour: themeColour("ink"), symbol: 2, size: 1.15 },
    background(),
    { colour: themeColour("grid"), behind: true, size: 0.7 },
  ];
  const outlines = [first, second].flatMap(({ name }, at) =>
    overlaysOf(study, "tool", name, { ...looks[at], label: labels[at] }),
  );
  return {
    groups: sortBugs(
      study,
      labels.map((label, at) => [label, looks[at]]),
      placeOf,
    ),
    overlays: outlines,
  };
}

/** @type {(study: Study, choice: Choice) => Colouring} */
function byTool(study, choice) {
  if (choice.against >= 0) return byPair(study, choice);
  const tool = study.tools[choice.tool];
  /** @type {Record<string, Look>} */
  const looks = {
    s: { colour: themeColour("blue"), size: 1.35 },
    f: background(),
    t: { ...background(), symbol: 1 },
    e: { ...background(), symbol: 2, size: 0.85 },
    "-": { colour: themeColour("grid"), behind: true, size: 0.7 },
  };
  const letters = Object.keys(OUTCOMES);
  const groups = sortBugs(
    study,
    letters.map((letter) => [OUTCOMES[letter], looks[letter]]),
    (bug) => letters.indexOf(tool.outcomes[bug]),
  );
  return { groups, overlays: overlay(study, "tool", tool.name, themeColour("blue")) };
}

/** @type {(study: Study, choice: Choice) => Colouring} */
function byFeature(study, choice) {
  const { id, values } = study.features[choice.feature];
  const known = Float64Array.from(values.filter(isKnown)).toSorted();
  // Ranks, since most counts have a long tail. Equal values share the rank of the first.
  const steps = d3.groups(known, (value) => Math.floor((6 * d3.bisectLeft(known, value)) / known.length));
  const highest = steps.map(([, members]) => members[members.length - 1]);
  /** @type {[string, Look][]} */
  const looks = steps.map(([, members], at) => [
    [...new Set([members[0], highest[at]].map(formatNumber))].join(" to "),
    { colour: ramp(at / Math.max(steps.length - 1, 1)) },
  ]);
  const groups = sortBugs(study, [...looks, ["missing", background()]], (bug) => {
    const value = values[bug];
    return value === null ? looks.length : d3.bisectLeft(highest, value);
  });
  return { groups, overlays: overlay(study, "feature", id, themeColour("muted")) };
}

/** @type {(study: Study, choice: Choice) => Colouring} */
function byRecommendation(study, choice) {
  const { chances } = study.evaluations[choice.evaluation];
  const best = study.bugs.map((_, bug) => study.tools[d3.maxIndex(chances, (tool) => tool[bug] || undefined)]?.name);
  return { groups: byName(study, best, "another or none"), overlays: [] };
}

/** @type {(study: Study) => Colouring} */
function byBenchmark(study) {
  const places = new Map(study.colours.map(([name], at) => [name, at]));
  const groups = sortBugs(
    study,
    study.colours.map(([name, colour], at) => [
      name,
      { colour: themed(colour), symbol: Math.floor(at / CATEGORIES.length) % SYMBOLS.length },
    ]),
    (bug) => places.get(study.benchmarks[bug]) ?? 0,
  );
  return { groups, overlays: groups.flatMap((group) => overlaysOf(study, "benchmark", group.label, group)) };
}

/**
 * The colourings that the study has data for, each with the list that refines it.
 * @param {Study} study
 * @returns {{id: string, title: string, asks?: keyof Choice, paint: (study: Study, choice: Choice) => Colouring}[]}
 */
export function colourings(study) {
  /** @type {[unknown[], ReturnType<typeof colourings>[number]][]} */
  const all = [
    [study.tools, { id: "difficulty", title: "Difficulty", paint: byDifficulty }],
    [study.tools, { id: "tool", title: "Tool", asks: "tool", paint: byTool }],
    [study.bugs, { id: "benchmark", title: "Benchmark", paint: byBenchmark }],
    [
      study.bugs,
      {
        id: "project",
        title: "Project",
        paint: () => ({ groups: byName(study, study.projects, "others"), overlays: [] }),
      },
    ],
    [study.features, { id: "feature", title: "Feature", asks: "feature", paint: byFeature }],
    [study.evaluations, { id: "recommended", title: "Recommended tool", asks: "evaluation", paint: byRecommendation }],
  ];
  return all.filter(([needed]) => needed.length > 0).map(([, colouring]) => colouring);
}
