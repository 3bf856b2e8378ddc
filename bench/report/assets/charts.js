// One function for each type of chart that report/charts.py describes.
const SIDES = ["real", "synthetic"];
const INKS = { real: [0, 92, 150], synthetic: [196, 118, 0] };
const CURVES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
const END = { anchor: "end" };
const START = { anchor: "start" };
const TITLE = { anchor: "start", class: "strong" };
// Charts that stand side by side are given one `peak`.
const peak = (chart) => chart.peak ?? (Math.max(...chart.real, ...chart.synthetic) || 1);

function bars(host, chart) {
  const texts = shortenLabels(chart.labels, 135);
  const [left, row] = [widest(texts) + 8, 27];
  const svg = canvas(host, 320, row * texts.length);
  texts.forEach((text, i) => {
    label(svg, left - 6, i * row + 12, text, END);
    SIDES.forEach((side, s) => {
      const share = chart[side][i];
      const [y, width] = [i * row + 11.5 * s, ((278 - left) * share) / peak(chart)];
      box(svg, left, y, width, 10.5, { class: side }, `${chart.labels[i]}, ${side}: ${percent(share)}`);
      label(svg, left + width + 3, y + 6, percent(share), { ...START, "font-size": 10 });
    });
  });
  explainShortened(host, chart.labels, texts);
}

function histogram(host, chart) {
  const svg = canvas(host, 320, 150);
  const hasGaps = chart.labels.length > chart.edges.length + 1;
  // The missing values stand apart, with room for their label.
  const [left, right, bottom] = [36, hasGaps ? 262 : 318, 128];
  const pitch = (right - left) / (chart.edges.length + 1);
  const height = (share) => (120 * share) / peak(chart);
  for (const share of roundSteps(0, peak(chart))) {
    line(svg, left, bottom - height(share), 318, bottom - height(share));
    label(svg, left - 4, bottom - height(share), percent(share), END);
  }
  chart.labels.forEach((text, i) => {
    const [start, width] = i > chart.edges.length ? [284, 24] : [left + i * pitch, pitch];
    SIDES.forEach((side, s) => {
      const share = chart[side][i];
      const [x, tip] = [start + (0.08 + 0.42 * s) * width, `${text}, ${side}: ${percent(share)}`];
      box(svg, x, bottom - height(share), 0.42 * width, height(share), { class: side }, tip);
    });
  });
  if (hasGaps) label(svg, 318, bottom + 13, "missing", END);
  drawThoseThatFit(chart.edges, pitch, widest(chart.edges) + 8, (text, i) => {
    const x = left + (i + 1) * pitch;
    if (x + widthOf(text) / 2 > right + 8) return;
    line(svg, x, bottom, x, bottom + 4, { class: "ink" });
    label(svg, x, bottom + 13, text);
  });
}

function grid(host, chart) {
  const { x, y } = chart;
  const [xFull, yFull] = [x.edges ?? x.labels, y.edges ?? y.labels];
  const [xTexts, yTexts] = [x.edges ?? shortenLabels(xFull, 100), y.edges ?? shortenLabels(yFull, 100)];
  const [xName, yName] = shortenLabels([x.name, y.name], 160);
  const [left, top, height] = [22 + widest(yTexts), 18, 150];
  const width = 254 - left;
  const [across, down] = [width / x.labels.length, height / y.labels.length];
  const upright = !x.edges && widest(xTexts) + 4 > across;
  const bottom = top + height + (upright ? widest(xTexts) + 10 : 20);
  const most = Math.max(...chart.real.shares, ...chart.synthetic.shares);
  for (const side of SIDES) {
    const svg = canvas(host, 256, bottom + 16);
    const pooled = chart[side].pooled ? `, ${percent(chart[side].pooled)} pooled` : "";
    label(svg, 254, 8, side + pooled, { ...TITLE, ...END });
    chart[side].shares.forEach((share, cell) => {
      if (!share) return;
      const [i, j] = [cell % x.labels.length, Math.floor(cell / x.labels.length)];
      const fill = tint(INKS[side], 0.08 + 0.92 * Math.sqrt(share / most));
      const tip = `${x.labels[i]} × ${y.labels[j]}: ${percent(share)}`;
      box(svg, left + i * across, top + height - (j + 1) * down, across, down, { fill }, tip);
    });
    box(svg, left, top, width, height, { fill: "none", stroke: "#c5ccd5" });
    drawThoseThatFit(xTexts, across, x.edges ? widest(xTexts) + 8 : across, (text, i) => {
      const place = left + (i + (x.edges ? 1 : 0.5)) * across;
      label(svg, place, top + height + (upright ? 5 : 10), text, upright ? { ...END, turn: -90 } : {});
    });
    drawThoseThatFit(yTexts, down, 13, (text, j) => {
      label(svg, left - 4, top + height - (j + (y.edges ? 1 : 0.5)) * down, text, END);
    });
    label(svg, Math.min(left + width / 2, 254 - widthOf(xName) / 2), bottom + 7, xName);
    label(svg, 7, top + height / 2, yName, { turn: -90 });
  }
  explainShortened(host, [...xFull, ...yFull], [...xTexts, ...yTexts]);
}

