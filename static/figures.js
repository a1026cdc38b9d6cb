// Draws each <script id="figure-NAME"> into the element NAME, and follows a click on a point.

function drawNewFigures() {
  for (const script of document.querySelectorAll('script[id^="figure-"]')) {
    const plot = document.getElementById(script.id.replace("figure-", ""));
    const earlier = drawnFigures.get(plot);
    if (earlier === script.textContent) continue;
    drawFigure(plot, script.textContent);
    if (!earlier) listenTo(plot);
  }
  openFirstRelease();
}

// A panel may ask to show the first finished trial without a click.
function openFirstRelease() {
  const waiting = document.querySelector("[data-awaits-release]");
  const query = document.querySelector("[data-first-release]")?.dataset.firstRelease;
  if (!waiting || !query) return;
  delete waiting.dataset.awaitsRelease;
  openRelease(`${query}&unasked`, waiting);
}

function listenTo(plot) {
  const linkOf = (event) => event.points[0].customdata;
  const explore = (detail) => plot.dispatchEvent(new CustomEvent("explore", { detail, bubbles: true }));
  const follow = "explores" in plot.dataset ? explore : (link) => openRelease(link, plot);
  plot.on("plotly_click", ({ event, points }) => {
    // Plotly names the point of its last hover, which lags behind a quick tap.
    const link = (pointUnder(plot, event) ?? points[0]).customdata;
    if (link) follow(link);
  });
  if ("explores" in plot.dataset) {
    // The legend highlights an algorithm in every figure, in place of hiding it in one.
    plot.on("plotly_legendclick", ({ data, curveNumber }) => {
      explore({ pick: data[curveNumber].meta ?? "" });
      return false;
    });
  }
  plot.on("plotly_hover", (event) => plot.classList.toggle("on-link", Boolean(linkOf(event))));
  plot.on("plotly_unhover", () => plot.classList.remove("on-link"));
}

async function openRelease(query, origin) {
  const panel = document.getElementById("release");
  await htmx.ajax("GET", `${panel.dataset.url}?${query}`, { source: panel, target: panel });
  if ("scrolls" in origin.dataset) {
    panel.focus({ preventScroll: true });
    panel.scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-release]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openRelease(link.search.slice(1), link);
});
document.addEventListener("htmx:afterSettle", drawNewFigures);
// htmx strips the classes that Plotly gave a kept element while it settles.
htmx.config.attributesToSettle = [];
htmx.config.defaultSettleDelay = 0;
drawNewFigures();
