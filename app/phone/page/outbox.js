// This phone's shots, and its orders: to begin a walk, to remove a shot, to finish.
// Each is kept before it is sent, and goes only to the collection that it was made for. A sent shot
// stays while the access lasts, to be sent again if the laptop turns out to lack it.
// Plain HTTP has no service worker, so nothing is sent while the page is closed.

const SENT_KEPT_FOR = 3 * 24 * 3600e3;
const PAUSE = 30e3; // Before something that the laptop refused is tried again.

const outbox = {
  // A shot has a key, a route, a collection, a plant or a claim, and a picture. The laptop adds its
  // outlines, advice and fate. Its photo is kept apart, so that it is not in memory.
  shots: new Map(),
  orders: new Map(),
  refused: new Map(), // By key: until when, and why.
  tabs: globalThis.BroadcastChannel && new BroadcastChannel("outbox"),
  isLoaded: false,

  async load() {
    for (const [kind, records] of [["shot", this.shots], ["order", this.orders]]) {
      const kept = await store.every(kind);
      records.clear();
      for (const record of kept) records.set(record.key, record);
    }
    this.isLoaded = true;
  },

  // Values by "shot <key>", "photo <key>" or "order <key>". An undefined one is deleted.
  async write(values) {
    await store.put(values);
    for (const [name, value] of Object.entries(values)) {
      const [kind, key] = name.split(" ");
      const records = { shot: this.shots, order: this.orders }[kind];
      if (value) records?.set(key, value);
      else records?.delete(key);
    }
    this.tabs?.postMessage("changed");
    draw();
  },

  // The page of the last release knew a collection only by its name.
  isForHere({ collection }) {
    const here = laptop.known?.collection;
    return Boolean(here) && (collection.uid ? collection.uid === here.uid : collection.name === here.name);
  },

  get waiting() {
    return [...this.shots.values()].filter((shot) => !shot.isSent && !shot.unusable);
  },

  // Those that the laptop has no plot for, and those that were taken for another collection.
  get unplaced() {
    const lacksPlot = (shot) => (this.isForHere(shot) ? shot.fate?.state === "unplaced" : !shot.isSent);
    return laptop.known ? [...this.shots.values()].filter((shot) => lacksPlot(shot) && !this.isLeaving(shot)) : [];
  },

  isLeaving(shot) {
    return [...this.orders.values()].some(({ route, query }) => route === "remove" && query.key === shot.key);
  },

  newShot({ photo, ...rest }) {
    const shot = { key: newKey(), made: Date.now(), collection: laptop.known?.collection, ...rest };
    return { [`shot ${shot.key}`]: shot, [`photo ${shot.key}`]: photo };
  },

  newOrder(route, query, collection = laptop.known.collection) {
    const order = { key: newKey(), route, query, collection };
    return { [`order ${order.key}`]: order };
  },

  without: (key) => ({ [`shot ${key}`]: undefined, [`photo ${key}`]: undefined }),

  // A shot that seems to wait may have arrived, so the laptop is always told. One that was sent
  // stays in sight until the laptop agrees.
  removal(shot) {
    const order = this.newOrder("remove", { key: shot.key }, shot.collection);
    return shot.isSent ? order : { ...order, ...this.without(shot.key) };
  },

  async post(values) {
    await this.write(values);
    exchange();
  },

  async move(shot, claim) {
    const photo = await store.get(`photo ${shot.key}`);
    if (!photo) throw new Error("This phone no longer has its photo. Move it on the laptop.");
    const { picture, outlines, chosen } = this.asCorrected(shot);
    await this.post({ ...this.removal(shot), ...this.newShot({ route: "shot", claim, photo, picture, outlines, chosen }) });
  },

  // To be sent again: with the plot and the chosen outlines that the laptop last had for it.
  asCorrected({ fate, ...shot }) {
    return { ...shot, ...(fate && { claim: fate.claim ?? shot.claim, chosen: fate.chosen }), isSent: false, fate: null };
  },

  async update(key, news) {
    if (this.shots.has(key)) await this.write({ [`shot ${key}`]: { ...this.shots.get(key), ...news } });
  },

  async forgetSent(isOver = () => true) {
    const over = [...this.shots.values()].filter((shot) => shot.isSent && isOver(shot));
    if (over.length) await this.write(Object.assign({}, ...over.map((shot) => this.without(shot.key))));
  },

  // Tries the failed writes again. If the storage is full, the photos that were sent make room.
  async catchUp() {
    if (!store.isFailing) return;
    const sent = [...this.shots.values()].filter((shot) => shot.isSent);
    await store.put(Object.fromEntries(sent.map(({ key }) => [`photo ${key}`, undefined])));
  },

  // In the order in which they were made. A walk is finished only after all of its shots.
  nextToSend() {
    const shots = this.waiting.filter((shot) => this.isForHere(shot));
    const orders = [...this.orders.values()].filter((order) => this.isForHere(order));
    const isEarly = ({ route, query }) => route === "finish" && shots.some(({ claim }) => claim?.walk === query.walk);
    const isPaused = ({ key }) => this.refused.get(key)?.until > Date.now();
    const due = [...shots, ...orders].filter((one) => !isPaused(one) && !isEarly(one));
    return due.sort((one, other) => (one.key < other.key ? -1 : 1))[0];
  },

  // Returns whether there was anything to send. Throws if the laptop is out of reach.
  async sendNext() {
    const next = this.nextToSend();
    if (!next) return false;
    try {
      await (this.shots.has(next.key) ? this.sendShot(next) : this.sendOrder(next));
      this.refused.delete(next.key);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status === 403) throw error;
      this.refused.set(next.key, { until: Date.now() + PAUSE, why: error.message });
    }
    return true;
  },

  async sendShot({ key, route, claim, plant, seen, chosen }) {
    const photo = await store.get(`photo ${key}`);
    if (!photo) return this.write(this.without(key)); // Removed in another tab, or it made room.
    try {
      const { notice, ...reply } = await laptop.ask(route, { ...claim, plant, key, seen }, photo);
      if (notice) relay(notice);
      if (chosen && ["placed", "unplaced"].includes(reply.fate.state) && !reply.fate.chosen) {
        Object.assign(reply, await laptop.ask("outline", { key, how: "given" }, JSON.stringify(chosen)));
      }
      if (this.shots.get(key)?.seen !== seen) return; // The traits have changed, so it goes again.
      await this.update(key, { ...reply, isSent: true, heard: Date.now() });
    } catch (error) {
      if (error.status !== 422) throw error;
      await this.update(key, { unusable: true, advice: [error.message] });
    }
  },

  async sendOrder({ key, route, query }) {
    let done = { [`order ${key}`]: undefined };
    try {
      const { notice } = await laptop.ask(route, query);
      if (notice) relay(notice);
      if (route === "remove") done = { ...done, ...this.without(query.key) };
    } catch (error) {
      if (error.status !== 409) throw error;
      relay(error.message);
    }
    await this.write(done);
  },

  get sentKeys() {
    const sent = [...this.shots.values()].filter((shot) => shot.isSent && shot.route === "shot");
    return sent.filter((shot) => this.isForHere(shot)).map((shot) => shot.key);
  },

  // The laptop has the last word on where a shot lies.
  async follow(fates) {
    for (const [key, fate] of Object.entries(fates)) {
      const shot = this.shots.get(key);
      if (!shot) continue;
      if (fate.state === "removed") await this.write(this.without(key));
      else if (fate.state === "missing") await this.update(key, this.asCorrected(shot));
      else if (JSON.stringify(fate) !== JSON.stringify(shot.fate)) await this.update(key, { fate });
    }
    if (laptop.known) await this.forgetSent((shot) => !this.isForHere(shot) || Date.now() - shot.heard > SENT_KEPT_FOR);
  },
};
