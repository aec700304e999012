// The map on a canvas, which redraws tens of thousands of bugs within a frame or two. It draws, and says what lies where.

import { SYMBOLS } from "./colouring.js";
import { formatShare, themeColour } from "./dom.js";

/** @import { Colouring, Group, Overlay } from "./colouring.js" */
/** @import { Point, Study } from "./study.js" */
/**
 * @typedef {object} Scene
 * @property {Colouring} colouring
 * @property {boolean} footprints
 * @property {boolean} arrows
 * @property {string | null} isolated the label of the only group to show in colour
 * @property {Set<number> | null} matches the only bugs to show in colour
 * @property {number | null} bug
 * @property {[Point, Point] | null} region two opposite corners
 * @property {[Point, Point] | null} draft the region that is being drawn
 */

const MARGIN = { top: 38, right: 14, bottom: 40, left: 48 };
const MOST_ARROWS = 12;
/** How near, in pixels, a pointer must come to a bug. */
const REACH = 12;

export class Plot {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Study} study
   */
  constructor(canvas, study) {
    this.canvas = canvas;
    this.study = study;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.placed = d3.range(study.bugs.length).filter((bug) => study.points[bug]);
    this.domains = [0, 1].map((axis) => {
      const [low = 0, high = 0] = d3.extent(this.placed, (bug) => this.point(bug)[axis]);
      const margin = 0.04 * (high - low) || 1;
      return [low - margin, high + margin];
    });
    this.transform = d3.zoomIdentity;
    this.x = d3.scaleLinear();
    this.y = d3.scaleLinear();
  }

  /** @param {number} bug */
  point(bug) {
    return /** @type {Point} */ (this.study.points[bug]);
  }

  /** @type {(point: Point) => Point} */
  pixel = ([z1, z2]) => [this.x(z1), this.y(z2)];

  /** @type {(pixel: Point) => Point} */
  invert = ([across, down]) => [this.x.invert(across), this.y.invert(down)];

  /**
   * The top left and bottom right of the area within the axes.
   * @returns {[Point, Point]}
   */
  frame() {
    return [
      [MARGIN.left, MARGIN.top],
      [this.canvas.clientWidth - MARGIN.right, this.canvas.clientHeight - MARGIN.bottom],
    ];
  }

  /** @returns {Point} */
  centre() {
    const [low, high] = this.frame();
    return this.invert([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2]);
  }

  /** @param {Point} point */
  isInView(point) {
    const [low, high] = this.frame();
    return this.pixel(point).every((at, axis) => low[axis] <= at && at <= high[axis]);
  }

  /**
   * The part that is in view of the rectangle between two pixels.
   * @param {Point} a
   * @param {Point} b
   * @returns {[Point, Point]}
   */
  regionBetween(a, b) {
    const [low, high] = this.frame();
    const inside = (/** @type {Point} */ pixel) =>
      this.invert(/** @type {Point} */ (pixel.map((at, axis) => Math.max(low[axis], Math.min(at, high[axis])))));
    return [inside(a), inside(b)];
  }

  /**
   * The bug that a reader sees at `pixel`: one drawn in front if it covers the spot, and otherwise the nearest.
   * @param {Point} pixel
   * @param {Scene} scene
   */
  bugAt([across, down], scene) {
    const distance = (/** @type {number} */ bug) =>
      Math.hypot(this.x(this.point(bug)[0]) - across, this.y(this.point(bug)[1]) - down);
    const near = this.placed.filter((bug) => distance(bug) <= REACH && this.isInView(this.point(bug)));
    const { groupOf, inFront, narrowed } = this.#layers(scene);
    const reach = (/** @type {number} */ bug) => (narrowed ? REACH : this.#radius() * (groupOf[bug].size ?? 1) + 1);
    const covering = near.filter((bug) => inFront(bug) && distance(bug) <= reach(bug));
    // Of bugs at one spot, the last is drawn on top.
    return d3.least((covering.length > 0 ? covering : near).toReversed(), distance) ?? null;
  }

  /**
   * The nearest bug within 45 degrees of `direction` from `start`, both in pixels.
   * @param {Point} start
   * @param {Point} direction
   * @param {Scene} scene
   */
  bugToward(start, [right, down], scene) {
    const { inFront, narrowed } = this.#layers(scene);
    const shown = narrowed ? this.placed.filter(inFront) : this.placed;
    const ahead = shown.flatMap((bug) => {
      const [across, below] = this.pixel(this.point(bug)).map((at, axis) => at - start[axis]);
      const along = across * right + below * down;
      return along > 1e-6 && along >= Math.abs(across * down + below * right)
        ? [{ bug, distance: Math.hypot(across, below) }]
        : [];
    });
    return d3.least(ahead, ({ distance }) => distance)?.bug ?? null;
  }

  /** @param {[Point, Point]} corners */
  bugsWithin([a, b]) {
    return this.placed.filter((bug) => this.point(bug).every((z, axis) => (z - a[axis]) * (z - b[axis]) <= 0));
  }

  /** @param {Scene} scene */
  draw(scene) {
    const { canvas, context } = this;
    const [[left, top], [right, bottom]] = this.frame();
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    context.lineJoin = "round";
    this.x = this.transform.rescaleX(d3.scaleLinear(this.domains[0], [left, right]));
    this.y = this.transform.rescaleY(d3.scaleLinear(this.domains[1], [bottom, top]));
    if (this.placed.length === 0)
      return this.#label("No bug has a place on the map.", [(left + right) / 2, (top + bottom) / 2]);

    this.#drawAxes();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    const overlays = scene.colouring.overlays.filter(({ group }) => !group || (scene.isolated ?? group) === group);
    if (scene.footprints) overlays.forEach((overlay) => this.#drawOverlay(overlay));
    this.#drawBugs(scene);
    if (scene.arrows) this.#drawArrows();
    const region = scene.draft ?? scene.region;
    if (region) this.#drawRegion(region);
    if (scene.bug !== null && this.study.points[scene.bug]) this.#drawRing(scene.bug);
  }

  #drawAxes() {
    const { context, x, y } = this;
    const [[left, top], [right, bottom]] = this.frame();
    const [across, down] = [(right - left) / 90, (bottom - top) / 70];
    context.fillStyle = themeColour("muted");
    context.beginPath();
    context.textAlign = "right";
    for (const tick of y.ticks(down)) {
      this.#trace([
        [left, y(tick)],
        [right, y(tick)],
      ]);
      context.fillText(y.tickFormat(down)(tick), left - 5, y(tick));
    }
    context.textAlign = "center";
    for (const tick of x.ticks(across)) {
      this.#trace([
        [x(tick), top],
        [x(tick), bottom],
      ]);
      context.fillText(x.tickFormat(across)(tick), x(tick), bottom + 11);
    }
    this.#stroke(themeColour("grid"), 1);
    const [z1, z2] = this.study.explained.map((share, axis) => `z${axis + 1} (${formatShare(share)} of the variance)`);
    context.fillText(z1, (left + right) / 2, bottom + 28);
    context.save();
    context.rotate(-Math.PI / 2);
    context.fillText(z2, -(top + bottom) / 2, 13);
    context.restore();
  }

  /** @param {Overlay} overlay */
  #drawOverlay({ outline, colour, group }) {
    const { context } = this;
    context.fillStyle = colour;
    for (const [rings, opacity] of /** @type {[Point[][], number][]} */ ([
      [outline.core, 0.18],
      [outline.rings, group ? 0 : 0.06],
    ])) {
      context.beginPath();
      for (const ring of rings) this.#trace(ring.map(this.pixel));
      context.globalAlpha = opacity;
      context.fill("evenodd");
    }
    context.globalAlpha = 1;
    this.#stroke(colour, 1.4);
    context.beginPath();
    for (const ring of outline.dashed) this.#trace(ring.map(this.pixel));
    context.setLineDash([4, 4]);
    this.#stroke(colour, 0.7);
    context.setLineDash([]);
  }

  /**
   * Each bug's group, and whether it is drawn over the others.
   * @param {Scene} scene
   */
  #layers({ colouring, isolated, matches }) {
    /** @type {Group[]} */
    const groupOf = [];
    for (const group of colouring.groups) for (const bug of group.bugs) groupOf[bug] = group;
    const narrowed = isolated !== null || matches !== null;
    const inFront = (/** @type {number} */ bug) =>
      narrowed
        ? (isolated === null || isolated === groupOf[bug].label) && (matches?.has(bug) ?? true)
        : !groupOf[bug].behind;
    return { groupOf, inFront, narrowed };
  }

  #radius() {
    const spacing = Math.sqrt(
      (this.canvas.clientWidth * this.canvas.clientHeight * this.transform.k) / this.placed.length,
    );
    return Math.min(Math.max(0.19 * spacing, 1.3), 4.5);
  }

  /** @param {Scene} scene */
  #drawBugs(scene) {
    const [{ context }, { groupOf, inFront, narrowed }, radius] = [this, this.#layers(scene), this.#radius()];
    const [faint, strong] = [themeColour("faint"), themeColour("muted")];
    for (const front of [false, true]) {
      context.globalAlpha = front ? 0.9 : narrowed ? 0.3 : 0.8;
      for (const bug of this.placed) {
        const group = groupOf[bug];
        if (!group || inFront(bug) !== front) continue;
        context.fillStyle = front && group.behind ? strong : !front && narrowed ? faint : group.colour;
        this.#drawSymbol(this.pixel(this.point(bug)), radius * (group.size ?? 1), group.symbol ?? 0);
      }
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {Point} pixel
   * @param {number} radius
   * @param {number} symbol
   */
  #drawSymbol([across, down], radius, symbol) {
    const { context } = this;
    context.beginPath();
    context.translate(across, down);
    SYMBOLS[symbol].draw(context, Math.PI * radius * radius);
    context.translate(-across, -down);
    context.fill();
  }

  /** Each points from the average bug towards those with more of its feature. */
  #drawArrows() {
    const features = this.study.features.flatMap(({ id, name, loading }) =>
      loading?.some(Boolean) ? [{ label: name || id, loading }] : [],
    );
    const shown = d3.sort(features, ({ loading }) => -Math.hypot(...loading)).slice(0, MOST_ARROWS);
    const room = (/** @type {number} */ weight, /** @type {number} */ axis) =>
      Math.abs(this.domains[axis][Number(weight > 0)] / weight);
    const stretch = 0.8 * Math.min(...shown.flatMap(({ loading }) => loading.map(room)));
    const origin = this.pixel([0, 0]);
    const arrows = shown.map(({ label, loading }) => ({
      label,
      tip: this.pixel([stretch * loading[0], stretch * loading[1]]),
    }));
    this.context.beginPath();
    for (const { tip } of arrows) {
      const angle = Math.atan2(origin[1] - tip[1], origin[0] - tip[0]);
      /** @type {(turn: number) => Point} */
      const barb = (turn) => [tip[0] + 8 * Math.cos(angle + turn), tip[1] + 8 * Math.sin(angle + turn)];
      this.#trace([origin, tip]);
      this.#trace([barb(0.4), tip, barb(-0.4)]);
    }
    this.#stroke(themeColour("ink"), 1.3);
    /** @type {{at: Point, half: number}[]} */
    const taken = [];
    const [[left], [right]] = this.frame();
    for (const { label, tip } of arrows) {
      const half = this.context.measureText(label).width / 2 + 4;
      const [side, rise] = [0, 1].map((axis) => (tip[axis] < origin[axis] ? -1 : 1));
      /** @type {Point} */
      const at = [Math.max(left + half, Math.min(tip[0] + side * half, right - half)), tip[1] + 8 * rise];
      while (
        taken.some((other) => Math.abs(other.at[0] - at[0]) < other.half + half && Math.abs(other.at[1] - at[1]) < 14)
      )
        at[1] += 3 * rise;
      taken.push({ at, half });
      if (left <= tip[0] && tip[0] <= right) this.#label(label, at);
    }
  }

  /** @param {[Point, Point]} corners */
  #drawRegion(corners) {
    const [a, b] = corners.map(this.pixel);
    this.context.beginPath();
    this.context.rect(a[0], a[1], b[0] - a[0], b[1] - a[1]);
    this.context.setLineDash([5, 4]);
    this.#stroke(themeColour("ink"), 1.5);
    this.context.setLineDash([]);
  }

  /** @param {number} bug */
  #drawRing(bug) {
    this.context.beginPath();
    this.context.arc(...this.pixel(this.point(bug)), 8, 0, 2 * Math.PI);
    this.#stroke(themeColour("paper"), 5);
    this.#stroke(themeColour("ink"), 2);
  }

  /**
   * Text with a halo, so that it can be read over bugs.
   * @param {string} text
   * @param {Point} at
   */
  #label(text, at) {
    Object.assign(this.context, {
      textAlign: "center",
      lineWidth: 4,
      strokeStyle: themeColour("paper"),
      fillStyle: themeColour("ink"),
    });
    this.context.strokeText(text, ...at);
    this.context.fillText(text, ...at);
  }

  /** @param {Point[]} pixels */
  #trace(pixels) {
    pixels.forEach((pixel, at) => (at ? this.context.lineTo(...pixel) : this.context.moveTo(...pixel)));
  }

  /**
   * @param {string} strokeStyle
   * @param {number} lineWidth
   */
  #stroke(strokeStyle, lineWidth) {
    Object.assign(this.context, { strokeStyle, lineWidth }).stroke();
  }
}
