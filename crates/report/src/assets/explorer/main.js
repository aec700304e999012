// Joins the controls, the plot and the panel. All state is in `scene` and in the controls themselves.

import { SYMBOLS, colourings } from "./colouring.js";
import { byId, formatNumber, make } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Plot } from "./plot.js";
import { featureTitle, loadStudy } from "./study.js";

/** @import { Group } from "./colouring.js" */
/** @import { Scene } from "./plot.js" */
/** @import { Point } from "./study.js" */

const ZOOM_STEP = 1.6;
/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const study = await loadStudy();
const canvas = byId("map", HTMLCanvasElement);
const panel = byId("inspector", HTMLElement);
const tooltip = byId("tooltip", HTMLElement);
const search = byId("search", HTMLInputElement);
const selectRegion = byId("select-region", HTMLButtonElement);
const colourBy = byId("colour", HTMLSelectElement);
const lists = {
  tool: byId("tool", HTMLSelectElement),
  feature: byId("feature", HTMLSelectElement),
  evaluation: byId("evaluation", HTMLSelectElement),
};

const ways = colourings(study);
const plot = new Plot(canvas, study);
const inspector = new Inspector(study, {
  showBug,
  showTool: (tool) => choose("tool", study.tools.indexOf(tool)),
  showFeature: (feature) => choose("feature", study.features.indexOf(feature)),
});
/** @type {Scene} */
const scene = {
  colouring: { groups: [], overlays: [] },
  footprints: true,
  arrows: false,
  isolated: null,
  matches: null,
  bug: null,
  region: null,
};
/** @type {d3.ZoomBehavior<HTMLCanvasElement, unknown>} */
const zoom = d3.zoom();
const surface = d3.select(canvas);
const redraw = () => plot.draw(scene);

/**
 * @param {"tool" | "feature"} way
 * @param {number} place
 */
function choose(way, place) {
  colourBy.value = way;
  lists[way].value = String(place);
  recolour();
}

function recolour() {
  const way = ways[colourBy.selectedIndex];
  const choice = {
    tool: Number(lists.tool.value),
    feature: Number(lists.feature.value),
    evaluation: Number(lists.evaluation.value),
  };
  Object.assign(scene, { colouring: way.paint(study, choice), isolated: null });
  byId("legend", HTMLElement).replaceChildren(...scene.colouring.groups.map(legendEntry), ...overlayNote());
  // A bug's or a region's panel stays, so that its links can be followed one after another.
  if (scene.region === null && scene.matches === null) inspect();
  else showLists();
  redraw();
}

function showLists() {
  const { asks } = ways[colourBy.selectedIndex];
  for (const [name, list] of Object.entries(lists)) list.hidden = name !== asks;
  lists.evaluation.hidden &&= scene.bug === null || study.evaluations.length < 2;
}

/** @param {Group} group */
function legendEntry({ label, colour, symbol = 0, bugs }) {
  const swatch = d3.create("svg").attr("viewBox", "-7 -7 14 14").attr("width", 14).attr("aria-hidden", true);
  swatch.append("path").attr("d", d3.symbol(SYMBOLS[symbol], 64)()).style("fill", colour);
  const count = make("small", {}, formatNumber(bugs.length));
  const button = make(
    "button",
    { type: "button", ariaPressed: "false", title: "Show only these" },
    swatch.node() ?? "",
    label,
    count,
  );
  button.addEventListener("click", () => {
    scene.isolated = scene.isolated === label ? null : label;
    for (const other of document.querySelectorAll("#legend button"))
      other.ariaPressed = String(other === button && scene.isolated !== null);
    redraw();
  });
  return make("li", {}, button);
}

