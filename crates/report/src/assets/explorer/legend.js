// The legend under the map. Each entry is a button that shows its group alone.

import { SYMBOLS } from "./colouring.js";
import { formatNumber, make } from "./dom.js";

/** @import { Colouring, Overlay } from "./colouring.js" */

/**
 * @param {Colouring} colouring
 * @param {(label: string) => void} toggle
 */
export function makeLegend({ groups, overlays }, toggle) {
  const entries = groups.map(({ label, colour, symbol = 0, bugs }) => {
    const swatch = d3.create("svg").attr("viewBox", "-7 -7 14 14").attr("width", 14).attr("aria-hidden", true);
    swatch.append("path").attr("d", d3.symbol(SYMBOLS[symbol], 64)()).style("fill", colour);
    const button = make("button", {
      type: "button",
      value: label,
      title: "Show only these",
      onclick: () => toggle(label),
    });
    button.append(swatch.node() ?? "", label, make("small", {}, formatNumber(bugs.length)));
    return make("li", {}, button);
  });
  const notes = new Set(
    overlays.filter(({ outline }) => outline.rings.length + outline.dashed.length > 0).map(overlayNote),
  );
  return [...entries, ...[...notes].map((note) => make("li", { className: "quiet" }, note))];
}

/** @param {Overlay} overlay */
function overlayNote({ outline: { kind, dashed, core } }) {
  const subject =
    kind === "unsolved" ? "where no tool succeeds" : kind === "feature" ? "its top quarter" : "the footprint";
  const outlined = dashed.length > 0 ? `${subject}, less its furthest bug. Dashed: with it` : subject;
  return `Outlined: ${outlined}.${core.length > 0 ? " Shaded: its TRACE3 shape." : ""}`;
}
