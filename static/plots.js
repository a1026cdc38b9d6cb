// How every figure is drawn, on the site and in the offline report.

const narrowScreen = matchMedia("(max-width: 40rem)");
const drawnFigures = new WeakMap();

function drawFigure(plot, source) {
  const isNew = !drawnFigures.has(plot);
  drawnFigures.set(plot, source);
  const { data, layout } = JSON.parse(source);
  // On a touch screen, dragging should scroll the page and not zoom the figure.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  if (narrowScreen.matches) shrinkLegend(data, layout);
  Plotly.react(plot, data, layout, { responsive: true, displayModeBar: false });
  if (isNew) plot.on("plotly_beforehover", (event) => hoverVisiblePoint(plot, event));
}

// What does not fit in a quarter of the height scrolls.
function shrinkLegend(data, layout) {
  for (const trace of data) if (trace.meta?.inWideLegendOnly) trace.showlegend = false;
  // Starting over the y axis's labels leaves room for two columns.
  Object.assign(layout.legend, { x: -0.25, font: { size: 11 }, tracegroupgap: 0, maxheight: 0.25 });
}

// Of overlapping points Plotly takes the smallest, even a hidden one.
function hoverVisiblePoint(plot, event) {
  const point = event.type !== "mouseout" && pointUnder(plot, event);
  if (!point) return true;
  Plotly.Fx.hover(plot, [{ curveNumber: point.curveNumber, pointNumber: point.pointNumber }]);
  // Plotly announces only the hovers that it chose itself.
  plot.emit("plotly_hover", { points: [point] });
  return false;
}

// The visible point under a mouse or a finger, as Plotly's events describe one.
function pointUnder(plot, event) {
  if (plot.layout.hovermode !== "closest") return undefined;
  const { clientX, clientY } = event.changedTouches?.[0] ?? event;
  const point = visiblePointAt(plot, new DOMPoint(clientX, clientY));
  if (!point) return undefined;
  const [trace, pointNumber] = [traceOf(point), point.__data__.i];
  return { curveNumber: trace.index, pointNumber, customdata: trace.customdata?.[pointNumber] };
}

// The point that is painted last at a place, or else a hollow one around it.
function visiblePointAt(plot, place) {
  const within = (point) => place.matrixTransform(point.getScreenCTM().inverse());
  const isOnOutline = (point) => point.isPointInStroke(within(point));
  const there = [...plot.querySelectorAll(".scatterlayer .point")].filter(
    (point) => traceOf(point).hoverinfo !== "skip" && (point.isPointInFill(within(point)) || isOnOutline(point)),
  );
  return there.findLast((point) => point.style.fill !== "none" || isOnOutline(point)) ?? there.at(-1);
}

function traceOf(point) {
  return point.closest(".trace").__data__[0].trace;
}

narrowScreen.addEventListener("change", () => {
  for (const plot of document.querySelectorAll(".plot")) {
    if (drawnFigures.has(plot)) drawFigure(plot, drawnFigures.get(plot));
  }
});
