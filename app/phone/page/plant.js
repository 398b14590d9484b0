// Identifying a plant, whose shots add up.

const newPlant = () => go({ screen: "plant", plant: newKey() });
$("identify").onclick = $("next-plant").onclick = newPlant;

const shotsOfPlant = () => [...outbox.shots.values()].filter((shot) => shot.plant === at.plant && outbox.isForHere(shot));

function traitChoice([trait, states]) {
  const [label, select] = [document.createElement("label"), document.createElement("select")];
  const chosen = JSON.parse(at.seen ?? "{}")[trait];
  select.append(new Option("Not seen", ""), ...states.map((state) => new Option(state, state, false, state === chosen)));
  Object.assign(select, { name: trait, onchange: narrow });
  label.append(trait, select);
  return label;
}

// The earlier answer no longer holds. The latest shot goes again, and brings the new one.
async function narrow() {
  const chosen = [...$("seen").querySelectorAll("select")].filter((select) => select.value);
  const seen = JSON.stringify(Object.fromEntries(chosen.map(({ name, value }) => [name, value])));
  go({ ...at, seen });
  const shots = shotsOfPlant().filter((shot) => !shot.unusable);
  const changed = (shot) => ({ ...shot, seen, said: undefined, isSent: shot.isSent && shot !== shots.at(-1) });
  await outbox.post(Object.fromEntries(shots.map((shot) => [`shot ${shot.key}`, changed(shot)])));
}

screens.plant = {
  draw() {
    $("plant-of").textContent = laptop.known.collection.name;
    const traits = Object.entries(laptop.known.traits ?? {});
    renew($("seen"), [at.plant, traits], () => traits.map(traitChoice));
    const shots = shotsOfPlant();
    const [latest] = shots.filter((shot) => shot.said).sort((one, other) => other.heard - one.heard);
    drawAnswer($("plant").querySelector(".answer"), latest?.said, shots);
  },
};

onPhoto(
  $("plant-camera"),
  () => ({ route: "identify", collection: laptop.known.collection, plant: at.plant, seen: at.seen }),
  (shot) => outbox.post(outbox.newShot(shot)),
);
