// Shows the algorithms that fit the chosen columns and target, applies what is offered, loads files,
// and keeps the choices while the file is read again.

const form = document.querySelector("form.evaluation");

function followChoices() {
  const second = form.elements.second_column;
  if (second) form.dataset.dimensions = second.value ? 2 : 1;
  const { delta, rhos } = form.elements;
  form.dataset.target = rhos?.value.trim() ? "rho" : Number(delta?.value) ? "delta" : "pure";
}

function showRefilledFields() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  followChoices();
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

function applyPerson({ target }) {
  if (!target.dataset.person) return;
  form.elements.person.value = target.dataset.person;
  form.elements.person.dispatchEvent(new Event("input", { bubbles: true }));
  form.elements.person.focus();
}

// A browser cannot refill a file field after a refusal, so the file's text goes into a text field.
async function fillFromFile({ target }) {
  if (!target.dataset.fills || !target.files.length) return;
  const field = form.elements[target.dataset.fills];
  field.value = await target.files[0].slice(0, 2 ** 20 + 4).text();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

// Reading the file again loads the page anew. What was chosen in the form outlasts that.
const keptKey = () => `form of ${form.action} ${form.querySelector("[name=task]")?.value}`;
const keptFields = () => [...form.elements].filter((field) => field.name && !["hidden", "file"].includes(field.type));
const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);

function keepChoices() {
  const choices = keptFields().map((field) => [nameOf(field), field.type === "checkbox" ? field.checked : field.value]);
  sessionStorage.setItem(keptKey(), JSON.stringify(choices));
}

function restoreChoices() {
  const choices = new Map(JSON.parse(sessionStorage.getItem(keptKey())));
  sessionStorage.removeItem(keptKey());
  for (const field of keptFields().filter((each) => choices.has(nameOf(each)))) {
    const kept = choices.get(nameOf(field));
    if (field.type === "checkbox") field.checked = kept;
    else if (!field.options || [...field.options].some((option) => option.value === kept)) field.value = kept;
  }
}

if (form) {
  restoreChoices();
  document.getElementById("reread")?.addEventListener("submit", keepChoices);
  form.addEventListener("change", fillFromFile);
  followChoices();
  form.addEventListener("input", followChoices);
  // After Back, the browser refills the fields only now, and fires no event on them.
  window.addEventListener("pageshow", () => setTimeout(showRefilledFields));
  form.addEventListener("click", applyBounds);
  form.addEventListener("click", applyPerson);
  form.querySelector('[aria-invalid="true"]')?.focus();
}
