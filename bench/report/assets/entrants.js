// An entrant's charts are drawn when it is first opened, so that a large report opens at once.
function drawCharts(entrant) {
  if (!entrant.matches("[open]:not(.brief):has(.evidence[open])")) return;
  for (const host of all(".chart:empty", entrant)) draw(host, JSON.parse(host.dataset.chart));
}

function openLinked(hash) {
  const target = document.getElementById(hash.slice(1));
  const entrant = target?.closest(".entrant");
  if (!entrant) return;
  entrant.open = entrant.querySelector(".evidence").open = true;
  drawCharts(entrant);
}

// Every entrant's chart of the chosen field, on one scale.
function showSideBySide(card) {
  const [field, figures] = [card.querySelector("select").value, card.querySelector(".multiples")];
  const found = all(".entrant", card.closest(".dataset")).map((entrant) => {
    const source = all("[data-field]", entrant).find((figure) => figure.dataset.field === field);
    return { entrant, source, chart: source && JSON.parse(source.lastElementChild.dataset.chart) };
  });
  const shared = Math.max(...found.map(({ chart }) => (chart ? peak(chart) : 0)));
  figures.replaceChildren();
  for (const { entrant, source, chart } of found) {
    const figure = addHtml(figures, "figure", "", "");
    figure.dataset.entrant = entrant.dataset.entrant;
    const caption = addHtml(figure, "figcaption", "", `${entrant.querySelector("h4").textContent} `);
    if (chart) {
      const facts = [source.querySelector("small")?.textContent, `seed ${entrant.dataset.seed}`];
      addHtml(caption, "small", "", facts.filter(Boolean).join(", "));
      draw(addHtml(figure, "div", "chart", ""), { ...chart, peak: shared });
    } else {
      addHtml(figure, "p", "absent", entrant.dataset.noCharts || "Not among its worst fields.");
    }
  }
}

for (const entrant of all(".entrant")) {
  entrant.addEventListener("toggle", () => drawCharts(entrant), { capture: true });
  drawCharts(entrant);
}
for (const card of all(".side-by-side")) {
  card.addEventListener("change", () => showSideBySide(card));
  showSideBySide(card);
}
document.addEventListener("click", (event) => openLinked(event.target.closest("a")?.hash ?? ""));
openLinked(location.hash);

// On paper, a closed entrant keeps its scores and their reasons, and leaves out only its charts.
addEventListener("beforeprint", () => {
  for (const entrant of all(".entrant:not([open])")) {
    entrant.classList.add("brief");
    entrant.open = true;
  }
});
addEventListener("afterprint", () => {
  for (const entrant of all(".brief")) {
    entrant.open = false;
    entrant.classList.remove("brief");
  }
});