/** Says what a lone outline is, since no legend entry does. */
function overlayNote() {
  const drawn = scene.colouring.overlays.filter(({ group, outline }) => !group && outline.rings.length > 0);
  return drawn.map(({ outline: { kind, core } }) => {
    const subject =
      kind === "unsolved" ? "where no tool succeeds" : kind === "feature" ? "its top quarter" : "its footprint";
    return make(
      "li",
      { className: "quiet" },
      `Outlined: ${subject}.${core.length > 0 ? " Shaded: its TRACE3 shape." : ""}`,
    );
  });
}

/** Fills the panel with the narrowest thing that is chosen. */
function inspect() {
  const { bug, region, matches } = scene;
  const close = make("button", { type: "button", className: "close", onclick: back }, "Close");
  const focused = panel.contains(document.activeElement);
  if (bug !== null) panel.replaceChildren(close, ...inspector.bug(bug, Number(lists.evaluation.value)));
  else if (region) panel.replaceChildren(close, ...inspector.region(plot.bugsWithin(region)));
  else if (matches) panel.replaceChildren(close, ...inspector.matches([...matches]));
  else
    panel.replaceChildren(
      ...(colourBy.value === "feature" ? inspector.feature(study.features[Number(lists.feature.value)]) : []),
      ...inspector.overview(),
    );
  if (focused) panel.focus({ preventScroll: true });
  byId("announcer", HTMLElement).textContent = panel.querySelector("h3")?.textContent ?? "";
  showLists();
}

/** @param {Partial<Scene>} change */
function update(change) {
  Object.assign(scene, change);
  inspect();
  panel.scrollTop = 0;
  redraw();
}

function back() {
  if (scene.bug !== null) return update({ bug: null });
  search.value = "";
  update({ region: null, matches: null });
}

/** @param {number | null} bug */
function showBug(bug) {
  update({ bug });
  const point = bug === null ? null : study.points[bug];
  const [low, high] = plot.frame();
  if (point && plot.pixel(point).some((at, axis) => at < low[axis] || at > high[axis])) {
    surface.call(zoom.translateTo, ...plot.transform.invert(plot.pixel(point)));
  }
}

/** @param {[Point, Point]} region */
function showRegion(region) {
  search.value = "";
  update({ region, bug: null, matches: null });
}

function setUpControls() {
  colourBy.append(...ways.map(({ id, title }) => new Option(title, id)));
  lists.tool.append(...study.tools.map(({ name }, at) => new Option(name, String(at))));
  lists.evaluation.append(...study.evaluations.map(({ title }, at) => new Option(title, String(at))));
  const onMapFirst = d3.sort(study.features.entries(), ([, { loading }]) => Number(!loading));
  for (const [label, features] of d3.groups(onMapFirst, ([, { loading }]) =>
    loading ? "The map's features" : "Other features",
  )) {
    lists.feature.append(
      make("optgroup", { label }, ...features.map(([at, feature]) => new Option(featureTitle(feature), String(at)))),
    );
  }
  for (const list of [colourBy, ...Object.values(lists)]) list.addEventListener("change", recolour);
  lists.evaluation.addEventListener("change", inspect);
  for (const layer of /** @type {const} */ (["footprints", "arrows"])) {
    const box = byId(layer, HTMLInputElement);
    scene[layer] = box.checked;
    box.addEventListener("change", () => plot.draw(Object.assign(scene, { [layer]: box.checked })));
  }
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    const found = d3
      .range(study.bugs.length)
      .filter((bug) => [study.bugs[bug], study.projects[bug]].some((name) => name.toLowerCase().includes(wanted)));
    update({ bug: null, region: null, matches: wanted ? new Set(found) : null });
  });
  search.addEventListener("keydown", ({ key }) => {
    const found = [...(scene.matches ?? [])];
    const exact = found.find((bug) => study.bugs[bug].toLowerCase() === search.value.trim().toLowerCase());
    if (key === "Enter" && found.length > 0) showBug(exact ?? found[0]);
  });
}

