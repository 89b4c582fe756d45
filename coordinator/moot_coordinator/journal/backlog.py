"""What an agent has said in a call that is still under way, for a watcher who comes late."""

from collections import deque

from moot_coordinator.journal.run_view import RunEvent

MOST_LINES = 100


class Backlog:
    """The last lines of progress, and all the chunks. It keeps a chunk's text alone, which is far smaller."""

    def __init__(self) -> None:
        # Each line is with the number of chunks that came before it.
        self._lines: deque[tuple[int, RunEvent]] = deque(maxlen=MOST_LINES)
        self._pieces: list[str] = []
        self._chunk: RunEvent | None = None

    @property
    def lines(self) -> list[str]:
        return [line.text for _, line in self._lines]

    @property
    def draft(self) -> str:
        return "".join(self._pieces)

    def add(self, event: RunEvent) -> None:
        if event.type == "chunk":
            self._chunk = event
            self._pieces.append(event.text)
        else:
            self._lines.append((len(self._pieces), event))

    def events(self) -> list[RunEvent]:
        """In order, with the chunks between two lines joined."""
        events: list[RunEvent] = []
        start = 0
        for end, line in self._lines:
            events += [*self._joined(start, end), line]
            start = end
        return events + self._joined(start, len(self._pieces))

    def _joined(self, start: int, end: int) -> list[RunEvent]:
        if self._chunk is None or start == end:
            return []
        return [self._chunk.model_copy(update={"text": "".join(self._pieces[start:end])})]
