// What each agent at work has last said.

const CHARACTERS = 600;
const progress = new Map();

export function noteProgress({ type, node, text }) {
  const before = progress.get(node);
  const said = type === "chunk" && before?.type === "chunk" ? before.said + text : text;
  progress.set(node, { type, said: said.slice(-CHARACTERS) });
}

export function showProgress() {
  for (const [node, { said }] of progress) {
    const line = document.getElementById(`${node}-progress`);
    if (line && line.textContent !== said) line.textContent = said;
  }
}
