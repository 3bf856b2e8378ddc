// The arithmetic of composites, ranks and losses. A test holds it to what the command prints.
const live = JSON.parse(document.getElementById("live").textContent);
const TINY = 1e-12;
const sum = (values) => values.reduce((total, value) => total + value, 0);

function mean(values) {
  const known = values.filter((value) => value !== null);
  return known.length ? sum(known) / known.length : null;
}

// As Python prints it. Only odd sixteenths lie exactly halfway, and those round to even.
function decimals(value) {
  if (value === null || value === undefined) return "–";
  return ((value * 16) % 2 === 1 ? Math.round(value * 500) / 500 : value).toFixed(3);
}

const weighedPillars = (cell, weights) => Object.entries(cell.pillars).filter(([name]) => weights[name]);

// As `combine` in weighting/composite.py.
function composite(cell, weights) {
  if (!cell.rated) return null;
  if (cell.zeroedBy) return 0;
  const kept = weighedPillars(cell, weights);
  const total = sum(kept.map(([name]) => weights[name]));
  const average = (f) => sum(kept.map(([name, value]) => weights[name] * f(value))) / total;
  if (live.rule === "minimum") return Math.min(...kept.map(([, value]) => value));
  return live.rule === "geometric" ? Math.exp(average(Math.log)) : average((value) => value);
}

// As `loss_shares` in report/sections/losses.py: each pillar's share of what the composite lacks.
function lossShares(cell, weights) {
  const kept = weighedPillars(cell, weights);
  const lowest = Math.min(...kept.map(([, value]) => value));
  const part = {
    minimum: (value) => Number(value <= lowest + TINY),
    geometric: (value, weight) => -weight * Math.log(Math.max(value, TINY)),
    arithmetic: (value, weight) => weight * (1 - value),
  }[live.rule];
  const parts = kept.map(([name, value]) => [name, part(value, weights[name])]);
  const total = sum(parts.map(([, size]) => size));
  return parts.filter(([, size]) => size > 0).map(([name, size]) => [name, size / total]);
}

// Cause → points lost, as a mean over the cells; null if none of them has a composite.
function losses(cells, weights) {
  const [rated, lost] = [cells.filter((cell) => cell.rated), new Map()];
  const add = (cause, points) => lost.set(cause, (lost.get(cause) ?? 0) + points / rated.length);
  for (const cell of rated) {
    if (cell.zeroedBy) add(cell.zeroedBy, 1);
    for (const [pillar, share] of cell.zeroedBy ? [] : lossShares(cell, weights)) {
      for (const [metric, part] of Object.entries(cell.metricShares[pillar])) {
        add(metric, (1 - composite(cell, weights)) * share * part);
      }
    }
  }
  return rated.length ? lost : null;
}

// As `Ranking` in leaderboard/ranking.py: name → entrant, best first. They come sorted by name.
function rankEntrants(entrants, cells, weights) {
  const overall = (datasets) =>
    mean(datasets.map((places) => mean(places.map((place) => composite(cells[place], weights)))));
  const rows = entrants.map((entrant) => ({ ...entrant, value: overall(entrant.shown) }));
  const rivals = rows.filter((row) => row.competes);
  for (const row of rivals) row.rank = 1 + rivals.filter((r) => r.value > row.value + TINY).length;
  const contested = rivals.some((row) => row.rank > 1);
  for (const row of rivals) row.best = contested && row.rank === 1;
  const place = (row) => row.rank ?? rows.length + 2 - (row.value ?? -1);
  rows.sort((a, b) => a.reference - b.reference || place(a) - place(b));
  return new Map(rows.map((row) => [row.name, row]));
}
