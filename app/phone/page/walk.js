// One plot of a walk: its tag, its finding and its shots, and the ways to another plot.

const plotsOf = (outset) => laptop.sheet(outset?.sheet)?.plots;
const hasSeveralTrials = (plots) => plots.some(({ trial }) => trial !== plots[0].trial);
const walkNow = () => laptop.walk(at.outset.walk) ?? at.outset;
const onLaptop = () => laptop.known.plots[at.outset.walk] ?? {}; // By place, from every phone.

// All that a shot says of where it was taken. The laptop places it only if all of it agrees.
function claimOf({ walk, sheet, purpose, stage }, place) {
  const { plot, trial, tag, cultivar } = plotsOf({ sheet })[place];
  return { walk, sheet, purpose, stage, place, plot, trial, tag, cultivar };
}

// This phone's shots of the walk, each with the place where it now lies.
function ownShots() {
  const names = [at.outset.walk, walkNow().walk, ...(walkNow().joined ?? [])];
  return [...outbox.shots.values()].flatMap((shot) => {
    const { walk, place } = shot.fate ?? shot.claim ?? {};
    return outbox.isForHere(shot) && names.includes(walk) ? [{ shot, place }] : [];
  });
}

function goToPlot(place) {
  go({ screen: "walk", outset: at.outset, place });
  store.put({ [`reached ${at.outset.walk}`]: place });
  if (onLaptop()[place]?.due) exchange();
}

screens.walk = {
  canShow: () => Boolean(plotsOf(at.outset)),

  draw() {
    const plots = plotsOf(at.outset);
    const { plot, tag, trial } = plots[at.place];
    [$("plot").textContent, $("tag").textContent] = [plot, tag];
    $("trial").textContent = hasSeveralTrials(plots) ? trial : "";
    $("place").textContent = `${titleOf(walkNow())}: ${at.place + 1} of ${plots.length}`;
    $("finished").hidden = !walkNow().finished;
    $("previous").disabled = at.place === 0;
    $("next").textContent = at.place + 1 < plots.length ? "Next" : "Finish";

    const shots = ownShots().filter(({ place }) => place === at.place).map(({ shot }) => shot);
    const there = onLaptop()[at.place];
    drawAnswer($("walk").querySelector(".answer"), there?.said, shots);
    const others = (there?.shots ?? 0) - shots.filter((shot) => shot.isSent).length;
    $("others").textContent = others > 0 ? `On the laptop, from another phone or from before: ${counted(others, "shot")}.` : "";
  },
};

// To the next plot that has one of these as its name, or else on its label. Returns whether any has.
function jump(texts) {
  const plain = (text) => text.normalize().trim().toLowerCase().replace(/^0+(?=\d)/, "");
  const fits = (cell) => texts.map(plain).includes(plain(cell));
  const places = (test) => plotsOf(at.outset).flatMap((plot, place) => (test(plot) ? [place] : []));
  const named = places(({ plot }) => fits(plot));
  const labelled = places(({ labels }) => labels.some(fits));
  const found = named.length ? named : labelled.length === 1 ? labelled : [];
  if (found.length) goToPlot(found.find((place) => place > at.place) ?? found[0]);
  return found.length > 0;
}

const tellNoPlot = (texts) => tell(`This sheet has no plot “${texts.join("” or “")}”.`);

$("jump").onsubmit = (event) => {
  event.preventDefault();
  const texts = [$("typed").value];
  if (texts[0].trim() && !jump(texts)) tellNoPlot(texts);
  $("jump").reset();
};

onPhoto($("label"), () => ({ sheet: at.outset.sheet }), async ({ sheet, photo }) => {
  const read = await laptop.ask("label", { sheet }, photo, 15e3).catch(() => null);
  if (!read) return tell("The laptop reads labels, and cannot be reached. Type the plot.");
  if (!read.texts.length) return tell("No label could be read. Come closer, or type the plot.");
  if (at.outset?.sheet !== sheet || jump(read.texts)) return undefined;
  return read.place === null ? tellNoPlot(read.texts) : goToPlot(read.place);
});

onPhoto(
  $("camera"),
  () => ({ route: "shot", collection: laptop.known.collection, claim: claimOf(at.outset, at.place) }),
  (shot) => outbox.post(outbox.newShot(shot)),
);

$("previous").onclick = () => goToPlot(at.place - 1);
$("next").onclick = () => (at.place + 1 < plotsOf(at.outset).length ? goToPlot(at.place + 1) : finish());
$("see-plots").onclick = () => go({ ...at, screen: "plots" });
