// The first screen: identify a plant, go on with a walk that any phone has begun, or begin one.

const DOING = { verify: "Verifying", collect: "Collecting" };
const titleOf = ({ purpose, stage }) => `${DOING[purpose]} ${stage}`.trim();

// Those on the laptop, and those that this phone has begun and the laptop has yet to hear of.
function walksUnderWay() {
  const orders = [...outbox.orders.values()].filter((order) => outbox.isForHere(order));
  const queries = (route) => orders.filter((order) => order.route === route).map((order) => order.query);
  const ending = queries("finish").map(({ walk }) => laptop.walk(walk)?.walk ?? walk);
  const begun = queries("begin").filter(({ walk }) => !laptop.walk(walk));
  const every = [...begun, ...laptop.known.walks];
  return every.filter((one) => !one.finished && !ending.includes(one.walk) && laptop.sheet(one.sheet));
}

async function enter({ walk, sheet, purpose, stage }) {
  const reached = await store.get(`reached ${walk}`).catch(() => 0);
  go({ screen: "walk", outset: { walk, sheet, purpose, stage }, place: reached ?? 0 });
  exchange();
}

let isBeginning = false; // The buttons stay in sight until the order is stored.

async function begin(sheet, purpose, stage) {
  if (isBeginning) return;
  const other = walksUnderWay().find((one) => one.sheet === sheet.uid && one.purpose === purpose);
  if (other && !confirm(`“${titleOf(other)}” is under way in ${sheet.name}. Begin a separate walk, with a result of its own?`)) return;
  const outset = { walk: newKey(), sheet: sheet.uid, purpose, stage };
  isBeginning = true;
  try {
    await outbox.write(outbox.newOrder("begin", outset));
    await enter(outset);
  } finally {
    isBeginning = false;
  }
}

function walkButton(walk, sheet) {
  const button = Object.assign(document.createElement("button"), { className: "primary", textContent: titleOf(walk) });
  const begun = walk.begun && new Date(walk.begun).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const detail = begun ? `${walk.done} of ${counted(sheet.plots.length, "plot")}, since ${begun}` : "Begun on this phone";
  button.append(Object.assign(document.createElement("small"), { textContent: detail }));
  button.onclick = () => enter(walk);
  return button;
}

// One that is there already is kept, with what is typed in it.
function sheetSection(sheet) {
  const present = [...$("sheets").children].find(({ uid }) => uid === sheet.uid);
  if (present) return present;
  const section = Object.assign(copyOf("sheet"), { uid: sheet.uid });
  section.querySelector("h2").textContent = `${sheet.name}, ${counted(sheet.plots.length, "plot")}`;
  for (const button of section.querySelectorAll("nav button")) {
    button.onclick = () => begin(sheet, button.value, section.querySelector("input").value.trim());
  }
  return section;
}

screens.start = {
  draw() {
    const { collection, has_model: hasModel, sheets = [] } = laptop.known ?? {};
    $("collection").textContent = collection?.name ?? "Unic";
    $("identify").hidden = !hasModel;
    $("no-model").hidden = !collection || hasModel;
    $("no-sheets").hidden = !collection || sheets.length > 0;
    $("opener").hidden = !collection;
    renew($("sheets"), sheets.map(({ uid }) => uid), () => sheets.map(sheetSection));
    sheets.forEach((sheet, number) => {
      const section = $("sheets").children[number];
      const walks = walksUnderWay().filter((walk) => walk.sheet === sheet.uid);
      renew(section.querySelector(".walks"), walks, () => {
        section.querySelector("details").open = !walks.length || section.querySelector("input").value !== "";
        return walks.map((walk) => walkButton(walk, sheet));
      });
      section.querySelector("[value=verify]").hidden = !hasModel;
    });
  },
};
