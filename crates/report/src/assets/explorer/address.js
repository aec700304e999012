// The view, kept after the address's #, so that a link or a reload shows the same. Things go by their names.

/** @typedef {Record<string, string | undefined>} View */

/** The part of the page that a link to a section has led to. */
let section = "";
/** Browsers refuse many changes of the address in a row, as a held key would make, so only the last is written. */
const PAUSE_MS = 100;
let pendingWrite = 0;

/** @param {View} view */
export function writeAddress(view) {
  const set = Object.entries({ ...view, at: section }).flatMap(([key, value]) => (value ? [[key, value]] : []));
  const onlySection = set.length === 1 && section;
  const address = set.length > 0 ? `#${onlySection || new URLSearchParams(set)}` : location.pathname + location.search;
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => history.replaceState(null, "", address), PAUSE_MS);
}

/**
 * Calls `show` with the address's view, now and whenever the reader changes it. A plain link to a section would lose
 * the view, so that calls `keep` instead.
 * @param {(view: View) => void} show
 * @param {() => void} keep
 */
export function followAddress(show, keep) {
  const read = (/** @type {Event | undefined} */ change) => {
    const fragment = location.hash.slice(1);
    const view = fragment.includes("=") ? Object.fromEntries(new URLSearchParams(fragment)) : null;
    section = view ? (view.at ?? "") : fragment;
    if (view || !change) show(view ?? {});
    else keep();
    if (view) document.getElementById(section || "explorer")?.scrollIntoView();
  };
  addEventListener("hashchange", read);
  read(undefined);
}

/** The reader is at the map again. */
export function forgetSection() {
  section = "";
}

/**
 * `count` numbers, if `text` holds just so many.
 * @param {string | undefined} text
 * @param {number} count
 */
export function numbersIn(text, count) {
  const numbers = text?.split("_").map(Number);
  return numbers?.length === count && numbers.every(Number.isFinite) ? numbers : null;
}
