// What every page needs: a form is sent once, and a part that fails to load says so.

const sent = new Set();

window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (sent.has(event.target)) return event.preventDefault();
  sent.add(event.target);
  // The visitor may stop a slow request, and try again.
  setTimeout(() => sent.delete(event.target), 3000);
});
window.addEventListener("pageshow", () => sent.clear());

function alertOf(message) {
  const line = Object.assign(document.createElement("p"), { className: "caution", textContent: message });
  document.getElementById("alert").replaceChildren(line);
}

document.addEventListener("htmx:sendError", () => alertOf("The site does not answer, so this page is not up to date."));
document.addEventListener("htmx:responseError", () => alertOf("That did not work, so this page is not up to date. Reload it."));

// A part that is replaced between a press and its release would swallow the click. The next poll brings it.
let isPressed = false;
document.addEventListener("pointerdown", () => (isPressed = true), true);
for (const end of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  window.addEventListener(end, (event) => (end !== "blur" || event.target === window) && (isPressed = false), true);
}
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (isPressed && detail.requestConfig.elt.getAttribute("hx-trigger")?.startsWith("every")) detail.shouldSwap = false;
});
