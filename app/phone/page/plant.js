// Identifying a plant, whose shots add up.

const newPlant = () => go({ screen: "plant", plant: newKey() });
$("identify").onclick = $("next-plant").onclick = newPlant;

screens.plant = {
  draw() {
    $("plant-of").textContent = laptop.known.collection.name;
    const shots = [...outbox.shots.values()].filter((shot) => shot.plant === at.plant && outbox.isForHere(shot));
    const [latest] = shots.filter((shot) => shot.said).sort((one, other) => other.heard - one.heard);
    drawAnswer($("plant").querySelector(".answer"), latest?.said, shots);
  },
};

onPhoto(
  $("plant-camera"),
  () => ({ route: "identify", collection: laptop.known.collection, plant: at.plant }),
  (shot) => outbox.post(outbox.newShot(shot)),
);
