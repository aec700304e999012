// The light and dark switch. Until it is pressed, the page follows the system. Paper is always light.

const toggle = /** @type {HTMLButtonElement} */ (document.getElementById("theme"));
const system = matchMedia("(prefers-color-scheme: dark)");
let [isDark, isPrinting] = [system.matches, false];

function applyTheme() {
  document.documentElement.dataset.theme = isDark && !isPrinting ? "dark" : "light";
  toggle.textContent = isDark ? "Light" : "Dark";
  document.dispatchEvent(new Event("themechange"));
}

toggle.hidden = false;
toggle.addEventListener("click", () => {
  isDark = !isDark;
  applyTheme();
});
system.addEventListener("change", () => {
  // A browser says that the system is light while it prints.
  if (!isPrinting) isDark = system.matches;
  applyTheme();
});
for (const moment of ["beforeprint", "afterprint"]) {
  addEventListener(moment, () => {
    isPrinting = moment === "beforeprint";
    applyTheme();
  });
}
applyTheme();
