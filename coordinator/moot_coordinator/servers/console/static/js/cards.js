// A question's card stays where it is when the question closes, and says what became of it.

import { holdsDraft, parse } from "./morph.js";

export function closeCard(card) {
  if (card.contains(document.activeElement)) card.focus({ preventScroll: true });
  card.classList.add("closed");
  for (const button of card.querySelectorAll("button")) button.disabled = true;
  for (const box of card.querySelectorAll("textarea")) box.readOnly = true;
  // A page that was fetched just before must not open it again.
  card.dataset.keep = "";
}

// A card that the fresh page lacks may also be open still, on another page of the inbox.
export async function settleCards(page) {
  const cards = [...document.querySelectorAll(".question:not(.settled)")];
  const missing = cards.filter((card) => !page.getElementById(card.id));
  for (const address of new Set(missing.map((card) => card.dataset.outcomes))) {
    const response = await fetch(address, { signal: AbortSignal.timeout(30_000) });
    const outcomes = parse(await response.text());
    for (const card of missing.filter((each) => each.dataset.outcomes === address)) {
      const outcome = response.status === 404 ? gone() : outcomes.getElementById(`${card.id}-outcome`);
      if (outcome) settle(card, outcome);
    }
  }
}

function gone() {
  return parse("This no longer waits for an answer.").body;
}

function settle(card, outcome) {
  closeCard(card);
  card.classList.add("settled");
  card.querySelector(".outcome").replaceChildren(...outcome.childNodes);
}

// Nobody is pointing at a hidden tab, so the cards that have had their say can go.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) return;
  for (const card of document.querySelectorAll(".question.settled")) {
    if (card.matches(".answered") || !holdsDraft(card)) card.remove();
  }
});
