// Taking over what the page of the last release left waiting, and deleting the rest of what it kept.
// It named a plot by its row alone, so its shots arrive unplaced, with the plot and tag that it showed.

async function takeOverEarlierShots() {
  const [items, known] = [await store.every("item"), await store.get("known")];
  if (!items.length && !known) return;
  const collection = { name: known?.collection };
  const values = { known: undefined, said: undefined, at: undefined };
  for (const { key, made, route, query, photo, picture, result } of items) {
    values[`item ${key}`] = undefined;
    if (result) continue;
    if (route === "discard") Object.assign(values, outbox.newOrder("remove", { key: query.shot }, collection));
    const shot = { key, made, route, collection, photo, picture };
    if (route === "identify") Object.assign(values, outbox.newShot({ ...shot, plant: query.plot }));
    if (route === "shot") {
      const sheet = known?.trials.find((trial) => trial.id === query.sheet);
      const [plot, tag] = sheet?.plots[query.plot] ?? [];
      const claim = { purpose: query.purpose, stage: query.stage, trial: sheet?.name, plot, tag };
      Object.assign(values, outbox.newShot({ ...shot, claim }));
    }
  }
  await store.put(values);
}
