// The shots that have no plot, and one shot up close: correcting its outline, and moving it.

function takenAs(shot) {
  const { plot, tag, trial } = shot.claim ?? {};
  const where = shot.plant ? "To identify" : plot ? `Plot ${plot}, ${tag}, ${trial}` : "Plot unknown";
  return outbox.isForHere(shot) ? where : `${where}. For “${shot.collection.name}”, whose code sends it`;
}

screens.unplaced = {
  back: () => ({ ...at, screen: at.before }),
  draw: () => drawShots($("unplaced-shots"), outbox.unplaced, takenAs),
};

$("see-unplaced").onclick = () => go({ ...at, screen: "unplaced", before: at.screen });

const shownShot = () => outbox.shots.get(at.key);
const chosenWalk = () => walksUnderWay().find(({ walk }) => walk === $("to-walk").value);

screens.shot = {
  canShow: () => Boolean(shownShot()),
  back: () => ({ ...at, screen: at.from }),

  draw() {
    const shot = shownShot();
    const isFixed = shot.fate?.state === "approved" || outbox.isLeaving(shot);
    const canOutline = laptop.known.can_outline && shot.isSent && Boolean(shot.picture) && !isFixed;
    $("taken-as").textContent = at.from === "unplaced" ? takenAs(shot) : stateOf(shot);
    $("outlining").hidden = !canOutline;
    renew($("large"), [shot.key, shot.outlines, canOutline], () => {
      const picture = outlinedPicture(shot);
      if (canOutline) picture.onclick = tap;
      return [picture];
    });

    const walks = walksUnderWay();
    const canMove = !isFixed && !shot.unusable && !(shot.plant && outbox.isForHere(shot));
    $("move").hidden = !canMove || !walks.length;
    $("no-walk").hidden = !canMove || walks.length > 0;
    const here = at.outset && walkNow().walk;
    const options = walks.map((one) => [`${laptop.sheet(one.sheet).name}: ${titleOf(one)}`, one.walk]);
    renew($("to-walk"), [here, options], () => options.map(([title, uid]) => new Option(title, uid, false, uid === here)));
    drawPlotChoice();
  },
};

// No plot is chosen beforehand, since that would be a guess.
function drawPlotChoice() {
  const plots = plotsOf(chosenWalk()) ?? [];
  const withTrial = hasSeveralTrials(plots);
  renew($("to-plot"), [at.key, $("to-walk").value, laptop.known.sheets_mark], () => [
    new Option("Choose a plot", ""),
    ...plots.map(({ plot, tag, trial }, place) => new Option(`${plot}, ${tag}${withTrial ? `, ${trial}` : ""}`, place)),
  ]);
}

$("to-walk").onchange = drawPlotChoice;
$("move").onsubmit = (event) => {
  event.preventDefault();
  const [shot, claim] = [shownShot(), claimOf(chosenWalk(), Number($("to-plot").value))];
  back();
  outbox.move(shot, claim).catch((error) => tell(`The shot was not moved. ${error.message}`));
};

function tap({ currentTarget, clientX, clientY, detail: clicks }) {
  const box = currentTarget.querySelector("img").getBoundingClientRect();
  const within = (share) => Math.min(1, Math.max(0, share));
  const point = { x: within((clientX - box.left) / box.width), y: within((clientY - box.top) / box.height) };
  correct({ how: "tap", ...(clicks > 0 && point) }); // A keyboard taps the middle.
}

async function correct(correction) {
  const { key, plant, checksum, seen } = shownShot();
  $("large").setAttribute("aria-busy", true);
  try {
    const reply = await laptop.ask("outline", { key, plant, checksum, seen, ...correction });
    await outbox.update(key, { ...reply, heard: Date.now() });
    exchange();
  } catch (error) {
    tell(`The outline was not changed. ${laptop.explain(error)}`);
  }
  $("large").setAttribute("aria-busy", false);
}

$("whole").onclick = () => correct({ how: "whole" });
$("find").onclick = () => correct({ how: "find" });
