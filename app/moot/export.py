"""A team's stores as JSON Lines, which either kind of store can take in. This is a stored format."""

import json
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainValidator, TypeAdapter
from pydantic_core import to_json

from moot.long_lines import LongLine, Piece, PieceReader, PieceWriter
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.audit import Entry, entries_of
from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store import store_at
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.lesson_book import stored_bodies
from moot_coordinator.routing.teaching import check_text
from moot_core.config import check_spelling
from moot_core.errors import Refusal
from moot_core.storage.schema import check_format
from moot_protocol.a2a.server.task_store import AgentRecord, export_tasks, import_tasks

_FORMAT = 3


def _load_event(fields: object) -> ev.Event:
    return ev.load(json.dumps(fields))


@dataclass(frozen=True)
class _Header:
    kind: Literal["moot_export"]
    format: int


@dataclass(frozen=True)
class _RunRecord:
    kind: Literal["run"]
    run_id: str
    events: list[Annotated[ev.Event, PlainValidator(_load_event)]]

    def __post_init__(self) -> None:
        if not self.run_id.isidentifier() or not isinstance(self.events[0], ev.Started):
            raise ValueError("it is not a run")
        # One run that cannot be read or audited would stop every listing, `audit` and `prune`.
        RunState(self.run_id, self.events)
        list(entries_of(self.run_id, self.events))


@dataclass(frozen=True)
class _AuditRecord:
    kind: Literal["audit"]
    entry: Entry


@dataclass(frozen=True)
class _LessonRecord:
    kind: Literal["lesson"]
    lesson: Lesson

    def __post_init__(self) -> None:
        check_text(self.lesson.text)


@dataclass(frozen=True)
class _Footer:
    """Its count tells a whole file from one that has lost lines."""

    kind: Literal["end"]
    records: int


_OwnRecord = _RunRecord | _AuditRecord | _LessonRecord | AgentRecord


@dataclass(frozen=True)
class _InnerRecord:
    """A record of a team that is an agent of this one. `team` has the names that lead to it, the outermost first."""

    kind: Literal["inner"]
    team: tuple[Annotated[str, AfterValidator(check_spelling)], ...]
    record: Annotated[_OwnRecord, Field(discriminator="kind")]


_Record = _OwnRecord | _InnerRecord
_Line = _Header | _Record | _Footer | Piece | LongLine
_LINE: TypeAdapter[_Line] = TypeAdapter(Annotated[_Line, Field(discriminator="kind")])
_RECORD: TypeAdapter[_Record] = TypeAdapter(Annotated[_Record, Field(discriminator="kind")])


async def exported(paths: TeamPaths, counts: Counter[str]) -> AsyncIterator[bytes]:
    """The file's lines. `counts` gets the runs, by status."""
    yield to_json(_Header("moot_export", _FORMAT))
    records = 0
    writer = PieceWriter()
    for source in (_record_lines(paths, counts), _inner_lines(paths, ())):
        async for record in source:
            for line in writer.lines_for(record):
                records += 1
                yield line
    yield to_json(_Footer("end", records))


async def _record_lines(paths: TeamPaths, counts: Counter[str]) -> AsyncIterator[bytes]:
    async with store_at(paths.store) as store:
        async for run_id, events in store.events.journals():
            counts[RunState(run_id, events).status] += 1
            bodies = ",".join(map(ev.dump, events)).encode()
            yield b'{"kind":"run","run_id":%b,"events":[%b]}' % (to_json(run_id), bodies)
        async for entry in store.audit.pruned_entries():
            yield to_json(_AuditRecord("audit", entry))
        for change in await store.lessons.changes():
            if change.body:
                yield b'{"kind":"lesson","lesson":%b}' % change.body.encode()
    async for line in export_tasks(paths.agent_stores):
        yield line


async def _inner_lines(paths: TeamPaths, outer: tuple[str, ...]) -> AsyncIterator[bytes]:
    for name, inner in paths.stored_inner_teams().items():
        team = (*outer, name)
        async for line in _record_lines(inner, Counter()):
            yield b'{"kind":"inner","team":%b,"record":%b}' % (to_json(team), line)
        async for line in _inner_lines(inner, team):
            yield line


@dataclass(frozen=True)
class _TeamLines:
    """The numbers of the lines that hold one team's records."""

    agents: set[int] = field(default_factory=set)
    journal: set[int] = field(default_factory=set)


