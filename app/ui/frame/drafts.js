// What is typed, ticked or chosen is a draft until the server says that an action has used it up.
// Gradio patches the page by position, so after each drawing every control is set anew: to its
// draft, or else to what was drawn. Drafts outlast a change of tab, and a reload.
const TYPED = ":is(input, select, textarea)[name]:not([type=hidden])";
const stored = (name) => JSON.parse(sessionStorage.getItem(name)) ?? {};
const store = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));
const panel = () => element.querySelector("[data-tab]")?.dataset;
if (!new URLSearchParams(location.search).has("visit")) sessionStorage.clear();

// A form is known by its id, or else by its first action, and by the subject that it stands under.
function formOf(control) {
  const standing = control.closest("[data-standing]")?.dataset.standing;
  const first = control.form?.querySelector("[data-action]")?.dataset;
  const subject = control.closest("[data-subject]")?.dataset.subject;
  return standing ?? [subject, control.form?.getAttribute("id") ?? [first?.action, first?.fields]];
}

function keyOf(control) {
  const label = control.labels[0]?.firstChild.textContent.trim();
  const amongItsLike = control.type === "checkbox" ? control.value : control.name.endsWith("[]") && label;
  return JSON.stringify([panel().tab, formOf(control), control.name, amongItsLike]);
}

function show(control, draft) {
  if (control.type === "checkbox") {
    control.checked = draft ?? control.defaultChecked;
  } else if (control.type === "radio") {
    control.checked = draft === undefined ? control.defaultChecked : draft === control.value;
  } else if (control.matches("select")) {
    const options = [...control.options];
    const drawn = options.find((one) => one.defaultSelected) ?? options[0];
    control.selectedIndex = options.indexOf(options.find((one) => one.value === draft) ?? drawn);
  } else if (control.value !== (draft ?? control.defaultValue)) { // Or the caret would jump.
    control.value = draft ?? control.defaultValue;
  }
}

// The ids of these controls' drafts, by the name of the field.
function draftsOf(controls) {
  const drafts = stored("drafts"), ids = {};
  for (const control of controls.filter((one) => one.matches(TYPED))) {
    const draft = drafts[keyOf(control)];
    if (draft) (ids[control.name.replace("[]", "")] ??= []).push(draft.id);
  }
  return ids;
}

let writing; // Where the caret is. A drawing may give that element to another field.
function noteCaret({ target }) {
  if (target.matches(TYPED)) writing = { control: target, key: keyOf(target), caret: target.selectionStart };
}

function restoreCaret(controls) {
  if (!writing || controls.get(writing.control) === writing.key) return;
  const { key, caret } = writing;
  const [moved] = [...controls].find(([, own]) => own === key) ?? [];
  moved?.focus({ preventScroll: true });
  if (moved && caret !== null) moved.setSelectionRange(caret, caret);
}

function restoreDrafts() {
  if (!panel()) return;
  const spent = new Set(JSON.parse(panel().spent));
  const drafts = Object.fromEntries(Object.entries(stored("drafts")).filter(([, { id }]) => !spent.has(id)));
  store("drafts", drafts);
  const controls = new Map([...element.querySelectorAll(TYPED)].map((one) => [one, keyOf(one)]));
  for (const [control, key] of controls) show(control, drafts[key]?.value);
  const unfolded = stored("unfolded");
  for (const fold of element.querySelectorAll("details")) fold.open ||= unfolded[`${panel().tab} ${fold.id}`];
  restoreCaret(controls);
}

element.addEventListener("input", ({ target }) => {
  if (!target.matches(TYPED)) return;
  const drafts = stored("drafts"), value = target.type === "checkbox" ? target.checked : target.value;
  // A control with an action of its own shows only what the server has taken.
  if (target.dataset.action) delete drafts[keyOf(target)];
  else drafts[keyOf(target)] = { id: Math.random().toString(36), value };
  store("drafts", drafts);
});
element.addEventListener("toggle", ({ target }) => {
  if (panel()) store("unfolded", { ...stored("unfolded"), [`${panel().tab} ${target.id}`]: target.open });
}, true);
element.addEventListener("focusin", noteCaret);
element.addEventListener("input", noteCaret);
// Later, because a drawing that removes the field takes the focus from it too.
element.addEventListener("focusout", () => setTimeout(() => {
  if (document.activeElement !== writing?.control) writing = undefined;
}));
watch("value", restoreDrafts);
restoreDrafts(); // The tab that is opened first may come with its value.
