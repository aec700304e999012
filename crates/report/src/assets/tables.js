// A table that is cut off could show 290 as 29. So it is set tighter; and if that is not enough, it fades out where it
// goes on, or on a phone has each row as a card.

const phone = matchMedia("(max-width: 800px)");

/** @param {Element} scroller */
function fit(scroller) {
  const overflows = () => scroller.scrollWidth > scroller.clientWidth;
  scroller.classList.remove("tight", "fading", "cards");
  if (!overflows()) return;
  scroller.classList.add("tight");
  if (!overflows()) return;
  if (!phone.matches) return scroller.classList.add("fading");
  const [headings, ...rows] = /** @type {HTMLTableElement} */ (scroller.firstElementChild).rows;
  for (const row of rows) for (const cell of row.cells) cell.dataset.name = headings.cells[cell.cellIndex].textContent;
  scroller.classList.replace("tight", "cards");
}

const scrollers = document.querySelectorAll(".scroller");
for (const scroller of scrollers) scroller.closest("details")?.addEventListener("toggle", () => fit(scroller));
addEventListener("resize", () => scrollers.forEach(fit));
scrollers.forEach(fit);
