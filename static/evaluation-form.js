// Shows the algorithms that fit the chosen columns, and applies offered bounds.

const form = document.querySelector("form.evaluation");

function followColumns() {
  const second = form.elements.second_column;
  if (second) form.dataset.dimensions = second.value ? 2 : 1;
}

function showRefilledFields() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  followColumns();
  form.elements.domain.dispatchEvent(new Event("input", { bubbles: true }));
}

function applyBounds(event) {
  const bounds = event.target.dataset.bounds;
  if (!bounds) return;
  form.elements.bounds.value = bounds;
  form.elements.bounds.dispatchEvent(new Event("input", { bubbles: true }));
  form.elements.bounds.focus();
}

if (form) {
  followColumns();
  form.addEventListener("change", followColumns);
  // After Back, the browser refills the fields only now, and fires no event on them.
  window.addEventListener("pageshow", () => setTimeout(showRefilledFields));
  form.addEventListener("click", applyBounds);
  form.querySelector('[aria-invalid="true"]')?.focus();
}
