// Sends a control's data-action to the tab's method of that name, with its form's fields.
// Gradio provides element, trigger and watch, and drafts.js provides draftsOf.
const PHOTO_LIMIT = 500e6;
const BATCH = 50;
const busy = (words) => { document.body.dataset.busy = words; };

const points = new WeakMap(); // Where each outlined photo was tapped, or its cross stands.
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function aim(photo, x, y) {
  [x, y] = [x, y].map((share) => Math.min(1, Math.max(0, share)));
  points.set(photo, { x, y });
  Object.assign(photo.querySelector(".cross").style, { left: `${100 * x}%`, top: `${100 * y}%` });
}

function nudge(photo, [right, down]) {
  const { x, y } = points.get(photo) ?? { x: 0.5, y: 0.5 };
  aim(photo, x + right / 20, y + down / 20);
}

const controlsIn = (group) => [...group?.querySelectorAll("[name]") ?? []];

function fieldsIn(group) {
  const fields = {};
  for (const { name, value, type, checked } of controlsIn(group)) {
    if (["checkbox", "radio"].includes(type) && !checked) continue;
    if (name.endsWith("[]")) (fields[name.slice(0, -2)] ??= []).push(value);
    else fields[name] = value;
  }
  return fields;
}

function fieldsOf(control) {
  return { ...fieldsIn(control.form), ...points.get(control), ...JSON.parse(control.dataset.fields ?? "{}") };
}

// As `Screen`, in drafts.py.
function screenOf(control) {
  const groups = [...element.querySelectorAll("[data-standing]")];
  return {
    drafts: draftsOf(controlsIn(control.form)),
    standing: Object.fromEntries(groups.map((group) => [group.dataset.standing, fieldsIn(group)])),
    standing_drafts: Object.values(draftsOf(groups.flatMap(controlsIn))).flat(),
  };
}

// Gradio's own upload would lose the folders, and takes at most 1,000 files.
async function uploadAll(chosen) {
  const files = new Map();
  for (let start = 0; start < chosen.length; start += BATCH) {
    busy(`Uploading ${start + 1} of ${chosen.length}`);
    const batch = chosen.slice(start, start + BATCH);
    const body = new FormData();
    for (const [, file] of batch) body.append("files", file, file.name);
    const response = await fetch("gradio_api/upload", { method: "POST", body });
    if (!response.ok) throw response;
    const paths = await response.json();
    batch.forEach(([name], i) => {
      const unique = files.has(name) ? name.replace(/(\.\w+)?$/, ` (${start + i + 1})$1`) : name;
      files.set(unique, paths[i]);
    });
  }
  return Object.fromEntries(files);
}

async function act(control, chosen) {
  const question = control.dataset.confirm;
  if (document.body.matches("[data-busy], [data-lost]") || (question && !confirm(question))) return;
  // All now, since a drawing during the upload may give this element to another control.
  const { action } = control.dataset, fields = fieldsOf(control), screen = screenOf(control);
  busy("Working");
  if (chosen) {
    const fits = ([name, file]) => file.size <= PHOTO_LIMIT || /\.(zip|unic)$/i.test(name);
    const large = chosen.filter((one) => !fits(one)).map(([name]) => name);
    if (large.length) alert(`Left out, being over 500 MB: ${large.join(", ")}`);
    try {
      fields.files = await uploadAll(chosen.filter(fits));
    } catch ({ status }) {
      delete document.body.dataset.busy;
      if (status === 401) return location.reload(); // To the login form.
      return alert(status ? "Unic could not store the upload. Check that its disk has room."
        : "The upload broke off: the connection was lost, or a file could not be read. Choose the files again.");
    }
    busy("Working");
  }
  // As text, since Gradio would take any object with a "path" for a file.
  trigger("submit", { action, fields: JSON.stringify(fields), screen: JSON.stringify(screen) });
}

async function filesIn(entry) {
  const call = (owner, method) => new Promise((done, fail) => owner[method](done, fail));
  if (entry.isFile) return [[entry.fullPath.slice(1), await call(entry, "file")]];
  const reader = entry.createReader();
  const entries = [];
  for (let some; (some = await call(reader, "readEntries")).length; ) entries.push(...some);
  return (await Promise.all(entries.map(filesIn))).flat();
}

element.addEventListener("submit", (event) => event.preventDefault());
element.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-action]");
  if (!button) return;
  event.preventDefault();
  // By a double click's second half, a drawing may have put another row's button in this place.
  if (event.detail > 1 && button.dataset.action !== "turn") return;
  if (button.matches(".tap") && event.detail) {
    const box = button.querySelector("img").getBoundingClientRect();
    aim(button, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  } else if (button.matches(".tap")) nudge(button, [0, 0]);
  if (button.formNoValidate || (button.form?.reportValidity() ?? true)) act(button);
});
element.addEventListener("keydown", (event) => {
  if (event.key === "Escape") element.querySelector(".veil .row > button:last-child:not(.link)")?.click();
  if (event.key === "Escape") element.querySelector(".beside :checked")?.click();
  if (event.target.matches(".tap") && STEPS[event.key]) {
    event.preventDefault();
    nudge(event.target, STEPS[event.key]);
  }
  // Enter presses the button beside a field, where the browser would take the form's first.
  const beside = event.target.closest(".row > .field")?.parentElement.querySelector("button");
  if (event.key !== "Enter" || event.isComposing || !beside) return;
  event.preventDefault();
  beside.click();
});
element.addEventListener("change", ({ target }) => {
  if (!target.dataset.action) return;
  if (target.type !== "file") return act(target);
  const chosen = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
  target.value = "";
  if (chosen.length || target.webkitdirectory) act(target, chosen);
});
// Suggestions are listed when wanted: thousands of them would slow every drawing of the page.
function suggest({ target: { list } }) {
  if (!list || list.options.length) return;
  list.append(...list.dataset.names.split("\n").map((name) => new Option("", name)));
}
element.addEventListener("focusin", suggest);
element.addEventListener("input", suggest);
element.addEventListener("dragover", (event) => event.preventDefault());
element.addEventListener("drop", async (event) => {
  const input = element.querySelector(".drop input[type=file]");
  const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  event.preventDefault();
  if (input && entries.length) act(input, (await Promise.all(entries.map(filesIn))).flat());
});

let known = []; // The subjects of the last drawing. A new one is brought into view.
watch("value", () => {
  const question = element.querySelector(".veil");
  if (question && !question.contains(document.activeElement)) question.querySelector("button").focus();
  for (const photo of element.querySelectorAll(".tap")) nudge(photo, [0, 0]);
  const subjects = [...element.querySelectorAll("[data-subject]")];
  subjects.find((one) => !known.includes(one.dataset.subject))?.scrollIntoView({ block: "nearest" });
  known = subjects.map((one) => one.dataset.subject);
  if (element.querySelector("[data-awaited]")) dispatchEvent(new Event("awaiting")); // For strip.js.
});
