"""A team's stores as JSON Lines, which either kind of store can take in. This is a stored format."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from moot.config.errors import TeamError
from moot.config.site import Site
from moot_coordinator.runs import events as ev
from moot_coordinator.runs.audit import Entry
from moot_coordinator.runs.log import RunLog
from moot_coordinator.runs.store import store_at
from moot_protocol.database import check_format
from moot_protocol.task_store import export_tasks, import_tasks

_FORMAT = 1
_ENTRY = TypeAdapter(Entry)
_OF_AGENTS = ("agent_task", "agent_state")


async def exported(site: Site, counts: Counter[str]) -> AsyncIterator[bytes]:
    """The last line tells a whole file from one that was cut short. `counts` gets the runs, by status."""
    yield to_json({"kind": "moot_export", "format": _FORMAT})
    async with store_at(site.store) as store:
        async for run_id, events in store.journals():
            counts[RunLog(run_id, events).status] += 1
            bodies = ",".join(map(ev.dump, events)).encode()
            yield b'{"kind":"run","run_id":%b,"events":[%b]}' % (to_json(run_id), bodies)
        async for entry in store.pruned_entries():
            yield to_json({"kind": "audit", "entry": entry})
    async for record in export_tasks(site.agent_stores):
        yield to_json(record)
    yield to_json({"kind": "end"})


async def import_file(site: Site, path: Path) -> tuple[int, int]:
    """How many runs were added, and how many were there already. Nothing is, unless the whole file is sound."""
    for _ in _records(path):
        pass
    # First, since a coordinator may take a run up as soon as it is there.
    await import_tasks(site.agent_stores, (record for record in _records(path) if record["kind"] in _OF_AGENTS))
    added: Counter[bool] = Counter()
    async with store_at(site.store) as store:
        for record in _records(path):
            if record["kind"] == "run":
                added[await store.load(record["log"], record["events"])] += 1
            elif record["kind"] == "audit":
                await store.keep_entry(record["entry"])
    return added[True], added[False]


def _records(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            yield from _parsed(lines)
    except (OSError, UnicodeError) as error:
        raise TeamError(f"Cannot read it as the UTF-8 text that `moot export` writes: {error}.") from error


def _parsed(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    kind = None
    for number, line in ((number, line) for number, line in enumerate(lines, 1) if line.strip()):
        try:
            record = from_json(line)
            if kind is None or record["kind"] == "moot_export":
                check_format("The file", record["format"], _FORMAT)
            elif record["kind"] == "run":
                record["events"] = events = [ev.load(to_json(event).decode()) for event in record["events"]]
                record["log"] = RunLog(str(record["run_id"]), events)
                if not isinstance(events[0], ev.Started):
                    raise ValueError
            elif record["kind"] == "audit":
                record["entry"] = _ENTRY.validate_python(record["entry"])
            elif record["kind"] not in (*_OF_AGENTS, "end"):
                raise ValueError
            kind = record["kind"]
        except (ValueError, LookupError, TypeError) as error:
            raise TeamError(f"Line {number} is not as `moot export` writes it. Export the runs again.") from error
        yield record
    if kind != "end":
        raise TeamError("The file is cut short: it lacks the last line that `moot export` writes. Export it again.")
