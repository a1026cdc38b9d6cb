// Shows the algorithms that fit the chosen columns, applies offered bounds, and loads a taxonomy.

const form = document.querySelector("form.evaluation");

function followColumns() {
  const second = form.elements.second_column;
  if (second) form.dataset.dimensions = second.value ? 2 : 1;
}

function showRefilledFields() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  followColumns();
  form.elements.domain?.dispatchEvent(new Event("input", { bubbles: true }));
  form.elements.task?.dispatchEvent(new Event("change", { bubbles: true }));
}

function applyBounds(event) {
  const bounds = event.target.dataset.bounds;
  if (!bounds) return;
  form.elements.bounds.value = bounds;
  form.elements.bounds.dispatchEvent(new Event("input", { bubbles: true }));
  form.elements.bounds.focus();
}

// A browser cannot refill a file field after a refusal, so the file's text goes into a text field.
async function fillFromFile({ target }) {
  if (!target.dataset.fills || !target.files.length) return;
  const field = form.elements[target.dataset.fills];
  field.value = await target.files[0].slice(0, 2 ** 20 + 4).text();
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

if (form) {
  form.addEventListener("change", fillFromFile);
  followColumns();
  form.addEventListener("change", followColumns);
  // After Back, the browser refills the fields only now, and fires no event on them.
  window.addEventListener("pageshow", () => setTimeout(showRefilledFields));
  form.addEventListener("click", applyBounds);
  form.querySelector('[aria-invalid="true"]')?.focus();
}
