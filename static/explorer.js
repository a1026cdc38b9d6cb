// Turns each change of a control, and each click on a point or a link, into the view's address.

const explorer = document.getElementById("explorer");
// Changes that were sent but not yet answered, so that quick ones add up.
let pending = null;
let listsAreOpen = false;

function show(address) {
  pending = address;
  listsAreOpen = document.getElementById("lists").open;
  // The page's alert reports a failure.
  htmx.ajax("GET", `${explorer.dataset.url}?${address}`, { source: explorer, target: explorer }).catch(() => {});
}

function change(values) {
  const address = new URLSearchParams(pending ?? document.getElementById("controls").dataset.address);
  for (const [name, value] of Object.entries(values)) address.set(name, value);
  show(address);
}

function stopOf(slider) {
  const [value, title] = JSON.parse(slider.dataset.stops)[slider.value];
  return { value, title };
}

function labelSlider(slider) {
  slider.previousElementSibling.value = slider.ariaValueText = stopOf(slider).title;
}

function valueOf(control) {
  if (control.type === "range") return stopOf(control).value;
  return new FormData(control.form).getAll(control.name).filter(Boolean).join(",");
}

explorer.addEventListener("change", ({ target }) => {
  // Another task has other datasets, algorithms and metrics.
  if (target.name === "task") location.search = `task=${target.value}`;
  else change({ [target.name]: valueOf(target) });
});
explorer.addEventListener("input", ({ target }) => target.type === "range" && labelSlider(target));
explorer.addEventListener("submit", (event) => event.target.id === "controls" && event.preventDefault());
explorer.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-view]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(new URLSearchParams(link.search));
});
explorer.addEventListener("explore", (event) => change(event.detail));
// After a change that was refused or lost, the controls go back to what the figures show.
explorer.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.elt !== explorer || detail.xhr.getResponseHeader("HX-Push-Url")) return;
  const controls = document.getElementById("controls");
  const variants = controls.querySelector("#variants");
  const typed = variants?.value;
  pending = null;
  controls.reset();
  if (variants) variants.value = typed;
  for (const slider of controls.querySelectorAll("[type=range]")) labelSlider(slider);
});
explorer.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== explorer) return;
  pending = null;
  document.getElementById("lists").open = listsAreOpen;
});
