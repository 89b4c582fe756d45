// Forms go by fetch, so that a refusal leaves the text and the files where they are.

import { closeCard } from "./cards.js";
import { refresh, trouble } from "./live.js";
import { parse } from "./morph.js";
import { steadily } from "./pointer.js";

const CONFLICT = 409;
const sending = new WeakSet();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || form.matches("[data-plain]")) return;
  event.preventDefault();
  if (sending.has(form) || form.matches(".closed")) return;
  sending.add(form);
  warn(form, "");
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form, event.submitter) });
    if (!response.ok) await showRefusal(form, response);
    else if (isElsewhere(form, response)) return location.assign(response.url); // The form takes no more clicks.
    else showSuccess(form);
  } catch {
    warn(form, "The server did not answer. Send this again: it will not be done twice.");
  }
  sending.delete(form);
});

function isElsewhere(form, response) {
  return !form.matches(".question") && new URL(response.url).pathname !== location.pathname;
}

function warn(form, text) {
  steadily(() => (form.querySelector("[role=alert]").textContent = text));
}

async function showRefusal(form, response) {
  warn(form, trouble(response, parse(await response.text())));
  if (response.status !== CONFLICT || !form.matches(".question")) return;
  closeCard(form);
  refresh();
}

function showSuccess(form) {
  if (form.matches(".question")) {
    form.classList.add("answered");
    closeCard(form);
  } else {
    form.reset();
    const key = form.elements.namedItem("key");
    if (key) key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
    if (form.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
  }
  refresh();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});
