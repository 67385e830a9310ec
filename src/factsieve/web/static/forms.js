"use strict";
// Sends forms without leaving the page, so that progress shows and an error loses nothing that was typed.

const SECONDS_BEFORE_EXPLAINING = 8;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function feedbackIn(form, role, ...children) {
  form.querySelector(".feedback")?.remove();
  const box = element("div", { className: "feedback", role });
  box.append(...children);
  form.append(box);
  box.scrollIntoView({ block: "nearest" });
}

function showProgress(form) {
  const [words, bar, started] = [element("span"), element("progress", { ariaLabel: "Progress" }), Date.now()];
  feedbackIn(form, "status", words, bar);
  const update = ({ step, done, total }) => {
    const slow = !total && Date.now() - started > SECONDS_BEFORE_EXPLAINING * 1000;
    words.textContent = `${step ?? form.dataset.working}${total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : "…"}`
      + (slow ? " Models load on first use, which can take a few minutes." : "");
    if (total && done) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  };
  update({});
  return update;
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (pending + part.value).split("\n");
    pending = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
  if (pending) yield JSON.parse(pending);
}

async function outcomeOf(form, submitter) {
  const fields = new FormData(form);
  const update = form.dataset.working ? showProgress(form) : () => {};
  try {
    const response = await fetch(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), {
      method: "POST",
      headers: { Accept: "application/x-ndjson" },
      body: form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields),
    });
    for await (const line of linesOf(response)) {
      if (line.error || line.location) return line;
      update(line);
    }
  } catch {
    // Reported below, as is an answer that was cut off.
  }
  return { error: "The server did not answer. What you typed is still here, so try again." };
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const outcome = await outcomeOf(form, event.submitter);
  form.ariaBusy = null;
  if (outcome.error) {
    feedbackIn(form, "alert", element("p", { className: "notice failure", textContent: outcome.error }));
    if (outcome.error.includes("under Columns")) form.querySelector(".columns")?.setAttribute("open", "");
    return;
  }
  form.querySelector(".feedback")?.remove();
  sessionStorage.setItem("message", outcome.message);
  location.assign(outcome.location);
});

const message = sessionStorage.getItem("message");
sessionStorage.removeItem("message");
if (message) Object.assign(document.getElementById("message"), { hidden: false, textContent: message });
