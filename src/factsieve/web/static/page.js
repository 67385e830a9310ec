"use strict";
// Conveniences: local times, dropped and pasted files, keys, and progress that updates itself.

const MILLISECONDS_BETWEEN_UPDATES = 1000;
const each = (selector, action) => document.querySelectorAll(selector).forEach(action);

function showLocalTimes() {
  each("time[datetime]", (time) => {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  });
}

async function followProgress() {
  while (document.querySelector("#live[data-unfinished]")) {
    await new Promise((resume) => setTimeout(resume, MILLISECONDS_BETWEEN_UPDATES));
    const html = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
    const live = document.getElementById("live");
    // Replacing what has the keyboard's focus would lose the reader's place.
    if (fresh && !(live.contains(document.activeElement) && "unfinished" in fresh.dataset)) live.replaceWith(fresh);
    showLocalTimes();
  }
}

each("form[data-takes-drops]", (form) => {
  const take = (event, files) => {
    form.classList.remove("dragging");
    if (!files.length) return;
    event.preventDefault();
    const first = new DataTransfer();
    first.items.add(files[0]);
    form.elements.file.files = first.files;
    form.closest("details")?.setAttribute("open", "");
  };
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer.files));
  // An office program copies a picture of the text beside the text itself.
  document.addEventListener("paste", (event) => take(event, event.clipboardData.getData("text") ? [] : event.clipboardData.files));
});

each("[data-fills]", (choices) => {
  choices.hidden = false;
  choices.addEventListener("change", ({ target }) => (target.form.elements[choices.dataset.fills].value = target.value));
});

each("[data-print]", (button) => Object.assign(button, { hidden: false, onclick: () => print() }));
each("[data-copy-link]", (button) => {
  button.hidden = !navigator.clipboard;
  button.onclick = () => navigator.clipboard.writeText(location.href).then(() => (button.textContent = "Copied"));
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

showLocalTimes();
followProgress();
