// What the panel beside the map says: of the whole study, of a tool or two, of one bug, or of several.

import { makeBugList } from "./bug-list.js";
import { formatCost, formatCount, formatNumber, formatShare, make, makeLink, makeTable } from "./dom.js";
import { contrastFeatures, contrastTools } from "./region.js";
import { OUTCOMES, sortByPair, successRate } from "./study.js";

/** @import { Child } from "./dom.js" */
/** @import { Group } from "./colouring.js" */
/** @import { Account, Feature, Study, Tool } from "./study.js" */
/**
 * What the panel's links do.
 * @typedef {object} Actions
 * @property {(bug: number) => void} showBug
 * @property {(tool: Tool) => void} showTool
 * @property {(feature: Feature) => void} showFeature
 * @property {(place: number) => void} showPredictions
 */

/** A study keeps this many of a bug's suspicious lines. */
const LINES_KEPT = 10;
const TOO_MANY_TOOLS = "The study has too many tools to test every pair here, but “eapr compare” tests any.";
const MOST_CONTRASTS = 8;
const MOST_TOOLS = 12;

/** @type {(text: string) => HTMLElement} */
const quiet = (text) => make("p", { className: "quiet" }, text);
/** @type {(summary: string, ...content: Child[]) => HTMLElement} */
const folded = (summary, ...content) => make("details", {}, make("summary", {}, summary), ...content);

export class Inspector {
  /**
   * @param {Study} study
   * @param {Actions} actions
   */
  constructor(study, actions) {
    this.study = study;
    this.actions = actions;
  }

