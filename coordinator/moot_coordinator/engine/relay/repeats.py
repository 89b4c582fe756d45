"""A new feed, as after a takeover, starts with what its calls have said so far. A watcher is not told that twice."""

from collections import Counter

from moot_coordinator.journal.backlog import Backlog
from moot_coordinator.journal.run_view import RunEvent


class RepeatFilter:
    """For one call."""

    def __init__(self) -> None:
        self._told = Backlog()
        self._feed: str | None = None
        self._old_lines: Counter[str] = Counter()
        self._old_text = ""

    def new_part(self, feed: str, event: RunEvent) -> RunEvent | None:
        if feed != self._feed:
            self._feed = feed
            self._old_lines, self._old_text = Counter(self._told.lines), self._told.draft
        new = self._new_text(event) if event.type == "chunk" else self._new_line(event)
        if new:
            self._told.add(new)
        return new

    def _new_line(self, line: RunEvent) -> RunEvent | None:
        if self._old_lines[line.text]:
            self._old_lines[line.text] -= 1
            return None
        self._old_lines.clear()
        return line

    def _new_text(self, chunk: RunEvent) -> RunEvent | None:
        old, self._old_text = self._old_text, ""
        if not old:
            return chunk
        if old.startswith(chunk.text):
            self._old_text = old.removeprefix(chunk.text)
            return None
        return chunk.model_copy(update={"text": chunk.text.removeprefix(old)})
