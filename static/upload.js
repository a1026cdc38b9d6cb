// Sends a file with a progress bar. After a refusal the file stays chosen, for another try.

const upload = document.getElementById("upload");
const sending = document.getElementById("sending");
const [bar, words] = sending.children;

function show(share, text) {
  sending.hidden = !text;
  words.textContent = text;
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
  for (const button of upload.querySelectorAll("button")) button.disabled = Boolean(text);
}

function complain(faults) {
  show(1, "");
  for (const [name, message] of faults) {
    const list = Object.assign(document.createElement("ul"), { className: "errorlist", role: "alert" });
    list.append(Object.assign(document.createElement("li"), { textContent: message }));
    const field = upload.elements[name];
    field.after(list);
    field.ariaInvalid = "true";
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }
}

function faultsIn(page) {
  const fieldOf = (list) => list.closest(".field")?.querySelector("[name]").name ?? "file";
  const faults = [...(page?.querySelectorAll(".errorlist") ?? [])].map((list) => [fieldOf(list), list.textContent]);
  const said = page?.querySelector("main [role=alert]")?.textContent;
  return faults.length ? faults : [["file", said ?? "The upload failed. Try again."]];
}

upload.addEventListener("submit", (event) => {
  event.preventDefault();
  for (const list of upload.querySelectorAll(".errorlist")) list.remove();
  for (const field of upload.elements) field.ariaInvalid = null;
  const { files, dataset } = upload.elements.file;
  if (files[0].size > dataset.mostBytes) return complain([["file", dataset.tooLarge]]);

  const request = new XMLHttpRequest();
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => show(loaded / total, `Sending: ${Math.floor((100 * loaded) / total)}%`);
  request.upload.onload = () => show(1, "Reading the file…");
  request.onloadend = () => (request.status === 200 ? location.assign(request.responseURL) : complain(faultsIn(request.response)));
  request.open("POST", upload.action);
  request.send(new FormData(upload, event.submitter));
  show(0, "Sending…");
});
// Back may bring this page as it was left.
window.addEventListener("pageshow", () => show(1, ""));
