// What the pointer and the keyboard do on the map: zoom, pan, choose a bug, and draw a region.

import { byId } from "./dom.js";

/** @import { Plot, Scene } from "./plot.js" */
/** @import { Point } from "./study.js" */
/**
 * @typedef {object} Responses
 * @property {(bug: number | null) => void} showBug
 * @property {(region: [Point, Point]) => void} showRegion
 * @property {() => void} moved after a zoom or a pan
 */

const ZOOM_STEP = 1.6;
/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Gestures {
  /** @type {d3.ZoomBehavior<HTMLCanvasElement, unknown>} */
  #zoom = d3.zoom();
  #tooltip = byId("tooltip", HTMLElement);
  #selectRegion = byId("select-region", HTMLButtonElement);
  /**
   * Where the region that is being drawn began.
   * @type {Point | null}
   */
  #anchor = null;

  /**
   * @param {Plot} plot
   * @param {Scene} scene
   * @param {Responses} responses
   */
  constructor(plot, scene, responses) {
    this.plot = plot;
    this.scene = scene;
    this.responses = responses;
    this.surface = d3.select(plot.canvas);
    this.#setUpZoom();
    this.#setUpPointer();
    plot.canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * @param {number} scale
   * @param {Point} centre
   */
  look(scale, centre) {
    const { plot } = this;
    this.surface.call(this.#zoom.scaleTo, scale);
    this.surface.call(this.#zoom.translateTo, ...plot.transform.invert(plot.pixel(centre)));
  }

  /** Stops drawing a region, and says whether one was being drawn. */
  cancel() {
    const wasSelecting = this.#anchor !== null || this.#selectRegion.ariaPressed === "true";
    this.#anchor = null;
    this.#setSelecting(false);
    this.plot.draw(Object.assign(this.scene, { draft: null }));
    return wasSelecting;
  }

  #setUpZoom() {
    const { plot, surface } = this;
    // A plain wheel or one finger at full view scrolls the page, as a reader expects.
    const allows = (/** @type {MouseEvent & TouchEvent} */ event) => {
      if (event.type === "wheel") return event.ctrlKey || event.metaKey;
      return !this.#isSelecting(event) && !event.button && (event.touches?.length !== 1 || plot.transform.k > 1);
    };
    const zoom = this.#zoom.scaleExtent([1, 1000]).clickDistance(4).filter(allows);
    zoom.extent(() => plot.frame()).translateExtent(plot.frame());
    zoom.wheelDelta((event) => -Math.max(-25, Math.min(event.deltaY, 25)) * 0.015);
    zoom.on("zoom", ({ transform }) => {
      plot.transform = transform;
      this.#tooltip.hidden = true;
      plot.draw(this.scene);
    });
    surface.call(zoom.on("end", this.responses.moved));
    byId("zoom-in", HTMLElement).addEventListener("click", () => surface.call(zoom.scaleBy, ZOOM_STEP));
    byId("zoom-out", HTMLElement).addEventListener("click", () => surface.call(zoom.scaleBy, 1 / ZOOM_STEP));
    byId("zoom-reset", HTMLElement).addEventListener("click", () => surface.call(zoom.transform, d3.zoomIdentity));
    new ResizeObserver(() => {
      zoom.translateExtent(plot.frame());
      plot.draw(this.scene);
    }).observe(plot.canvas);
  }

  /** @param {MouseEvent} event */
  #isSelecting(event) {
    return event.shiftKey || this.#selectRegion.ariaPressed === "true";
  }

  /** @param {boolean} on */
  #setSelecting(on) {
    this.#selectRegion.ariaPressed = String(on);
    this.plot.canvas.classList.toggle("selecting", on);
  }

  #setUpPointer() {
    const { plot, scene, responses } = this;
    const { canvas } = plot;
    let dragged = false;
    this.#selectRegion.addEventListener("click", () => this.#setSelecting(this.#selectRegion.ariaPressed !== "true"));
    canvas.addEventListener("pointerdown", (event) => {
      [this.#anchor, dragged] = [this.#isSelecting(event) ? d3.pointer(event) : null, false];
      if (this.#anchor) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const [anchor, at] = [this.#anchor, d3.pointer(event)];
      this.#hover(anchor || event.buttons ? null : plot.bugAt(at, scene), at);
      if (!anchor || (!dragged && Math.hypot(at[0] - anchor[0], at[1] - anchor[1]) < 4)) return;
      dragged = true;
      plot.draw(Object.assign(scene, { draft: plot.regionBetween(anchor, at) }));
    });
    canvas.addEventListener("pointerup", () => {
      const { draft } = scene;
      this.#anchor = null;
      if (!draft) return;
      this.cancel();
      responses.showRegion(draft);
    });
    canvas.addEventListener("pointerleave", () => this.#hover(null, [0, 0]));
    canvas.addEventListener("click", (event) => dragged || responses.showBug(plot.bugAt(d3.pointer(event), scene)));
  }

  /**
   * @param {number | null} bug
   * @param {Point} at
   */
  #hover(bug, [across, down]) {
    const [tooltip, { canvas, study }] = [this.#tooltip, this.plot];
    tooltip.hidden = bug === null;
    canvas.style.cursor = bug === null ? "" : "pointer";
    if (bug === null) return;
    tooltip.textContent = `${study.bugs[bug]}\n${this.scene.colouring.groups.find(({ bugs }) => bugs.includes(bug))?.label}`;
    const flipped = across > canvas.clientWidth / 2;
    Object.assign(tooltip.style, {
      top: `${down + 12}px`,
      left: `${across + (flipped ? -12 - tooltip.offsetWidth : 12)}px`,
    });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { plot, scene, responses } = this;
    const start = plot.pixel((scene.bug === null ? null : plot.study.points[scene.bug]) ?? plot.centre());
    if (event.key in DIRECTIONS) responses.showBug(plot.bugToward(start, DIRECTIONS[event.key], scene) ?? scene.bug);
    else if (["+", "=", "-"].includes(event.key))
      this.surface.call(this.#zoom.scaleBy, event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP, start);
    else if (event.key === "Enter") responses.showRegion(plot.regionBetween(...plot.frame()));
    else return;
    event.preventDefault();
  }
}
