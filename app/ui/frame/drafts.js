// What was typed, ticked and unfolded, which the server does not know of until a button is pressed.
// Gradio patches the page in place, which closes the folds and keeps the rest. A reload keeps none.
const unfolded = new Set();
let successes, reloaded = new URLSearchParams(location.search).has("visit");

const sheet = () => element.querySelector("[data-successes]")?.dataset;
const property = (control) => (["checkbox", "radio"].includes(control.type) ? "checked" : "value");

function drafts() {
  const controls = [...element.querySelectorAll("[name]:not([data-action][type=radio], select[data-action])")];
  return controls.map((control, place) => [`${control.name} ${property(control) === "checked" ? control.value : place}`, control]);
}

function saveDrafts() {
  if (!sheet() || reloaded) return;
  const values = Object.fromEntries(drafts().map(([key, control]) => [key, control[property(control)]]));
  sessionStorage.setItem(sheet().tab, JSON.stringify({ successes, values, folds: [...unfolded] }));
}

function restoreDrafts() {
  const saved = JSON.parse(sessionStorage.getItem(sheet().tab));
  saved?.folds.forEach((id) => unfolded.add(id));
  if (saved?.successes !== successes) return;
  for (const [key, control] of drafts()) control[property(control)] = saved.values[key] ?? control[property(control)];
}

element.addEventListener("input", saveDrafts);
element.addEventListener("toggle", ({ target }) => {
  unfolded[target.open ? "add" : "delete"](target.id);
  saveDrafts();
}, true);
function redrawn() {
  if (sheet()?.successes !== successes) element.querySelectorAll("form").forEach((form) => form.reset());
  successes = sheet()?.successes;
  if (reloaded && sheet()) restoreDrafts();
  reloaded &&= !sheet();
  for (const fold of element.querySelectorAll("details")) fold.open ||= unfolded.has(fold.id);
  saveDrafts();
}
watch("value", redrawn);
redrawn(); // The tab that is opened first may come with its value.
