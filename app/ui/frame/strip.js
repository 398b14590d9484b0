// Keeps the address in step, so that a reload returns here, and starts each download once.
let fetched;
watch("value", () => {
  const { place } = element.querySelector("[data-place]").dataset;
  const query = new URLSearchParams(location.search);
  new URLSearchParams(place).forEach((value, key) => query.set(key, value));
  history.replaceState(null, "", `?${query}`);
  const link = element.querySelector("a[download]");
  if (link && link.href !== fetched) {
    fetched = link.href;
    link.click();
  }
});
element.addEventListener("click", ({ target }) => {
  if (target.matches("button")) target.parentElement.hidden = true;
});

// Asks whether there is news: each second, less often once all is quiet, and more often while a
// part of the panel is awaited. After a break the page reloads, and finds its visit.
const RESTARTED = 410, LOGGED_OUT = 401;
const QUIET_AFTER = 10;
const SECOND = 1000, MOMENT = 150;
let quiet = 0, wake;
addEventListener("awaiting", () => wake());
watch("value", () => { quiet = 0; });
const lose = () => { document.body.dataset.lost = ""; };
addEventListener("offline", lose);

async function pulse() {
  const place = element.querySelector("[data-place]")?.dataset.place;
  if (!place || document.hidden) return;
  const visit = new URLSearchParams(place).get("visit");
  const response = await fetch(`pulse/${visit}`, { cache: "no-store", signal: AbortSignal.timeout(8000) });
  if (![200, RESTARTED, LOGGED_OUT].includes(response.status)) return lose();
  if (!response.ok || "lost" in document.body.dataset) return new Promise(() => location.reload());
  if (!await response.json()) return;
  quiet = 0;
  trigger("submit");
}
(async () => {
  for (;;) {
    const isAwaiting = document.querySelector("[data-awaited]");
    await new Promise((done) => setTimeout(wake = done, isAwaiting ? MOMENT : SECOND));
    if (isAwaiting || document.body.matches("[data-busy], [data-lost]")) quiet = 0;
    if (++quiet < QUIET_AFTER || quiet % 3 === 0) await pulse().catch(lose);
  }
})();
