"""A large event's body is stored as pieces, and its row holds a reference to them.

Pieces belong to one user's thread, so nobody's runs depend on what another has stored, or can tell.
"""

from collections.abc import Iterator, Sequence

from pydantic_core import from_json, to_json

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.pieces import Assembly, Span, Split, WantedFiles
from moot_core import File
from moot_core.errors import StoreError
from moot_core.storage.sql import Sql

LARGE = 8192
# No event begins so, and no release that predates pieces takes it for one.
REFERENCE = '{"type":"pieces"'

_PIECES = 'SELECT key, body FROM runs JOIN pieces USING (thread, "user") WHERE id = :run AND key {among}'


class LostPieces(StoreError):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"The store lacks part of what was said in the thread of run {run_id}. Restore a backup.")


def split(event: ev.Event, body: str | ev.Outline) -> Split:
    if isinstance(body, str):
        return Split(body, list(_file_spans(event, body)))
    files = list(_file_spans(event, body.json))
    return Split(body.json, files, lambda json: body.stand_ins.texts(json.encode()))


def reference(event: ev.Event, keys: Sequence[str]) -> str:
    """It also has what queries look for in a body with LIKE."""
    fields: dict[str, object] = {"type": "pieces", "pieces": keys}
    if isinstance(event, ev.Started):
        fields["retry_of"] = event.retry_of
        fields["files"] = [{}] if event.request.files else []
    if isinstance(event, ev.Ended):
        fields["gaps"] = [""] if event.gaps else []
    return to_json(fields).decode()


def _files_of(event: ev.Event) -> Sequence[File]:
    if isinstance(event, ev.Started):
        return event.request.files
    if isinstance(event, ev.Finished | ev.Ended) and event.reply:
        return event.reply.files
    return ()


def _file_spans(event: ev.Event, body: str) -> Iterator[Span]:
    """Where the bytes of its large files are. One that JSON had to escape is not found, and is cut as text is."""
    files = [file for file in _files_of(event) if file.uri.startswith("data:")]
    if not files or body.count(',"uri":"data:') != len(files):  # Data that looks like a file must never be left out.
        return
    position = 0
    for file in files:
        comma = file.uri.find(",", 0, 256)
        if len(file.uri) < LARGE or comma < 0:
            continue
        before = to_json({"name": file.name, "media_type": file.media_type, "uri": ""}).decode()[:-2]
        found = body.find(before, position)
        start = found + len(before)
        if found >= 0 and body.startswith(file.uri, start) and "\\" not in file.uri:
            position = start + len(file.uri)
            yield start + comma + 1, position


class Bodies:
    """Rows of one thread, some of them references, on their way to being whole. `run_id` is any of its runs."""

    def __init__(self, run_id: str, rows: Sequence[str], *, files: WantedFiles = True) -> None:
        self._run_id = run_id
        self._rows = rows
        self._keys = {row: from_json(row)["pieces"] for row in rows if row.startswith(REFERENCE)}
        self._assembly = Assembly((key for keys in self._keys.values() for key in keys), files=files)

    def queries(self, among: str) -> Iterator[tuple[str, dict[str, str]]]:
        """Give each one's rows to `add` before taking the next."""
        while self._assembly.missing:
            yield _PIECES.format(among=among), {"run": self._run_id, "among": to_json(self._assembly.missing).decode()}

    def add(self, pieces: Sequence[tuple[str, str]]) -> None:
        try:
            self._assembly.add(dict(pieces))
        except KeyError:
            raise LostPieces(self._run_id) from None

    def __iter__(self) -> Iterator[str]:
        for row in self._rows:
            yield self._assembly.text(self._keys[row]) if row.startswith(REFERENCE) else row


def has_references(rows: Sequence[str]) -> bool:
    return any(row.startswith(REFERENCE) for row in rows)


async def whole(sql: Sql, run_id: str, rows: Sequence[str], *, files: WantedFiles = True) -> Iterator[str]:
    if not has_references(rows):
        return iter(rows)
    bodies = Bodies(run_id, rows, files=files)
    for query, values in bodies.queries(sql.among):
        bodies.add(await sql.read(query, values))
    return iter(bodies)
