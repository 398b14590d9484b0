// A table that is too wide for the window shows each row as a block, with its cells labelled.
function fitTables() {
  for (const table of element.querySelectorAll(".scroll > table:not(.map)")) {
    table.classList.remove("stacked");
    if (table.offsetWidth <= table.parentElement.clientWidth + 1) continue;
    table.classList.add("stacked");
    const titles = [...table.tHead.rows[0].cells].map((cell) => (cell.querySelector("button") ? "" : cell.textContent));
    for (const cell of table.querySelectorAll("tbody td")) cell.dataset.label = titles[cell.cellIndex] ?? "";
  }
}

let width;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== width) requestAnimationFrame(fitTables);
  width = contentRect.width;
}).observe(element);
element.addEventListener("toggle", fitTables, true);
watch("value", fitTables);