function setUpZoom() {
  // A plain wheel or one finger at full view scrolls the page, as a reader expects.
  const allows = (/** @type {MouseEvent & TouchEvent} */ event) => {
    if (event.type === "wheel") return event.ctrlKey || event.metaKey;
    return !isSelecting(event) && !event.button && (event.touches?.length !== 1 || plot.transform.k > 1);
  };
  zoom
    .scaleExtent([1, 1000])
    .clickDistance(4)
    .extent(() => plot.frame())
    .filter(allows);
  zoom.wheelDelta((event) => -Math.max(-25, Math.min(event.deltaY, 25)) * 0.015);
  zoom.on("zoom", ({ transform }) => {
    plot.transform = transform;
    tooltip.hidden = true;
    redraw();
  });
  surface.call(zoom);
  byId("zoom-in", HTMLElement).addEventListener("click", () => surface.call(zoom.scaleBy, ZOOM_STEP));
  byId("zoom-out", HTMLElement).addEventListener("click", () => surface.call(zoom.scaleBy, 1 / ZOOM_STEP));
  byId("zoom-reset", HTMLElement).addEventListener("click", () => surface.call(zoom.transform, d3.zoomIdentity));
  new ResizeObserver(() => {
    zoom.translateExtent(plot.frame());
    redraw();
  }).observe(canvas);
}

/** @param {MouseEvent} event */
function isSelecting(event) {
  return event.shiftKey || selectRegion.ariaPressed === "true";
}

/** @param {boolean} on */
function setSelecting(on) {
  selectRegion.ariaPressed = String(on);
  canvas.classList.toggle("selecting", on);
}

function setUpPointer() {
  /** @type {Point | null} */
  let anchor = null;
  let dragged = false;
  selectRegion.addEventListener("click", () => setSelecting(selectRegion.ariaPressed !== "true"));
  canvas.addEventListener("pointerdown", (event) => {
    [anchor, dragged] = [isSelecting(event) ? d3.pointer(event) : null, false];
    if (anchor) canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const at = d3.pointer(event);
    hover(anchor || event.buttons ? null : plot.bugAt(at), at);
    if (!anchor || (!dragged && Math.hypot(at[0] - anchor[0], at[1] - anchor[1]) < 4)) return;
    dragged = true;
    scene.region = [plot.invert(anchor), plot.invert(at)];
    redraw();
  });
  canvas.addEventListener("pointerup", () => {
    if (dragged && scene.region) showRegion(scene.region);
    if (dragged) setSelecting(false);
    anchor = null;
  });
  canvas.addEventListener("pointerleave", () => hover(null, [0, 0]));
  canvas.addEventListener("click", (event) => dragged || showBug(plot.bugAt(d3.pointer(event))));
}

/**
 * @param {number | null} bug
 * @param {Point} at
 */
function hover(bug, [across, down]) {
  tooltip.hidden = bug === null;
  canvas.style.cursor = bug === null ? "" : "pointer";
  if (bug === null) return;
  tooltip.textContent = `${study.bugs[bug]}\n${scene.colouring.groups.find(({ bugs }) => bugs.includes(bug))?.label}`;
  const flipped = across > canvas.clientWidth / 2;
  Object.assign(tooltip.style, {
    top: `${down + 12}px`,
    left: `${across + (flipped ? -12 - tooltip.offsetWidth : 12)}px`,
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [low, high] = plot.frame();
  const point = scene.bug === null ? null : study.points[scene.bug];
  /** @type {Point} */
  const start = point ? plot.pixel(point) : [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
  if (event.key in DIRECTIONS) showBug(plot.bugToward(start, DIRECTIONS[event.key]) ?? scene.bug);
  else if (["+", "=", "-"].includes(event.key))
    surface.call(zoom.scaleBy, event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP, start);
  else if (event.key === "Enter") showRegion([plot.invert(low), plot.invert(high)]);
  else if (event.key === "Escape") back();
  else return;
  event.preventDefault();
}

setUpControls();
setUpZoom();
setUpPointer();
canvas.addEventListener("keydown", onKey);
document.addEventListener("themechange", recolour);
recolour();
