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
