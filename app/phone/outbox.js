// What waits to go to the laptop. It is in IndexedDB before it is sent, and until it is answered.
// Plain HTTP has no service worker, so nothing is sent while the page is closed.

const SIDE = 1600, BUDGET = 250e3; // A second at 2 Mbit/s.
const KEPT_FOR = 3 * 24 * 3600e3; // A sent shot's small picture.

const settled = (request) => new Promise((done, fail) => {
  request.onsuccess = () => done(request.result);
  request.onerror = () => fail(request.error);
});

const database = (() => {
  const opening = indexedDB.open("unic");
  opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
  return settled(opening);
})();

async function keep(key, value) {
  const change = (await database).transaction("kept", "readwrite", { durability: "strict" });
  if (value === undefined) change.objectStore("kept").delete(key);
  else change.objectStore("kept").put(value, key);
  await new Promise((done, fail) => {
    change.oncomplete = done;
    change.onabort = () => fail(change.error);
  });
}

const shelf = async () => (await database).transaction("kept").objectStore("kept");
const recall = async (key) => settled((await shelf()).get(key));

// In the order in which they were made.
const newKey = () => `${Date.now().toString(36)}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;

function drawn(image, side) {
  const zoom = Math.min(1, side / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width, image.height].map((one) => Math.max(1, Math.round(one * zoom)));
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}

// Bytes rather than a Blob, which some phones' IndexedDB loses.
async function reduced(file) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) return { photo: await file.arrayBuffer() }; // The laptop reads more formats.
  const canvas = drawn(image, SIDE);
  const encoded = (from, quality) => new Promise((done) => from.toBlob(done, "image/jpeg", quality));
  let jpeg = await encoded(canvas, 0.85);
  if (jpeg.size > BUDGET) jpeg = await encoded(drawn(canvas, Math.max(1024, SIDE * Math.sqrt(BUDGET / jpeg.size))), 0.8);
  image.close();
  return { photo: await jpeg.arrayBuffer(), picture: drawn(canvas, 400).toDataURL("image/jpeg", 0.7) };
}

class Refusal extends Error {}

async function ask(route, query = {}, body = undefined, patience = 120e3) {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`${route}?${new URLSearchParams(query)}`, { method, body, signal: AbortSignal.timeout?.(patience) });
  if (response.ok) return response.json();
  throw Object.assign(new Refusal(await response.text()), { status: response.status });
}

const outbox = {
  items: [], // Each has a key, a route, a query, and once it is answered a result.
  trouble: "",
  sending: false,
  onanswer: async () => {},
  onchange: () => {},

  get waiting() {
    return this.items.filter((item) => !item.result);
  },

  async open() {
    this.items = await settled((await shelf()).getAll(IDBKeyRange.bound("item ", "item ~")));
    const old = this.items.filter((item) => item.result && Date.now() - item.made > KEPT_FOR);
    for (const item of old) await this.drop(item);
    setInterval(() => this.send(), 3000);
    addEventListener("online", () => this.send());
  },

  async add(route, query, { photo = "", picture } = {}) {
    const item = { key: newKey(), made: Date.now(), route, query, photo, picture };
    await keep(`item ${item.key}`, item);
    this.items.push(item);
    this.onchange();
    this.send();
  },

  async drop(item) {
    this.items = this.items.filter((one) => one !== item);
    await keep(`item ${item.key}`, undefined);
  },

  async send() {
    if (this.sending || !this.waiting.length) return;
    this.sending = true;
    const refused = new Set(); // They are tried again later, and hold up no other.
    try {
      for (let item; (item = this.waiting.find((one) => !refused.has(one))); this.onchange()) {
        if (await this.deliver(item)) this.trouble = refused.size ? this.trouble : "";
        else refused.add(item);
      }
    } catch (error) {
      this.trouble = error instanceof Refusal ? error.message : "No connection to the laptop.";
    } finally {
      this.sending = false;
      this.onchange();
    }
  },

  async deliver(item) {
    let result;
    try {
      result = await ask(item.route, { ...item.query, key: item.key }, item.photo);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status === 403) throw error;
      this.trouble = error.message;
      if (error.status !== 422 && item.photo) return false;
      result = { advice: [error.message] };
    }
    await this.onanswer(item, result);
    if (!item.photo || !this.items.includes(item)) await this.drop(item);
    else await keep(`item ${item.key}`, Object.assign(item, { result, photo: "sent" }));
    return true;
  },
};
