// All the plots of a walk: which are left, what every phone has done, and finishing.

const WAITING = { tone: "plain", sign: "…", words: "Waits to be sent" };

// Each plot's place and title, and what is said of it if it has a shot.
function progress() {
  const plots = plotsOf(at.outset);
  const withTrial = hasSeveralTrials(plots);
  const own = new Set(ownShots().filter(({ shot }) => !shot.unusable).map(({ place }) => place));
  return plots.map(({ plot, trial }, place) => ({
    place,
    title: withTrial ? `${plot} (${trial})` : plot,
    said: onLaptop()[place]?.said ?? (own.has(place) ? WAITING : null),
  }));
}

function plotButton({ place, title, said }) {
  const button = document.createElement("button");
  button.textContent = said ? `${said.sign} ${title}` : title;
  button.className = said?.tone ?? "";
  if (said) button.setAttribute("aria-label", `${title}: ${said.words}`);
  button.onclick = () => goToPlot(place);
  return button;
}

screens.plots = {
  canShow: screens.walk.canShow,
  back: () => ({ ...at, screen: "walk" }),

  draw() {
    $("plots-of").textContent = `${laptop.sheet(at.outset.sheet).name}: ${titleOf(walkNow())}`;
    const every = progress();
    const groups = { left: every.filter(({ said }) => !said), done: every.filter(({ said }) => said) };
    for (const [name, plots] of Object.entries(groups)) {
      $(`${name}-count`).textContent = `${counted(plots.length, "plot")} ${name}`;
      renew($(name), plots, () => plots.map(plotButton));
    }
  },
};

async function finish() {
  const left = progress().filter(({ said }) => !said).map(({ title }) => title);
  const some = `${left.slice(0, 10).join(", ")}${left.length > 10 ? "…" : ""}`;
  const missing = left.length ? `No shot yet of ${counted(left.length, "plot")}: ${some}. ` : "";
  if (!confirm(`${missing}Finish this walk for every phone?`)) return;
  const order = outbox.newOrder("finish", { walk: at.outset.walk });
  go(START);
  await outbox.post(order);
}

$("finish").onclick = finish;