async def import_file(paths: TeamPaths, file: Path) -> tuple[int, int]:
    """How many runs were added, and how many were there already. Nothing is, unless the whole file is sound."""
    with closing(PieceReader()) as pieces:
        teams = _check_file(file, pieces)
        own_lines = teams.pop((), _TeamLines())
        for team in sorted(teams, reverse=True):  # Each before the team that calls it.
            await _import_team(reduce(TeamPaths.of_inner_team, team, paths), file, teams[team], pieces)
        return await _import_team(paths, file, own_lines, pieces)


def _check_file(file: Path, pieces: PieceReader) -> dict[tuple[str, ...], _TeamLines]:
    """It keeps only where each record is, since an export may be larger than memory."""
    teams: defaultdict[tuple[str, ...], _TeamLines] = defaultdict(_TeamLines)
    for number, record in _parse_exports(_numbered_lines(file), pieces):
        team = record.team if isinstance(record, _InnerRecord) else ()
        if isinstance(_own_record(record), AgentRecord):
            teams[team].agents.add(number)
        else:
            teams[team].journal.add(number)
    return teams


async def _import_team(paths: TeamPaths, file: Path, lines: _TeamLines, pieces: PieceReader) -> tuple[int, int]:
    # First, since a coordinator may take a run up as soon as it is there.
    agent_records = (record for record in _records_at(lines.agents, file, pieces) if isinstance(record, AgentRecord))
    await import_tasks(paths.agent_stores, agent_records)
    added = total = 0
    lessons = []
    async with store_at(paths.store) as store:
        for record in _records_at(lines.journal, file, pieces):
            if isinstance(record, _RunRecord):
                total += 1
                added += await store.runs.load(RunState(record.run_id, record.events), record.events)
            elif isinstance(record, _AuditRecord):
                await store.audit.keep_entry(record.entry)
            elif isinstance(record, _LessonRecord):
                lessons.append(record.lesson)
        await store.lessons.add_missing(stored_bodies(lessons))
        await store.sync()
    return added, total - added


def _records_at(numbers: set[int], file: Path, pieces: PieceReader) -> Iterator[_OwnRecord]:
    for number, text in _numbered_lines(file):
        if number not in numbers:
            continue
        line = _parse_line(number, text, pieces)
        if not isinstance(line, _Record):
            raise _bad_line(number)
        yield _own_record(line)


def _own_record(record: _Record) -> _OwnRecord:
    return record.record if isinstance(record, _InnerRecord) else record


def _numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    try:
        with file.open(encoding="utf-8-sig") as lines:
            yield from enumerate(lines, 1)
    except (OSError, UnicodeError) as error:
        raise TeamError(f"Cannot read it as the UTF-8 text that `moot export` writes: {error}.") from error


def _parse_exports(texts: Iterable[tuple[int, str]], pieces: PieceReader) -> Iterator[tuple[int, _Record]]:
    """Of one export, or of several that were joined."""
    lines = ((number, _parse_line(number, text, pieces)) for number, text in texts if text.strip())
    is_empty = True
    for number, header in lines:
        if not isinstance(header, _Header):
            raise _bad_line(number)
        check_format("The file", header.format, _FORMAT)
        yield from _until_footer(lines)
        is_empty = False
    if is_empty:
        raise _cut_short()


def _until_footer(lines: Iterator[tuple[int, _Line]]) -> Iterator[tuple[int, _Record]]:
    for count, (number, line) in enumerate(lines):
        if isinstance(line, _Header):
            raise _bad_line(number)
        if isinstance(line, _Footer):
            if line.records != count:
                raise TeamError(f"Lines before line {number} were lost or added. Export the runs again.")
            return
        if not isinstance(line, Piece | LongLine):
            yield number, line
    raise _cut_short()


def _parse_line(number: int, text: str, pieces: PieceReader) -> _Line:
    try:
        line = _LINE.validate_python(json.loads(text))  # Pydantic's parser refuses a lone surrogate.
        if isinstance(line, Piece):
            pieces.keep(line)
        if isinstance(line, LongLine):
            return _RECORD.validate_python(json.loads(pieces.joined(line)))
        return line
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, Refusal) as error:
        raise _bad_line(number) from error


def _bad_line(number: int) -> TeamError:
    return TeamError(f"Line {number} is not as `moot export` writes it. Export the runs again.")


def _cut_short() -> TeamError:
    return TeamError("The file is cut short: it lacks the last line that `moot export` writes. Export it again.")
