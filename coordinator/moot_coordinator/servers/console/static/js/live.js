// Keeps a page current, by fetching it again and changing only what differs.

import { settleCards } from "./cards.js";
import { morph, parse } from "./morph.js";
import { steadily } from "./pointer.js";
import { noteProgress, showProgress } from "./progress.js";
import { showSignIn } from "./session.js";

const main = document.querySelector("main");
const notice = document.getElementById("notice");
const PAUSE_MS = 150;

let timer, source, fetching, stale;

export function trouble(response, page) {
  if (response.status === 401) return "You are signed out, so this was not sent.";
  return page.getElementById("problem")?.textContent ?? `The server answered ${response.status}. Try again.`;
}

export async function refresh() {
  clearTimeout(timer);
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && !document.hidden && !document.getElementById("sign-in")) {
    stale = false;
    try {
      tell(await update());
    } catch {
      tell("The server does not answer, so this page may be out of date. Trying again…");
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  fetching = false;
  keepCurrent();
}

// Gives the trouble to tell of, if any.
async function update() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  const page = parse(await response.text());
  if (page.getElementById("sign-in")) {
    showSignIn(page);
    return "";
  }
  if (!response.ok) return trouble(response, page);
  await settleCards(page);
  document.title = page.title;
  steadily(() => {
    for (const part of document.querySelectorAll("body > [id]:not(#notice)")) {
      morph(part, page.getElementById(part.id) ?? part);
    }
    showProgress();
  });
  return "";
}

function tell(text) {
  if (notice.textContent !== text) steadily(() => (notice.textContent = text));
}

// A hidden tab holds no stream, because a browser has only six connections to a server.
function keepCurrent() {
  clearTimeout(timer);
  const { every, events } = document.hidden ? {} : main.dataset;
  if (every) timer = setTimeout(refresh, every * 1000);
  if (!events) stopListening();
  else if (!source) {
    source = new EventSource(events);
    source.onmessage = ({ data }) => hear(JSON.parse(data));
    source.onerror = stopListening;
  }
}

function stopListening() {
  source?.close();
  source = null;
}

function hear(event) {
  if (event.type !== "progress" && event.type !== "chunk") return refresh();
  noteProgress(event);
  steadily(showProgress);
}

document.addEventListener("visibilitychange", () => (document.hidden || !main.dataset.every ? keepCurrent() : refresh()));
keepCurrent();
