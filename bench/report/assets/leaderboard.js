const live = JSON.parse(document.getElementById("live").textContent);
const TINY = 1e-12;

// The same rules as `combine` in leaderboard/composite.py. A null drops out with its weight.
function combine(values, weights) {
  const kept = values.map((v, i) => [v, weights[i]]).filter(([v, w]) => v !== null && w > 0);
  if (!kept.length) return null;
  const total = kept.reduce((sum, [, w]) => sum + w, 0);
  const average = (f) => kept.reduce((sum, [v, w]) => sum + w * f(v), 0) / total;
  if (live.rule === "minimum") return Math.min(...kept.map(([v]) => v));
  return live.rule === "geometric" ? Math.exp(average(Math.log)) : average((v) => v);
}

function mean(values) {
  const known = values.filter((value) => value !== null);
  return known.length ? known.reduce((sum, value) => sum + value) / known.length : null;
}

function composite(datasets, weights) {
  const ofCell = (cell) => {
    const value = combine(cell.pillars, weights);
    return cell.gated && value !== null ? 0 : value;
  };
  return mean(datasets.map((cells) => mean(cells.map(ofCell))));
}

function sortRows(table, compare) {
  for (const body of table.tBodies) body.append(...[...body.rows].sort(compare));
  for (const heading of table.tHead.rows[0].cells) heading.removeAttribute("aria-sort");
}

function sortBy(heading) {
  const byName = heading.classList.contains("name");
  const sorted = heading.getAttribute("aria-sort");
  const byGrade = heading.textContent === "Exposure";
  const bestIsLow = byName || byGrade || /^#|↓|^Fit/.test(heading.textContent);
  const sign = (sorted ? sorted === "descending" : bestIsLow) ? 1 : -1;
  const text = (row) => row.cells[heading.cellIndex].firstChild.textContent;
  const number = (row) =>
    byGrade ? live.grades.indexOf(text(row)) : parseFloat(text(row).replaceAll(",", ""));
  const compare = (a, b) => {
    if (byName || (isNaN(number(a)) && isNaN(number(b)))) {
      return sign * text(a).localeCompare(text(b), "en", { numeric: true });
    }
    return isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
  };
  sortRows(heading.closest("table"), compare);
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// Returns a function that shows the table under some weights, or as written when given none.
function reranker(table, entrants) {
  const rows = [...table.querySelectorAll("tbody tr")];
  const written = rows.map((row) => row.innerHTML);
  const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  const show = (row, title, text, best = false) => {
    const cell = row.cells[titles.findIndex((each) => each.startsWith(title))];
    if (!cell) return;
    const [span, marks] = cell.children;
    span.textContent = text;
    span.className = best ? "best" : "";
    marks.textContent = "";
  };
  return (weights) => {
    rows.forEach((row, i) => (row.innerHTML = written[i]));
    if (!weights) return sortRows(table, (a, b) => rows.indexOf(a) - rows.indexOf(b));
    const values = new Map(rows.map((row, i) => [row, composite(entrants[i], weights)]));
    const ranked = rows.filter((row) => row.closest(".ranked") && values.get(row) !== null);
    for (const [row, value] of values) {
      const rank = 1 + ranked.filter((other) => values.get(other) > value + TINY).length;
      const isRanked = ranked.includes(row);
      show(row, "#", isRanked ? rank : "");
      show(row, "Composite", value?.toFixed(3) ?? "–", isRanked && rank === 1);
      show(row, "95%", "–");
    }
    const name = (row) => row.querySelector("a").textContent;
    sortRows(table, (a, b) => {
      const gap = (values.get(b) ?? -1) - (values.get(a) ?? -1);
      return Math.abs(gap) > TINY ? gap : name(a) < name(b) ? -1 : 1;
    });
  };
}

const panels = [...document.querySelectorAll(".leaderboard")];
const rerankers = panels.map((panel, i) => reranker(panel.querySelector("table"), live.boards[i]));
const form = document.getElementById("weights");

function reweigh(chosen) {
  const changed = Object.keys(chosen).filter((name) => chosen[name] !== live.weights[name]);
  const weights = live.pillars.map((name) => chosen[name] ?? 0);
  for (const rerank of rerankers) rerank(changed.length ? weights : null);
  for (const [name, weight] of Object.entries(chosen)) {
    form.querySelector(`[for="weight-${name}"]`).value = Number(weight.toFixed(3));
  }
  const notice = document.getElementById("reweighted");
  const overrides = changed.map((name) => `weighting.pillars.${name}=${chosen[name]}`).join(" ");
  notice.hidden = !changed.length;
  notice.textContent = weights.some(Boolean)
    ? `Reranked. For intervals, tests and notes at these weights, add ${overrides} to the command.`
    : "Give at least one pillar a weight.";
}

form?.addEventListener("input", () => {
  const sliders = [...form.querySelectorAll("input")];
  reweigh(Object.fromEntries(sliders.map((slider) => [slider.name, slider.valueAsNumber])));
});
form?.addEventListener("reset", () => reweigh(live.weights));

for (const heading of document.querySelectorAll(".board thead th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

const tabs = [...document.querySelectorAll(".tabs button")];
for (const chosen of tabs) {
  chosen.addEventListener("click", () => {
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-pressed", tab === chosen);
      panels[i].hidden = tab !== chosen;
    });
  });
}
