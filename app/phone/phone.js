// The two screens. Users' text reaches them only as textContent.

const $ = (id) => document.getElementById(id);
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let known = { collection: "Unic", trials: [] };
let at = null; // The sheet, purpose, stage and plot. To identify, the plot is a plant's key.
let said = {}; // By walk and plot, what the laptop last said.
let message = "";

const walkOf = ({ sheet, purpose, stage }) => [sheet, purpose, stage?.toLowerCase()].join("/");
const plots = () => known.trials.find((trial) => trial.id === at.sheet)?.plots;
const isHere = ({ photo, query }) => photo && walkOf(query) === walkOf(at) && query.plot === at.plot;

function draw() {
  const waiting = outbox.waiting.filter((item) => item.photo).length;
  const kept = waiting ? `Kept on this phone: ${counted(waiting, "shot")}.` : "";
  $("status").textContent = message || (outbox.trouble ? `${outbox.trouble} ${kept}` : waiting ? `Sending ${counted(waiting, "shot")}…` : "");
  $("status").hidden = !$("status").textContent;
  const walking = Boolean(at && (at.purpose === "identify" || plots()));
  [$("start").hidden, $("walk").hidden] = [walking, !walking];
  if (walking) drawPlot();
}

function drawTrials() {
  $("collection").textContent = known.collection;
  $("no-trials").hidden = known.trials.length > 0;
  $("trials").replaceChildren(...known.trials.map((trial) => {
    const section = copyOf("trial");
    section.querySelector("h3").textContent = `${trial.name}, ${counted(trial.plots.length, "plot")}`;
    section.onclick = ({ target }) => target.value && begin(trial.id, target.value);
    return section;
  }));
}

function drawPlot() {
  const all = plots(), shots = outbox.items.filter(isHere).reverse();
  const [name, tag] = all?.[at.plot] ?? ["Which cultivar?", "Several leaves of the plant add up."];
  [$("plot").textContent, $("tag").textContent] = [name, tag];
  const doing = [at.purpose === "verify" ? "Verifying" : "Collecting", at.stage].join(" ").trim();
  $("place").textContent = all ? `${doing}: ${at.plot + 1} of ${all.length}` : known.collection;
  $("jump").hidden = $("previous").hidden = !all;
  $("previous").disabled = at.plot === 0;
  $("next").textContent = !all ? "Next plant" : at.plot + 1 < all.length ? "Next" : "Finish";

  const finding = said[walkOf(at)]?.[at.plot];
  $("finding").className = finding?.tone ?? "";
  $("finding").firstChild.textContent = finding ? `${finding.sign} ${finding.words}` : shots.length ? "No answer yet" : "No photo yet";
  $("finding").lastChild.textContent = finding?.reason ?? "";
  const advice = shots[0]?.result?.advice ?? [];
  $("retake").hidden = !advice.length;
  $("retake").textContent = `Take it again. ${advice.join(" ")}`;

  const shown = shots.map((shot) => [shot.key, Boolean(shot.result)]).join();
  if ($("shots").dataset.shown !== shown) $("shots").replaceChildren(...shots.map(figureOf));
  $("shots").dataset.shown = shown;
}

function figureOf(shot) {
  const figure = copyOf("shot"), { outlines = [], advice } = shot.result ?? {};
  if (shot.picture) figure.querySelector("img").src = shot.picture;
  figure.querySelector("path").setAttribute("d", outlines.map((points) => `M${points.join(" ")}Z`).join(""));
  figure.querySelector("span").textContent = !advice ? "Waiting" : advice.length ? "Poor" : "Sent";
  figure.querySelector("button").hidden = at.purpose === "identify";
  figure.querySelector("button").onclick = async () => {
    if (!confirm("Remove this shot?")) return;
    await outbox.add("discard", { ...shot.query, shot: shot.key }); // It may be on its way.
    await outbox.drop(shot);
    draw();
  };
  return figure;
}

function tell(words) {
  message = words;
  draw();
}

async function go(place) {
  at = place;
  tell("");
  scrollTo(0, 0);
  await keep("at", at);
  if (at?.sheet) await keep(`reached ${walkOf(at)}`, at.plot);
}

async function begin(sheet, purpose) {
  const walk = { sheet, purpose, stage: $("stage").value.trim() };
  await go({ ...walk, plot: (await recall(`reached ${walkOf(walk)}`)) ?? 0 });
  const found = await ask("walk", walk).catch(() => null); // Another phone may have begun it.
  if (found && !outbox.waiting.length) said[walkOf(walk)] = found;
  draw();
}

// By a plot's name, or else by any other cell of its row, if no other plot has the same.
function jump(texts) {
  const plain = (text) => text.normalize().trim().toLowerCase().replace(/^0+(?=\d)/, "");
  const wanted = texts.map(plain), fits = (cell) => wanted.includes(plain(cell));
  const places = (test) => plots().flatMap((row, place) => (test(row) ? [place] : []));
  const named = places(([name]) => fits(name)), others = places((row) => row.slice(2).some(fits));
  const found = named.length ? named : others.length === 1 ? others : [];
  if (!found.length) return tell(`This sheet has no plot “${texts.join("” or “")}”.`);
  return go({ ...at, plot: found.find((place) => place > at.plot) ?? found[0] });
}

function onPhoto(input, use) {
  input.onchange = async () => {
    const [file] = input.files, place = at;
    if (!file) return;
    try {
      tell("");
      await use(await reduced(file), place);
    } catch (error) {
      tell(`That shot was not kept. Take it again. ${error.message}`);
    }
    input.value = "";
  };
}

onPhoto($("camera"), (shot, place) => outbox.add(place.sheet ? "shot" : "identify", place, shot));

onPhoto($("label"), async ({ photo }) => {
  const texts = await ask("label", {}, photo, 15e3).catch(() => null);
  if (texts?.length) await jump(texts);
  else tell(texts ? "No label could be read. Come closer, or type the plot." : "The laptop reads labels, and cannot be reached. Type the plot.");
});

const newPlant = () => go({ purpose: "identify", plot: newKey() });
$("identify").onclick = newPlant;
$("leave").onclick = () => go(null).then(refresh);
$("previous").onclick = () => go({ ...at, plot: at.plot - 1 });

$("next").onclick = async () => {
  if (!at.sheet) return newPlant();
  if (at.plot + 1 < plots().length) return go({ ...at, plot: at.plot + 1 });
  await outbox.add("finish", at);
  await keep(`reached ${walkOf(at)}`, undefined);
  return go(null);
};

$("jump").onsubmit = (event) => {
  event.preventDefault();
  if ($("typed").value.trim()) jump([$("typed").value]);
  $("jump").reset();
};

outbox.onchange = draw;
outbox.onanswer = async ({ query }, result) => {
  if ("said" in result) (said[walkOf(query)] ??= {})[query.plot] = result.said;
  await keep("said", said);
};

async function refresh() {
  try {
    await keep("known", (known = await ask("trials")));
    if (!outbox.waiting.length) outbox.trouble = "";
  } catch (error) {
    outbox.trouble = error instanceof Refusal ? error.message : "No connection to the laptop.";
  }
  drawTrials();
  draw();
}

(async () => {
  known = (await recall("known")) ?? known;
  [at, said] = [await recall("at"), (await recall("said")) ?? {}];
  await outbox.open();
  drawTrials();
  draw();
  outbox.send();
  await refresh();
})().catch(() => tell("This browser cannot keep shots, as happens in a private window. Open the link in an ordinary one."));