function boxes(host, chart) {
  const groups = shortenLabels(chart.labels, 110);
  const [left, row] = [widest(groups) + 12, Math.max(28, Math.min(48, 160 / groups.length))];
  const bottom = row * groups.length + 4;
  const svg = canvas(host, 320, bottom + 34);
  const at = (place) => left + (306 - left) * place;
  const texts = chart.ticks.map(([, text]) => text);
  drawThoseThatFit(texts, (306 - left) / (texts.length + 1), widest(texts) + 6, (text, i) => {
    line(svg, at(chart.ticks[i][0]), 0, at(chart.ticks[i][0]), bottom);
    label(svg, Math.min(at(chart.ticks[i][0]), 320 - widthOf(text) / 2), bottom + 9, text);
  });
  groups.forEach((text, i) => {
    label(svg, left - 8, (i + 0.5) * row, text, END);
    SIDES.forEach((side, s) => {
      const [y, half] = [(i + 0.3 + 0.4 * s) * row, 0.16 * row];
      if (!chart[side][i]) return label(svg, left, y, `too few ${side} rows`, START);
      const [low, first, median, third, high] = chart[side][i].map(at);
      line(svg, low, y, high, y, { class: "ink" });
      box(svg, first - 2, y - half, third - first + 4, 2 * half, { class: side });
      line(svg, median, y - half, median, y + half, { class: "ink", "stroke-width": 1.5 });
    });
  });
  label(svg, at(0.5), bottom + 26, shortenLabels([chart.name], 306 - left)[0]);
  explainShortened(host, chart.labels, groups);
}

function associations(host, { names, real, synthetic }) {
  const gap = (value, i, j) => (value === null ? null : synthetic[i][j] - value);
  const difference = real.map((row, i) => row.map((value, j) => gap(value, i, j)));
  const texts = shortenLabels(names, 100);
  const [left, top] = [widest(texts) + 26, 18];
  const cell = Math.min((318 - left) / names.length, 30);
  const side = cell * names.length;
  const key = top + side + 24;
  const colour = (value) => tint(value < 0 ? [178, 68, 0] : INKS.real, Math.min(Math.abs(value), 1));
  for (const [title, matrix] of Object.entries({ real, synthetic, "synthetic − real": difference })) {
    const svg = canvas(host, 320, key + 14);
    label(svg, left, 8, title, TITLE);
    names.forEach((name, i) => {
      label(svg, left - 22, top + (i + 0.5) * cell, texts[i], END);
      label(svg, left - 4, top + (i + 0.5) * cell, i + 1, END);
      matrix[i].forEach((value, j) => {
        const [x, y] = [left + j * cell, top + i * cell];
        if (value === null) return line(svg, x, y, x + cell, y + cell, { style: "stroke: #9aa4b1" });
        box(svg, x, y, cell, cell, { fill: colour(value / 100) }, `${name} × ${names[j]}: ${value / 100}`);
        if (value < -10) line(svg, x + cell / 2 - 3, y + cell / 2, x + cell / 2 + 3, y + cell / 2, { class: "ink" });
      });
    });
    drawThoseThatFit(names, cell, names.length > 9 ? 16 : 9, (_, i) => label(svg, left + (i + 0.5) * cell, top + side + 9, i + 1));
    box(svg, left, top, side, side, { fill: "none", stroke: "#c5ccd5" });
    const middle = left + Math.max(side / 2, 84);
    for (let i = -10; i <= 10; i++) box(svg, middle + 6 * i - 3, key, 6, 8, { fill: colour(i / 10) });
    label(svg, middle - 75, key + 5, "−1");
    label(svg, middle + 75, key + 5, "+1");
  }
  explainShortened(host, names, texts);
}

function lines(host, { series }) {
  const points = series.flatMap((curve) => curve.points);
  if (!points.length) return;
  const values = points.map(([, value]) => value);
  const last = Math.max(2, ...points.map(([epoch]) => epoch));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least) / 20 || Math.abs(most) / 20 || 1;
  const [low, high] = [least - margin, most + margin];
  const svg = canvas(host, 320, 176 + 16 * series.length);
  const x = (epoch) => 50 + (256 * (epoch - 1)) / (last - 1);
  const y = (value) => 150 - (145 * (value - low)) / (high - low);
  for (const value of roundSteps(low, high)) {
    line(svg, x(1), y(value), x(last), y(value));
    label(svg, 45, y(value), String(value), END);
  }
  for (const epoch of roundSteps(1, last).filter(Number.isInteger)) {
    label(svg, x(epoch), 162, String(epoch));
  }
  const names = shortenLabels(series.map((curve) => curve.name), 240);
  series.forEach((curve, i) => {
    const path = curve.points.map(([epoch, value]) => `${x(epoch)} ${y(value)}`).join("L");
    const pen = { fill: "none", stroke: CURVES[i % 4], "stroke-dasharray": i % 2 ? "5 3" : "none" };
    const d = `M50 ${182 + 16 * i}h18${path && `M${path}h0.5`}`;
    add(svg, "path", { d, "stroke-width": 1.5, "stroke-linecap": "round", ...pen });
    label(svg, 74, 182 + 16 * i, names[i], START);
  });
}

const draw = (host, chart) => ({ bars, histogram, grid, boxes, associations, lines })[chart.type](host, chart);
