// Starting the page, and keeping it in step with the laptop.

let isExchanging = false;
let isWantedAgain = false;

async function look() {
  await outbox.follow(await laptop.look(at.outset?.walk, outbox.sentKeys));
  laptop.trouble = "";
  if (laptop.known && at.outset && !plotsOf(at.outset)) {
    go(START);
    tell("The sheet that you were walking is not on the laptop. Its shots are kept.");
  }
  draw();
}

// A finding is due after a removal, a correction, a rename or a new model.
async function judgeThisPlot() {
  if (at.screen !== "walk" || !laptop.known || !onLaptop()[at.place]?.due) return;
  await laptop.ask("judge", { walk: at.outset.walk, place: at.place });
  await look();
}

// Sends what waits, and hears what is new. One runs at a time, so no reply overtakes another.
async function exchange() {
  isWantedAgain = isExchanging;
  if (isExchanging || laptop.hasEnded) return;
  isExchanging = true;
  try {
    await outbox.catchUp();
    if (!outbox.isLoaded) await loadOutbox();
    if (!laptop.known || !outbox.nextToSend()) await look();
    while (await outbox.sendNext()) await look();
    await judgeThisPlot();
  } catch (error) {
    laptop.trouble = laptop.explain(error);
  }
  isExchanging = false;
  draw();
  if (isWantedAgain) exchange();
}

// The laptop answers after a few seconds, or at once when the access ends.
async function listen() {
  const pause = () => new Promise((done) => setTimeout(done, 3000));
  while (!laptop.hasEnded) {
    exchange();
    await laptop.ask("wait", {}, "", 10e3).catch(() => laptop.hasEnded || pause());
    await laptop.endIfExpired();
  }
  for (const element of document.querySelectorAll("#sheets, #seen, .answer, .shots, .grid, #large, select")) renew(element, null, () => []);
  for (const id of ["plot", "tag", "trial", "place", "taken-as", "plots-of", "plant-of"]) $(id).textContent = "";
  forgetRelayed();
  draw();
}

// If the browser's storage cannot be read now, the next exchange tries again.
function loadOutbox() {
  return takeOverEarlierShots().then(() => outbox.load()).then(draw, () => {});
}

async function recallPlace() {
  await laptop.recall();
  await laptop.endIfExpired();
  at = (await store.get("where")) ?? START;
  tellOfLostShot();
}

(async () => {
  await loadOutbox();
  await recallPlace().catch(() => {});
  draw();
  if (outbox.tabs) outbox.tabs.onmessage = loadOutbox;
  document.addEventListener("visibilitychange", () => document.hidden || loadOutbox());
  addEventListener("online", exchange);
  listen();
})();
