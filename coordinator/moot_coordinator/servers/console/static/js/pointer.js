// A click acts once, and only on what it was aimed at.

const BUTTONS = "main form[method=post] button";
const SETTLE_MS = 700;

function placeOf(button) {
  const { x, y } = button.getBoundingClientRect();
  return `${Math.round(x)} ${Math.round(y)}`;
}

// Makes a change to the page. The form under the pointer is scrolled back there, if the page can scroll so far.
// A button that has moved or appeared all the same takes no click for a moment.
export function steadily(change) {
  const before = new Map([...document.querySelectorAll(BUTTONS)].map((button) => [button, placeOf(button)]));
  const aimedAt = document.querySelector("main form:hover");
  const top = aimedAt?.getBoundingClientRect().top;
  const focused = document.activeElement;
  change();
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (aimedAt?.isConnected) scrollBy(0, aimedAt.getBoundingClientRect().top - top);
  const moved = [...document.querySelectorAll(BUTTONS)].filter((button) => before.get(button) !== placeOf(button));
  for (const button of moved) button.animate({ pointerEvents: ["none", "none"], opacity: [0.3, 1] }, SETTLE_MS);
}

// The second half of a double click may land on another button, or on the next page.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(BUTTONS)) event.preventDefault();
});
