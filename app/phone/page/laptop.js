// Asking the laptop, and what it has told this phone. All of that is forgotten when the access ends.

class Refusal extends Error {}

const ENDED = "This connection has ended. Scan the code on the laptop again.";

const laptop = {
  known: null, // The last reply to "state", with the sheets, and the plots of each walk.
  hasEnded: false,
  trouble: "",

  async ask(route, query = {}, body = "", patience = 120e3) {
    const method = ["wait", "sheets"].includes(route) ? "GET" : "POST";
    const given = Object.entries({ collection: this.known?.collection.uid, ...query });
    const address = `${route}?${new URLSearchParams(given.filter(([, value]) => value != null))}`;
    const signal = AbortSignal.timeout?.(patience);
    const response = await fetch(address, { method, signal, ...(method === "POST" && { body }) });
    if (response.ok) return response.json();
    if (response.status === 403) await this.end();
    throw Object.assign(new Refusal(await response.text()), { status: response.status });
  },

  explain(error) {
    return error instanceof Refusal ? error.message : "No connection to the laptop.";
  },

  // What was learned under another code is not shown, and the next reply replaces it.
  async recall() {
    const known = await store.get("laptop");
    if (known?.code === location.pathname) this.known = known;
    else if (known && known.ends < Date.now()) await store.put({ laptop: undefined });
  },

  // Returns what has become of the shots that have these keys.
  async look(walk, keys) {
    const reply = await this.ask("state", { walk }, JSON.stringify(keys), 20e3);
    const { fates, plots, seconds_left, ...state } = reply;
    const before = this.known;
    const hasSheets = before?.sheets_mark === state.sheets_mark;
    const { sheets, mark } = hasSheets ? { sheets: before.sheets, mark: before.sheets_mark } : await this.ask("sheets");
    if (this.hasEnded) return {};
    this.known = {
      ...state,
      sheets,
      sheets_mark: mark,
      plots: { ...before?.plots, ...(walk && { [walk]: plots }) },
      code: location.pathname,
      ends: before?.ends ?? Date.now() + 1000 * seconds_left,
    };
    const brief = (known) => JSON.stringify({ ...known, sheets: null });
    if (brief(this.known) !== brief(before)) await store.put({ laptop: this.known });
    return fates;
  },

  async endIfExpired() {
    if (this.known && this.known.ends < Date.now()) await this.end();
  },

  // A tab that was left open under an old code must not clear what a newer one has learned.
  async end() {
    const kept = await store.get("laptop").catch(() => this.known);
    [this.known, this.hasEnded] = [null, true];
    if (kept?.code !== location.pathname) return;
    await store.put({ laptop: undefined });
    await outbox.forgetSent();
  },

  sheet(uid) {
    return this.known?.sheets.find((sheet) => sheet.uid === uid);
  },

  // The laptop may have joined a walk to another, which then answers to both names.
  walk(uid) {
    return this.known?.walks.find((one) => one.walk === uid || one.joined.includes(uid));
  },
};
