// The SVG helpers that every chart uses. A unit is about a pixel at any width, so that text keeps its size.
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `11px ${getComputedStyle(document.body).fontFamily}`;
const widthOf = (text) => ruler.measureText(text).width;
const widest = (texts) => Math.max(0, ...texts.map(widthOf));

// Text only ever goes in as textContent, so a label is never read as markup.
function add(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function addHtml(parent, tag, className, textContent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

function canvas(host, width, height) {
  const style = `flex: 1 1 ${0.94 * width}px; max-width: ${1.12 * width}px`;
  return add(host, "svg", { viewBox: `0 0 ${width} ${height}`, style });
}

const line = (svg, x1, y1, x2, y2, more) => add(svg, "line", { x1, y1, x2, y2, ...more });
const percent = (share) => (0 < share && share < 0.0005 ? "<0.1%" : `${Number((100 * share).toFixed(1))}%`);
const tint = (ink, strength) => `rgb(${ink.map((part) => 255 + (part - 255) * strength)})`;

function box(svg, x, y, width, height, more, tip) {
  const rect = add(svg, "rect", { x, y, width, height, ...more });
  if (tip) add(rect, "title", {}, tip);
}

function label(svg, x, y, text, { anchor = "middle", turn = 0, ...more } = {}) {
  const place = { transform: `translate(${x} ${y}) rotate(${turn})`, "text-anchor": anchor };
  add(svg, "text", { ...place, "dominant-baseline": "middle", ...more }, text);
}

// Cuts texts to fit `width` and still differ: each keeps the word at which it parts from the others.
function shortenLabels(texts, width) {
  const cut = (text, tail = "") => {
    let letters = [...text].slice(0, 80);
    if (widthOf(text + tail) <= width) return text + tail;
    while (letters.length && widthOf(`${letters.join("")}…${tail}`) > width) letters.pop();
    return `${letters.join("")}…${tail}`;
  };
  const plain = texts.map((text) => cut(text));
  const short = texts.map((text, i) => {
    const alike = texts.filter((other, j) => other !== text && plain[j] === plain[i]);
    if (!alike.length) return plain[i];
    let shared = 0;
    while (shared < text.length && alike.every((other) => other[shared] === text[shared])) shared++;
    const word = text.slice(0, shared).search(/[\p{L}\p{N}]{0,6}$/u);
    return cut(`…${text.slice(word)}`);
  });
  const repeats = (text, i) => short.some((other, j) => other === text && texts[j] !== texts[i]);
  return short.map((text, i) => (repeats(text, i) ? cut(texts[i], ` (${i + 1})`) : text));
}

// Says under the chart what each shortened text stands for, since paper has no tooltips.
function explainShortened(host, texts, short) {
  const lines = texts.flatMap((text, i) => (text === short[i] ? [] : [`${short[i]} = ${text}`]));
  if (lines.length) addHtml(host, "p", "notes", [...new Set(lines)].join("; "));
}

// Calls `draw` for as many of the texts as fit when each has `pitch` to itself and needs `size`.
function drawThoseThatFit(texts, pitch, size, draw) {
  texts.forEach((text, i) => i % Math.ceil(size / pitch) === 0 && draw(text, i));
}

function roundSteps(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * [1, 2, 5, 10].find((multiple) => (high - low) / (power * multiple) <= 5);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}
