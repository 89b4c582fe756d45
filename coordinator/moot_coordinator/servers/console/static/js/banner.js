// Keeps the banner for unapplied edits current on a page that does not update the rest of itself.

import { morph, parse } from "./morph.js";
import { steadily } from "./pointer.js";

const BANNER_MS = 3000;

async function refreshBanner() {
  const banner = document.getElementById("unapplied");
  if (!banner || document.hidden || document.querySelector("main").dataset.every) return;
  try {
    const response = await fetch(banner.dataset.source, { signal: AbortSignal.timeout(BANNER_MS) });
    const fresh = parse(await response.text()).getElementById("unapplied");
    if (response.ok && fresh) steadily(() => morph(banner, fresh));
  } catch {
    // It stays as it was until the server answers.
  }
}

setInterval(refreshBanner, BANNER_MS);
