// What the phone keeps, in IndexedDB. Safari closes that in a background tab, so it is reopened.
// A write that still fails stays in memory, where it is read from, and goes with the next one.

const store = {
  opening: null,
  isFailing: false,
  unwritten: new Map(), // By key. An undefined value is a deletion.

  open() {
    this.opening ??= new Promise((done, fail) => {
      const request = indexedDB.open("unic");
      request.onupgradeneeded = () => request.result.createObjectStore("kept");
      request.onsuccess = () => done(request.result);
      request.onerror = () => fail(request.error);
      setTimeout(() => fail(new Error("IndexedDB does not answer.")), 5000);
    });
    return this.opening;
  },

  async transact(mode, work, mayReopen = true) {
    try {
      const change = (await this.open()).transaction("kept", mode, { durability: "strict" });
      const request = work(change.objectStore("kept"));
      await new Promise((done, fail) => {
        change.oncomplete = done;
        change.onabort = () => fail(change.error);
      });
      return request?.result;
    } catch (error) {
      this.opening = null;
      if (!mayReopen) throw error;
      return this.transact(mode, work, false);
    }
  },

  // All of them or none, and it never throws.
  async put(values) {
    for (const [key, value] of Object.entries(values)) this.unwritten.set(key, value);
    const batch = [...this.unwritten];
    try {
      await this.transact("readwrite", (shelf) => {
        for (const [key, value] of batch) {
          if (value === undefined) shelf.delete(key);
          else shelf.put(value, key);
        }
      });
    } catch {
      this.isFailing = true;
      return;
    }
    this.isFailing = false;
    for (const [key, value] of batch) {
      if (this.unwritten.get(key) === value) this.unwritten.delete(key);
    }
  },

  async get(key) {
    if (this.unwritten.has(key)) return this.unwritten.get(key);
    return this.transact("readonly", (shelf) => shelf.get(key));
  },

  // The records that are kept under "<kind> <their key>", in the order of their keys.
  async every(kind) {
    const range = IDBKeyRange.bound(`${kind} `, `${kind} ~`);
    const written = await this.transact("readonly", (shelf) => shelf.getAll(range));
    const records = new Map(written.map((record) => [`${kind} ${record.key}`, record]));
    for (const [key, value] of this.unwritten) {
      if (range.includes(key)) records.set(key, value);
    }
    return [...records.values()].filter(Boolean);
  },
};

// Unique across phones, and in the order in which they were made.
function newKey() {
  newKey.time = Math.max(Date.now(), (newKey.time ?? 0) + 1);
  const random = [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36));
  return `${newKey.time.toString(36)}-${random.join("")}`;
}
