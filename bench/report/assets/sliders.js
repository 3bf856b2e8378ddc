// Shows every part of the page under the sliders' weights.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = document.getElementById("weights");
// The original HTML of each leaderboard row and caption, which a reset restores.
const originalHtml = new Map(all(".leaderboard tbody tr, .weighting").map((it) => [it, it.innerHTML]));

// Entrants outside the ranking come last, by name.
function reorder(parent, ranking) {
  const names = [...ranking.keys()];
  const place = (child) => names.indexOf(child.dataset.entrant) + 1 || names.length + 1;
  const byName = (a, b) => (a.dataset.entrant < b.dataset.entrant ? -1 : 1);
  parent.append(...[...parent.children].sort((a, b) => place(a) - place(b) || byName(a, b)));
}

function showNumber(element, value) {
  element.textContent = decimals(value);
  const bar = element.parentElement.querySelector(":scope > .meter i");
  if (bar) bar.style.width = `${100 * (value ?? 0)}%`;
}

function showLeader(ranking) {
  const first = [...ranking.values()].filter((row) => row.rank === 1);
  for (const sentence of all("#leader p")) {
    sentence.hidden = sentence.dataset.entrant !== first[0]?.name;
    if (sentence.hidden) continue;
    showNumber(sentence.querySelector(".composite"), first[0].value);
    for (const word of all(".joint", sentence)) word.hidden = first.length < 2;
  }
}

// Once the sliders have moved, the composite's intervals and marks are hidden: only the command has them.
function showLeaderboard(table, ranking, moved) {
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) heading.removeAttribute("aria-sort");
  for (const row of moved ? all("tbody tr", table) : []) {
    const { rank, value, best } = ranking.get(row.dataset.entrant);
    if (value === null) continue;
    const shown = { "#": rank ?? "", Composite: decimals(value), "95%": "–" };
    for (const [title, text] of Object.entries(shown)) {
      const cell = row.cells[headings.findIndex((each) => each.textContent.startsWith(title))];
      if (!cell) continue;
      const [number, marks] = cell.children;
      number.textContent = text;
      number.className = best && title === "Composite" ? "best" : "";
      marks.textContent = "";
    }
  }
  for (const body of table.tBodies) reorder(body, ranking);
}

function showEntrant(entrant, { rank, value }, cells, weights) {
  entrant.querySelector(".rank").textContent = rank ?? "";
  showNumber(entrant.querySelector(".total .composite"), value);
  const own = all("[data-cell]", entrant).map((row) => {
    const cell = cells[row.dataset.cell];
    showNumber(row.querySelector(".composite"), composite(cell, weights));
    for (const td of all("[data-pillar]", row)) showNumber(td, cell.pillars[td.dataset.pillar]);
    return cell;
  });
  for (const pillar of all(".pillars [data-pillar]", entrant)) {
    const values = own.map((cell) => cell.pillars[pillar.dataset.pillar] ?? null);
    showNumber(pillar.children[1], mean(values));
  }
  const failed = own.filter((cell) => cell.failed).length;
  entrant.querySelector(".failures").textContent = failed ? `${failed} of ${own.length} failed` : "";
  const lost = losses(own, weights);
  const size = (cause) => Number((lost?.get(cause) ?? 0).toFixed(9));
  const largestFirst = (a, b) => size(b) - size(a) || (a < b ? -1 : 1);
  const [costliest] = [...(lost?.keys() ?? [])].sort(largestFirst);
  entrant.querySelector(".costliest").textContent =
    size(costliest) >= 0.0005 ? `Loses most to ${costliest}: ${decimals(lost.get(costliest))}` : "";
  const rows = all("[data-cause]", entrant);
  for (const row of rows.sort((a, b) => largestFirst(a.dataset.cause, b.dataset.cause))) {
    showNumber(row.querySelector(".lost"), lost && (lost.get(row.dataset.cause) ?? 0));
    row.parentElement.append(row);
  }
}

function applyWeights(chosen) {
  const weightless = !Object.values(chosen).some(Boolean);
  const weights = weightless ? live.weights : chosen;
  const pairs = Object.entries(weights);
  const moved = pairs.some(([name, weight]) => weight !== live.weights[name]);
  document.body.classList.toggle("moved", moved);
  document.getElementById("weightless").hidden = !weightless;
  for (const [name, weight] of Object.entries(chosen)) {
    form.querySelector(`[for="weight-${name}"]`).value = Number(weight.toFixed(3));
  }
  const words = pairs.map(([name, weight]) => `weighting.pillars.${name}=${weight}`);
  document.getElementById("command").textContent = [live.stem, ...words].join(" ");
  for (const [element, html] of originalHtml) element.innerHTML = html;
  const said = pairs.map(([name, weight]) => `${name} ${Number(weight.toFixed(3))}`).join(", ");
  for (const name of moved ? all(".weighting") : []) name.textContent = `${live.scheme} with ${said}`;

  const variant = live.variantOf[Object.keys(weights).filter((name) => weights[name]).join(" ")];
  const { cells, rankings } = live.variants[variant];
  const orders = rankings.map((entrants) => rankEntrants(entrants, cells, weights));
  showLeader(orders[0]);
  for (const list of all(".answers")) reorder(list, orders[0]);
  all(".variant").forEach((each, number) => (each.hidden = number !== variant));
  for (const panel of all(".variant:not([hidden]) .leaderboard")) {
    showLeaderboard(panel.querySelector("table"), orders[panel.dataset.ranking], moved);
  }
  for (const list of all(".entrants")) {
    const ranking = orders[list.dataset.ranking];
    for (const each of list.children) showEntrant(each, ranking.get(each.dataset.entrant), cells, weights);
    reorder(list, ranking);
  }
  for (const figures of all(".side-by-side .multiples")) {
    reorder(figures, orders[figures.closest(".dataset").querySelector(".entrants").dataset.ranking]);
  }
}

form?.addEventListener("input", () => {
  applyWeights(Object.fromEntries(all("input", form).map((it) => [it.name, it.valueAsNumber])));
});
form?.addEventListener("reset", () => applyWeights(live.weights));
