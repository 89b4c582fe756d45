// Makes the page like a fresh copy of it, and leaves alone what a person has typed, chosen, opened or focused.
//
// An element with `data-keep` is never changed. The children of one with `data-stable` never leave or change places.

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export function holdsDraft(node) {
  const controls = node.querySelectorAll?.("textarea, input[type=file]") ?? [];
  return [...controls].some((control) => control.value);
}

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("[data-keep], textarea")) return;
  morphAttributes(old, fresh);
  if (old.matches("select")) morphOptions(old, fresh);
  else if (old.matches("[data-stable]")) morphStable(old, fresh);
  else morphChildren(old, fresh);
}

function morphAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// A choice that is no longer offered stays chosen, so that the server refuses it and nothing goes to another.
function morphOptions(select, fresh) {
  if (select === document.activeElement) return;
  const { value } = select;
  const isOffered = [...fresh.options].some((option) => option.value === value);
  if (select.options.length && !isOffered) fresh.append(new Option(`${value} (no longer available)`, value));
  if (select.isEqualNode(fresh)) return;
  select.replaceChildren(...fresh.childNodes);
  select.value = value;
}

function morphStable(old, fresh) {
  const kept = new Map([...old.children].map((child) => [child.id, child]));
  for (const child of [...fresh.children]) {
    if (kept.has(child.id)) morph(kept.get(child.id), child);
    else old.append(child);
  }
}

function keyOf(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const label = node.getAttribute("id") ?? node.getAttribute("name") ?? node.classList[0];
  return `${node.nodeName} ${label}`;
}

// Children of one key pair up in order. One that stays is not moved, as that would take its focus and its scroll.
function morphChildren(old, fresh) {
  const spare = new Map();
  for (const node of old.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const pairs = [...fresh.childNodes].map((node) => [spare.get(keyOf(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) {
    if (!holdsDraft(node)) node.remove();
  }
  let previous = null;
  for (const [kept, node] of pairs) {
    const placed = kept ?? node;
    const follows = kept && (!previous || previous.compareDocumentPosition(kept) & Node.DOCUMENT_POSITION_FOLLOWING);
    // Text has no focus to lose, so it is always put in its exact place.
    const settled = placed.nodeType === Node.ELEMENT_NODE ? follows : kept?.previousSibling === previous;
    if (!settled) old.insertBefore(placed, previous ? previous.nextSibling : old.firstChild);
    if (kept) morph(kept, node);
    previous = placed;
  }
}
