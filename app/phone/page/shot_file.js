// Waiting shots as a file. The browser keeps them under the laptop's address, so this is their way
// out once that has changed. app/workflows/walking/shot_files.py reads the same file.

const FILE_HEADER = JSON.stringify({ "unic shots": 1 });

// The orders that a file holds, each with what its key is the name of.
const SAVED_ORDERS = { remove: "key", finish: "walk" };

const inBase64 = (bytes) => new Promise((done, fail) => {
  const reader = new FileReader();
  reader.onload = () => done(reader.result.split(",")[1]);
  reader.onerror = () => fail(reader.error);
  reader.readAsDataURL(new Blob([bytes]));
});

async function saveShots() {
  const lineOf = ({ collection, ...rest }) => new Blob([JSON.stringify({ ...rest, collection: collection.uid, collection_name: collection.name }), "\n"]);
  const lines = [`${FILE_HEADER}\n`];
  const shots = outbox.waiting;
  for (const { route, key, collection, plant, seen, claim, chosen } of shots) {
    const photo = await inBase64(await store.get(`photo ${key}`));
    lines.push(lineOf({ route, key, collection, plant, seen, claim, chosen, photo }));
  }
  for (const { route, query, collection } of outbox.orders.values()) { // A Finish follows its shots.
    if (route in SAVED_ORDERS) lines.push(lineOf({ route, key: query[SAVED_ORDERS[route]], collection }));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
  link.download = `unic-shots-${new Date().toISOString().slice(0, 16).replace(/[T:]/g, "-")}.jsonl`;
  link.click();
  tell(`Saving ${counted(shots.length, "shot")} as ${link.download}. Scan the laptop’s new code and send that file, or take it in on the laptop, under Verify.`);
}

async function openShots(file) {
  if ((await file.slice(0, FILE_HEADER.length).text()) !== FILE_HEADER) {
    throw new Error(`“${file.name}” is not a file of shots that a phone has saved.`);
  }
  for (const line of (await file.text()).trim().split("\n").slice(1)) {
    const { collection: uid, collection_name: name, ...saved } = JSON.parse(line);
    const collection = { uid, name };
    if (saved.route in SAVED_ORDERS) {
      await outbox.post(outbox.newOrder(saved.route, { [SAVED_ORDERS[saved.route]]: saved.key }, collection));
    } else if (!outbox.shots.has(saved.key)) {
      const photo = Uint8Array.from(atob(saved.photo), (character) => character.charCodeAt(0)).buffer;
      const image = await decoded(new Blob([photo]));
      await outbox.post(outbox.newShot({ ...saved, collection, photo, picture: image && pictureOf(image) }));
    }
  }
}

$("save").onclick = () => saveShots().catch((error) => tell(`The file was not saved. ${error.message}`));
$("open").onchange = async ({ target }) => {
  const [file] = target.files;
  const explain = (error) => (error instanceof SyntaxError ? `“${file.name}” breaks off. Save it again.` : error.message);
  if (file) await openShots(file).catch((error) => tell(explain(error)));
  target.value = "";
};
