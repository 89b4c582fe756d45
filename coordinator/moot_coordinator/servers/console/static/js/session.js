// Takes private content off the screen when the session ends: in this tab, in the others, and in the history.

import { morph } from "./morph.js";

const tabs = new BroadcastChannel(new URL(".", import.meta.url).pathname);

if (location.hash === "#signed-out" && document.getElementById("sign-in")) tabs.postMessage("signed out");

tabs.onmessage = () => {
  if (document.getElementById("sign-in")) return;
  document.title = "Signed out";
  document.body.replaceChildren();
  location.reload();
};

// The Back button may bring a page out of the browser's memory, without asking the server.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", (event) => event.persisted && location.reload());

// For a session that ended in some other way. Only what the person was typing stays.
export function showSignIn(page) {
  const drafts = [...document.querySelectorAll("textarea")].map((box) => box.value).filter(Boolean);
  const unsent = page.getElementById("unsent");
  unsent.hidden = !drafts.length;
  unsent.querySelector(".verbatim").textContent = drafts.join("\n\n");
  document.title = page.title;
  document.querySelector("main").replaceChildren();
  morph(document.body, page.body);
}
