// Joins the controls, the plot, the panel and the address. All state is in `scene` and in the controls themselves.

import { followAddress, forgetSection, numbersIn, writeAddress } from "./address.js";
import { colourings } from "./colouring.js";
import { byId, make } from "./dom.js";
import { Gestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { makeLegend } from "./legend.js";
import { Plot } from "./plot.js";
import { makeSearch } from "./search.js";
import { featureTitle, loadStudy } from "./study.js";

/** @import { View } from "./address.js" */
/** @import { Choice } from "./colouring.js" */
/** @import { Scene } from "./plot.js" */
/** @import { Point } from "./study.js" */

const study = await loadStudy();
const panel = byId("inspector", HTMLElement);
const legend = byId("legend", HTMLElement);
const search = byId("search", HTMLInputElement);
const colourBy = byId("colour", HTMLSelectElement);
const layers = { footprints: byId("footprints", HTMLInputElement), arrows: byId("arrows", HTMLInputElement) };
const lists = {
  tool: byId("tool", HTMLSelectElement),
  against: byId("against", HTMLSelectElement),
  feature: byId("feature", HTMLSelectElement),
  evaluation: byId("evaluation", HTMLSelectElement),
};
/** What the address calls each option of a list, by its value. */
const names = {
  tool: study.tools.map(({ name }) => name),
  against: study.tools.map(({ name }) => name),
  feature: study.features.map(({ id }) => id),
  evaluation: study.evaluations.map(({ title }) => title),
};
const LISTS = /** @type {(keyof Choice)[]} */ (Object.keys(lists));

const ways = colourings(study);
const findBugs = makeSearch(study);
const plot = new Plot(byId("map", HTMLCanvasElement), study);
/** @type {Scene} */
const scene = {
  colouring: { groups: [], overlays: [] },
  footprints: true,
  arrows: false,
  isolated: null,
  matches: null,
  bug: null,
  region: null,
  draft: null,
};
const inspector = new Inspector(study, {
  showBug,
  showTool: (tool) => follow("tool", study.tools.indexOf(tool)),
  showFeature: (feature) => follow("feature", study.features.indexOf(feature)),
  showPredictions: (place) => {
    lists.evaluation.value = String(place);
    recolour();
    update(colourBy.value === "recommended" ? { isolated: null } : {}, false);
  },
});
const gestures = new Gestures(plot, scene, {
  showBug,
  showRegion: (region) => update({ ...withoutSearch(), region, bug: null }),
  moved: keepView,
});

/** @returns {Choice} */
function choice() {
  const [tool, against, feature, evaluation] = LISTS.map((list) => Number(lists[list].value));
  return { tool, against: against === tool ? -1 : against, feature, evaluation };
}

function withoutSearch() {
  search.value = "";
  return { matches: null };
}

/**
 * A link in the panel. A bug's or a region's panel stays, so that its links can be followed one after another.
 * @param {"tool" | "feature"} way
 * @param {number} place
 */
function follow(way, place) {
  [colourBy.value, lists[way].value, lists.against.value] = [way, String(place), "-1"];
  recolour();
  update({ ...withoutSearch(), isolated: null }, scene.bug === null && scene.region === null);
}

function recolour() {
  scene.colouring = ways[colourBy.selectedIndex].paint(study, choice());
  legend.replaceChildren(
    ...makeLegend(scene.colouring, (label) => update({ isolated: scene.isolated === label ? null : label })),
  );
}

/**
 * @param {Partial<Scene>} change
 * @param {boolean} scrolls whether the panel goes back to its top
 */
function update(change, scrolls = true) {
  Object.assign(scene, change);
  const scrolled = panel.scrollTop;
  show();
  panel.scrollTop = scrolls ? 0 : scrolled;
  forgetSection();
  keepView();
}

/** Brings the panel, the controls and the plot into line with the scene. */
function show() {
  const [focused, { asks }] = [panel.contains(document.activeElement), ways[colourBy.selectedIndex]];
  panel.replaceChildren(...details());
  if (focused) panel.focus({ preventScroll: true });
  // On a phone the panel is below the map, where a search's results would be out of sight.
  panel.classList.toggle("first", scene.matches !== null);
  byId("announcer", HTMLElement).textContent = panel.querySelector("h3")?.textContent ?? "";
  for (const list of LISTS) lists[list].hidden = list !== asks;
  lists.against.hidden = asks !== "tool" || study.tools.length < 2;
  reflect();
}

function reflect() {
  for (const entry of legend.querySelectorAll("button")) entry.ariaPressed = String(entry.value === scene.isolated);
  plot.draw(Object.assign(scene, { footprints: layers.footprints.checked, arrows: layers.arrows.checked }));
}

/** Of the narrowest thing that is chosen. */
function details() {
  const [{ bug, region, matches, isolated }, { tool, against, feature, evaluation }] = [scene, choice()];
  const close = make("button", { type: "button", className: "close", onclick: back }, "Close");
  const group = scene.colouring.groups.find(({ label }) => label === isolated);
  if (bug !== null) return [close, ...inspector.bug(bug, evaluation)];
  if (region) return [close, ...inspector.region(plot.bugsWithin(region), group)];
  if (matches) return [close, ...inspector.matches([...matches])];
  if (group) return [close, ...inspector.group(group)];
  if (colourBy.value === "tool") return against < 0 ? inspector.tool(tool) : inspector.pair(tool, against);
  return [...(colourBy.value === "feature" ? inspector.feature(study.features[feature]) : []), ...inspector.overview()];
}

function back() {
  if (gestures.cancel()) return;
  if (scene.bug !== null) update({ bug: null });
  else if (scene.region || scene.matches) update({ ...withoutSearch(), region: null });
  else if (scene.isolated !== null) update({ isolated: null });
}

/** @param {number | null} bug */
function showBug(bug) {
  update({ bug });
  const point = bug === null ? null : study.points[bug];
  if (point && !plot.isInView(point)) gestures.look(plot.transform.k, point);
}

function matching() {
  return search.value.trim() ? new Set(findBugs(search.value)) : null;
}

function keepView() {
  const chosen = choice();
  const isSet = (/** @type {keyof Choice} */ list) =>
    !lists[list].hidden || (list === "evaluation" && chosen[list] > 0);
  writeAddress({
    colour: colourBy.selectedIndex > 0 ? colourBy.value : "",
    ...Object.fromEntries(LISTS.filter(isSet).map((list) => [list, names[list][chosen[list]]])),
    only: scene.isolated ?? "",
    search: search.value.trim(),
    bug: scene.bug === null ? "" : study.bugs[scene.bug],
    region: scene.region?.flat().join("_"),
    zoom: plot.transform.k > 1 ? [plot.transform.k, ...plot.centre()].map((z) => z.toPrecision(7)).join("_") : "",
    footprints: layers.footprints.checked ? "" : "no",
    arrows: layers.arrows.checked ? "yes" : "",
  });
}

/**
 * What the study lacks is left out, as in a link to an earlier run's report.
 * @param {View} view
 */
function showView(view) {
  colourBy.selectedIndex = Math.max(
    0,
    ways.findIndex(({ id }) => id === view.colour),
  );
  for (const list of LISTS) {
    lists[list].value = String(names[list].indexOf(view[list] ?? ""));
    lists[list].selectedIndex = Math.max(0, lists[list].selectedIndex);
  }
  search.value = view.search ?? "";
  [layers.footprints.checked, layers.arrows.checked] = [view.footprints !== "no", view.arrows === "yes"];
  recolour();
  const [bug, corners, zoom] = [study.bugs.indexOf(view.bug ?? ""), numbersIn(view.region, 4), numbersIn(view.zoom, 3)];
  Object.assign(scene, {
    isolated: scene.colouring.groups.find(({ label }) => label === view.only)?.label ?? null,
    matches: matching(),
    bug: bug < 0 ? null : bug,
    region: corners && [corners.slice(0, 2), corners.slice(2)],
  });
  show();
  gestures.look(zoom?.[0] ?? 1, /** @type {Point} */ (zoom?.slice(1) ?? plot.centre()));
}

function setUpControls() {
  colourBy.append(...ways.map(({ id, title }) => new Option(title, id)));
  lists.tool.append(...names.tool.map((name, at) => new Option(name, String(at))));
  lists.against.append(
    new Option("alone", "-1"),
    ...names.tool.map((name, at) => new Option(`against ${name}`, String(at))),
  );
  lists.evaluation.append(...names.evaluation.map((title, at) => new Option(title, String(at))));
  const onMapFirst = d3.sort(study.features.entries(), ([, { loading }]) => Number(!loading));
  const groupOf = (/** @type {(typeof onMapFirst)[number]} */ [, { loading }]) =>
    loading ? "The map's features" : "Other features";
  for (const [label, features] of d3.groups(onMapFirst, groupOf)) {
    const options = features.map(([at, feature]) => new Option(featureTitle(feature), String(at)));
    lists.feature.append(make("optgroup", { label }, ...options));
  }
  for (const list of [colourBy, ...Object.values(lists)]) {
    list.addEventListener("change", () => {
      recolour();
      update({ ...withoutSearch(), isolated: null, bug: null, region: null });
    });
  }
  for (const box of Object.values(layers)) box.addEventListener("change", () => update({}, false));
  search.addEventListener("input", () => {
    update({ bug: null, region: null, isolated: null, matches: matching() });
    // Where the panel is under the box, a phone's keyboard would hide it.
    if (panel.offsetLeft === search.offsetLeft) search.scrollIntoView();
  });
  search.addEventListener("keydown", ({ key }) => {
    const [first] = scene.matches ?? [];
    if (key === "Enter" && first !== undefined) showBug(first);
  });
}

setUpControls();
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  // A search box would otherwise empty itself too, which is a second step back.
  event.preventDefault();
  back();
});
document.addEventListener("themechange", () => {
  recolour();
  reflect();
});
followAddress(showView, keepView);