  overview() {
    const { bugs, tools, features } = this.study;
    const all = d3.range(bugs.length);
    const counts = tools.map((tool) => ({ tool, count: tool.outcomes.split("s").length - 1 }));
    const rows = d3
      .sort(counts, ({ count }) => -count)
      .map(({ tool, count }) => [this.#tool(tool), formatNumber(count), formatShare(successRate(tool, all))]);
    return [
      make("h3", {}, "All bugs"),
      quiet(
        "Choose a tool to see what marks its successes, a feature to see it on the map, or a bug to see what became of it.",
      ),
      ...(rows.length > 0 ? [makeTable("tools", ["Tool", "Successes", "Rate"], rows)] : []),
      make("h4", {}, "The map's features"),
      make(
        "ul",
        {},
        ...features.filter(({ loading }) => loading).map((feature) => make("li", {}, this.#feature(feature))),
      ),
    ];
  }

  /** @param {number} place */
  tool(place) {
    const { name, explanation, outcomes } = this.study.tools[place];
    const [successes, errors] = ["s", "e"].map((letter) =>
      d3.range(outcomes.length).filter((bug) => outcomes[bug] === letter),
    );
    const lists = [...this.#foldedList("Successes", successes), ...this.#foldedList("Failed to run", errors)];
    return [make("h3", {}, name), ...this.#account(explanation, lists)];
  }

  /**
   * @param {number} first
   * @param {number} second
   */
  pair(first, second) {
    const { tools, pairs, bugs } = this.study;
    const { labels, placeOf } = sortByPair(tools[first], tools[second]);
    const sorted = d3.group(d3.range(bugs.length), placeOf);
    const lists = labels.slice(0, 3).flatMap((label, at) => this.#foldedList(label, sorted.get(at) ?? []));
    const [, account] = pairs.find(([pair]) => pair.includes(first) && pair.includes(second)) ?? [];
    return [
      make("h3", {}, `${tools[first].name} against ${tools[second].name}`),
      ...this.#account(account ?? { summary: TOO_MANY_TOOLS, remarks: [] }, lists),
    ];
  }

  /** @param {Group} group */
  group({ label, bugs }) {
    return [make("h3", {}, `${label}: ${formatCount(bugs.length, "bug")}`), ...this.#list(bugs)];
  }

  /** @param {Feature} feature */
  feature(feature) {
    const known = d3.count(feature.values);
    const [least, median, greatest] = [0, 0.5, 1].map((share) => formatNumber(d3.quantile(feature.values, share)));
    return [
      make("h3", {}, feature.name || feature.id),
      make("p", {}, feature.meaning),
      quiet(`Known for ${formatCount(known, "bug")}: from ${least} to ${greatest}, with a median of ${median}.`),
      quiet(
        feature.loading
          ? "Its footprint is the ground of its top quarter."
          : "It is not one of the features that draw the map.",
      ),
      make("hr", {}),
    ];
  }

  /**
   * @param {number} bug
   * @param {number} evaluation
   */
  bug(bug, evaluation) {
    const { study } = this;
    const [point, record] = [study.points[bug], study.records[bug]];
    const place = point ? `z1 ${point[0].toFixed(2)}, z2 ${point[1].toFixed(2)}` : "not on the map";
    const twins = study.points.flatMap((other, at) =>
      at !== bug && point && other?.every((z, axis) => z === point[axis]) ? [at] : [],
    );
    /** @type {(className: string, features: Feature[]) => HTMLElement} */
    const values = (className, features) =>
      makeTable(
        className,
        ["Feature", "Value"],
        features.map((feature) => [this.#feature(feature), formatNumber(feature.values[bug])]),
      );
    const lines = record.suspicious.map((at) => [
      make("span", { title: at.class }, `${at.class.split(".").at(-1)}:${at.line}`),
      formatNumber(at.score),
    ]);
    const problems = [...(record.unmeasured ? [`Not measured: ${record.unmeasured}`] : []), ...record.problems];
    return [
      make("h3", {}, study.bugs[bug]),
      quiet(
        [...new Set([study.benchmarks[bug], study.projects[bug], place])]
          .filter((fact) => fact !== study.bugs[bug])
          .join(" · "),
      ),
      ...problems.slice(0, 3).map((problem) => make("p", { className: "warning" }, problem)),
      ...(study.tools.length > 0 ? this.#outcomes(bug, evaluation) : []),
      make("h4", {}, "The map's features"),
      values(
        "features",
        study.features.filter(({ loading }) => loading),
      ),
      ...(record.origin ? [make("h4", {}, "Suspicious lines"), quiet(`From: ${record.origin}`)] : []),
      ...(lines.length > 0 ? [makeTable("suspicious", ["Class and line", "Score"], lines)] : []),
      ...(lines.length >= LINES_KEPT ? [quiet("Only the ten most suspicious lines are listed.")] : []),
      folded(`All ${formatCount(study.features.length, "feature")}`, values("all-features", study.features)),
      ...(twins.length > 0
        ? [folded(`${formatCount(twins.length, "other bug")} at the same spot`, ...this.#list(twins))]
        : []),
    ];
  }

  /**
   * @param {number[]} within
   * @param {Group | undefined} group the legend's filter, which holds both in the region and elsewhere
   */
  region(within, group) {
    const { study } = this;
    const [chosen, all] = [new Set(within), group?.bugs ?? d3.range(study.bugs.length)];
    const [inside, outside] = [true, false].map((wanted) => all.filter((bug) => chosen.has(bug) === wanted));
    if (inside.length === 0) return [make("h3", {}, "No bug in this region")];
    const benchmarks = d3.sort(
      d3.rollups(
        inside,
        (bugs) => bugs.length,
        (bug) => study.benchmarks[bug],
      ),
      ([, count]) => -count,
    );
    const headings = ["Tool", "Here", "Elsewhere"];
    const tools = contrastTools(study, inside, outside).map(({ tool, here, elsewhere }) => [
      this.#tool(tool),
      formatShare(here),
      formatShare(elsewhere),
    ]);
    const features = contrastFeatures(study, inside, outside)
      .slice(0, MOST_CONTRASTS)
      .map(({ feature, higher, here, elsewhere }) => [
        this.#feature(feature),
        `${higher > 0.5 ? "▲" : "▼"} ${formatNumber(here)}`,
        formatNumber(elsewhere),
      ]);
    return [
      make("h3", {}, `${formatCount(inside.length, "bug")} in this region`),
      ...(group ? [quiet(`Only “${group.label}” counts, here and elsewhere.`)] : []),
      quiet(benchmarks.map(([name, count]) => `${name}\u00a0(${formatNumber(count)})`).join(" · ")),
      make("h4", {}, "Success rates"),
      makeTable("tools", headings, tools.slice(0, MOST_TOOLS)),
      ...(tools.length > MOST_TOOLS
        ? [folded("The other tools", makeTable("other-tools", headings, tools.slice(MOST_TOOLS)))]
        : []),
      make("h4", {}, "What sets it apart"),
      quiet("Medians of the features that rank these bugs highest (▲) or lowest (▼)."),
      makeTable("features", ["Feature", "Here", "Elsewhere"], features),
      folded("Its bugs", ...this.#list(inside)),
    ];
  }

  /** @param {number[]} bugs */
  matches(bugs) {
    return [make("h3", {}, `${formatCount(bugs.length, "bug")} found`), ...this.#list(bugs)];
  }

  /**
   * @param {number} bug
   * @param {number} evaluation
   */
  #outcomes(bug, evaluation) {
    const { tools, costUnit } = this.study;
    const predictions = this.study.evaluations.at(evaluation);
    /** @type {(main: Child, aside: string | false) => HTMLElement} */
    const stacked = (main, aside) => make("span", {}, main, ...(aside ? [make("small", {}, aside)] : []));
    const unit = costUnit === "tokens" ? " tokens" : "";
    const rows = d3
      .sort(d3.range(tools.length), (at) => -(predictions?.chances[at][bug] ?? 0))
      .map((at) => {
        const [tool, expected] = [tools[at], predictions?.costs[at][bug] ?? null];
        const outcome = make(
          "span",
          { className: tool.outcomes[bug] === "s" ? "good" : "" },
          OUTCOMES[tool.outcomes[bug]],
        );
        const graded = tool.values.some((value) => value && value !== 1);
        const facts = [
          graded && tool.values[bug] !== null && formatNumber(tool.values[bug]),
          tool.costs[bug] !== null && formatCost(tool.costs[bug], costUnit) + unit,
        ];
        const chance = predictions
          ? [
              stacked(
                formatShare(predictions.chances[at][bug]),
                expected !== null && formatCost(expected, costUnit) + unit,
              ),
            ]
          : [];
        return [this.#tool(tool), stacked(outcome, facts.filter(Boolean).join(" · ")), ...chance];
      });
    const others = this.study.evaluations.flatMap(({ title }, at) =>
      at === evaluation
        ? []
        : [
            make(
              "li",
              {},
              makeLink(`Show ${title}`, () => this.actions.showPredictions(at)),
            ),
          ],
    );
    return [
      makeTable("outcomes", ["Tool", "Outcome", ...(predictions ? ["Predicted"] : [])], rows),
      ...(predictions ? [quiet(`Predicted out of fold: ${predictions.title}.`), make("ul", {}, ...others)] : []),
    ];
  }

  /**
   * @param {Account} account
   * @param {HTMLElement[]} lists what goes between its summary and its remarks
   */
  #account({ summary, remarks }, lists) {
    const paragraphs = remarks.flatMap(({ heading, text, aside, feature: id }) => {
      const feature = this.study.features.find((one) => one.id === id);
      const link = feature ? [makeLink("On the map", () => this.actions.showFeature(feature))] : [];
      return [
        ...(heading ? [make("h4", {}, heading)] : []),
        make("p", { className: "remark" }, text, make("small", {}, `${aside} `, ...link)),
      ];
    });
    return [make("p", {}, summary), ...lists, ...paragraphs];
  }

  /** @param {number[]} bugs */
  #list(bugs) {
    return makeBugList(this.study, bugs, this.actions.showBug);
  }

  /**
   * @param {string} title
   * @param {number[]} bugs
   */
  #foldedList(title, bugs) {
    return bugs.length > 0 ? [folded(`${title}: ${formatCount(bugs.length, "bug")}`, ...this.#list(bugs))] : [];
  }

  /** @param {Tool} tool */
  #tool(tool) {
    return makeLink(tool.name, () => this.actions.showTool(tool));
  }

  /** @param {Feature} feature */
  #feature(feature) {
    const link = makeLink(feature.name || feature.id, () => this.actions.showFeature(feature));
    return make(
      "span",
      {},
      link,
      make("small", {}, feature.name ? `${feature.id}: ${feature.meaning}` : feature.meaning),
    );
  }
}
