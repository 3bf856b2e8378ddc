// Sorts a leaderboard by a heading, and shows one dataset's at a time.
function sortBy(heading) {
  const byName = heading.classList.contains("name");
  const sorted = heading.getAttribute("aria-sort");
  const byLevel = heading.textContent === "Exposure";
  const bestIsLow = byName || byLevel || /^#|↓|^Fit/.test(heading.textContent);
  const sign = (sorted ? sorted === "descending" : bestIsLow) ? 1 : -1;
  const text = (row) => row.cells[heading.cellIndex].firstChild.textContent;
  const number = (row) =>
    byLevel ? live.levels.indexOf(text(row)) : parseFloat(text(row).replaceAll(",", "").replace("−", "-"));
  const compare = (a, b) => {
    if (byName || (isNaN(number(a)) && isNaN(number(b)))) {
      return sign * text(a).localeCompare(text(b), "en", { numeric: true });
    }
    return isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
  };
  const table = heading.closest("table");
  for (const body of table.tBodies) body.append(...[...body.rows].sort(compare));
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of all(".board thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

for (const variant of all(".variant")) {
  const [tabs, panels] = [all(".tabs button", variant), all(".leaderboard", variant)];
  for (const chosen of tabs) {
    chosen.addEventListener("click", () => {
      tabs.forEach((tab, i) => {
        tab.setAttribute("aria-pressed", tab === chosen);
        panels[i].classList.toggle("behind", tab !== chosen);
      });
    });
  }
}
