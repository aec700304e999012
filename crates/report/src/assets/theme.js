// The light and dark switch. Until it is pressed, the page follows the system.

const toggle = /** @type {HTMLButtonElement} */ (document.getElementById("theme"));
const system = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} dark */
function applyTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  toggle.textContent = dark ? "Light" : "Dark";
  document.dispatchEvent(new Event("themechange"));
}

toggle.hidden = false;
toggle.addEventListener("click", () => applyTheme(document.documentElement.dataset.theme !== "dark"));
system.addEventListener("change", () => applyTheme(system.matches));
applyTheme(system.matches);
