// Which screen is shown, going between them, and the banners above them all.
// Users' text reaches the page only as textContent.

const $ = (id) => document.getElementById(id);
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// By the id of its <main>, each screen has draw(). It may have canShow(), and lead back() to a place.
const screens = {};
const START = { screen: "start" };
let at = START; // A walk's screens also have its `outset`, and the `place` of a plot.
let notice = "";
let noticedAt = 0;
const relayed = new Set();

function go(place) {
  at = place;
  if (Date.now() - noticedAt > 8000) notice = "";
  draw();
  scrollTo(0, 0);
  store.put({ where: at });
}

const back = () => go(screens[at.screen].back?.() ?? START);

// It stays until it is dismissed, or the technician goes on after there was time to read it.
function tell(words) {
  if (!notice.includes(words)) notice = `${words} ${notice}`.trim();
  noticedAt = Date.now();
  draw();
}

// The laptop's own words may name a sheet or its plots, so they are taken back when the access ends.
function relay(words) {
  relayed.add(words);
  tell(words);
}

function forgetRelayed() {
  for (const words of relayed) notice = notice.replace(words, "").trim();
  relayed.clear();
}

// Rebuilds only when `content` changes, so that a tap or a choice under way is not lost.
function renew(element, content, build) {
  const stamp = JSON.stringify(content);
  if (element.stamp !== stamp) element.replaceChildren(...build());
  element.stamp = stamp;
}

function draw() {
  const shown = laptop.known && (screens[at.screen].canShow?.() ?? true) ? at.screen : "start";
  for (const name of Object.keys(screens)) $(name).hidden = name !== shown;
  screens[shown].draw();

  const unplaced = shown === "unplaced" || shown === "shot" ? 0 : outbox.unplaced.length;
  banner("strays", unplaced ? `${counted(unplaced, "shot")} without a plot.` : "");
  banner("notice", notice);
  const { words, isStuck } = sendingStatus();
  banner("status", words);
  $("save").hidden = !isStuck;
}

function banner(id, words) {
  $(id).firstChild.textContent = words;
  $(id).hidden = !words;
}

function sendingStatus() {
  const isDue = (one) => !laptop.known || outbox.isForHere(one);
  const [waiting, orders] = [outbox.waiting.filter(isDue), [...outbox.orders.values()].filter(isDue)];
  const refusal = [...waiting, ...orders].map(({ key }) => outbox.refused.get(key)).find(Boolean);
  const trouble = laptop.hasEnded ? ENDED : laptop.trouble || refusal?.why;
  const shots = counted(waiting.length, "shot");
  const said = [trouble];
  if (waiting.length && store.isFailing) said.push(`This phone cannot store ${shots}, so keep this page open.`);
  else if (waiting.length) said.push(trouble ? `Kept on this phone: ${shots}.` : `Sending ${shots}…`);
  if (orders.some(({ route }) => route === "finish")) said.push(trouble ? "The walk is finished once the laptop hears of it." : "Finishing…");
  const canBeSaved = waiting.length > 0 || orders.some(({ route }) => route in SAVED_ORDERS);
  return { words: said.filter(Boolean).join(" "), isStuck: Boolean(trouble) && canBeSaved };
}

for (const button of document.querySelectorAll(".back")) button.onclick = back;
$("dismiss").onclick = () => {
  notice = "";
  draw();
};

// The phone's Back goes to the screen before, and not out of a page that needs a network to return to.
// Browsers skip an entry of the history that was not made in answer to a touch.
const holdBack = () => history.state?.isHeld || history.pushState({ isHeld: true }, "");
addEventListener("click", holdBack);
addEventListener("popstate", () => {
  holdBack();
  back();
});
addEventListener("beforeunload", (event) => {
  if (store.isFailing && outbox.waiting.length) event.preventDefault();
});
