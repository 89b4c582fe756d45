"""Listing runs from their summaries.

A run's summary is stored as it parks or ends, and holds until the run is next updated. Where there is none that holds,
as for a run that is working or that an older Moot stored, it is made from the journal.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from moot_coordinator.journal.state import RunState
from moot_coordinator.journal.store.events import Events
from moot_coordinator.journal.store.query import RunQuery
from moot_coordinator.journal.store.runs import Runs
from moot_coordinator.journal.summary import Label, RunSummary, summary_of
from moot_core.errors import StoreError
from moot_core.storage.sql import Parameters, Sql

KEEP_SUMMARY = """INSERT INTO summaries SELECT seq, :label, :body FROM runs WHERE id = :run AND updated = :updated
    ON CONFLICT (seq) DO UPDATE SET label = excluded.label, body = excluded.body"""
_PAGE = 200
_SEARCHED_AT_ONCE = 2000
# The statuses that a label can go with, where that is not just the one of its own name.
_STATUSES: dict[Label, Sequence[str]] = {
    "input_required": ("input_required", "working"),
    "canceling": ("working",),
    "partial": ("completed",),
}

InMemory = Callable[[str], RunSummary | None]
"""Gives the summary of a run that this process is carrying, by its id."""


def summary_row(summary: RunSummary) -> dict[str, object]:
    """The values of KEEP_SUMMARY."""
    return {"run": summary.run_id, "updated": summary.updated, "label": summary.label, "body": summary.dump()}


class Summaries:
    def __init__(self, sql: Sql, runs: Runs, events: Events) -> None:
        self._sql = sql
        self._runs = runs
        self._events = events

    async def find(self, query: RunQuery, label: Label | None, in_memory: InMemory) -> list[RunSummary]:
        """Newest first. The tables only narrow the search for a `label`: each run's own summary decides."""
        if label:
            query = replace(query, statuses=_STATUSES.get(label, [label]), may_be_partial=label == "partial")
        found: list[RunSummary] = []
        while len(found) < query.limit:
            run_ids = await self._candidates(query)
            found += [each for each in await self._read(run_ids, in_memory) if label in (None, each.label)]
            if len(run_ids) < query.limit:
                break
            query = replace(query, older_than=run_ids[-1])
            await asyncio.sleep(0)
        return found[: query.limit]

    async def _candidates(self, query: RunQuery) -> list[str]:
        """With no index to help, a little at a time, since the runs under way need the event loop too."""
        if not (query.words or query.may_be_partial):
            return await self._runs.find(query)
        found: list[str] = []
        passed = 0
        while len(found) < query.limit and await self._runs.count(RunQuery(1, window=(passed, 1))):
            # New runs push old ones into the next window, so it starts after the last that was found.
            after = found[-1] if found else query.older_than
            window = (passed, _SEARCHED_AT_ONCE)
            found += await self._runs.find(
                replace(query, limit=query.limit - len(found), older_than=after, window=window)
            )
            passed += _SEARCHED_AT_ONCE
            await asyncio.sleep(0)
        return found

    async def _read(self, run_ids: Sequence[str], in_memory: InMemory) -> list[RunSummary]:
        summaries: list[RunSummary] = []
        for start in range(0, len(run_ids), _PAGE):
            summaries += await self._read_page(run_ids[start : start + _PAGE], in_memory)
            await asyncio.sleep(0)
        with suppress(StoreError):  # A reader can see a stop that its writer has yet to sync.
            await self._sql.sync()
        return summaries

    async def _read_page(self, run_ids: Sequence[str], in_memory: InMemory) -> list[RunSummary]:
        parameters = Parameters()
        query = f"""SELECT id, status, updated, body FROM runs LEFT JOIN summaries USING (seq)
            WHERE id IN ({parameters.add(*run_ids)}) ORDER BY seq DESC"""
        summaries, to_keep = [], []
        for run_id, status, updated, body in await self._sql.read(query, parameters.values):
            stored = RunSummary.load(body) if body and status != "working" else None
            known = stored if stored and stored.updated == updated else in_memory(run_id)
            if known:
                summaries.append(known)
                continue
            run = await self._from_journal(run_id)
            if run is None:
                continue
            summaries.append(summary_of(run, is_queued=status == "queued"))
            if not (status == "working" or run.has_outbox):
                to_keep.append(summary_row(summaries[-1]))
        if to_keep:
            with suppress(StoreError):  # On a full disk, runs can still be listed.
                await self._sql.batch([(KEEP_SUMMARY, to_keep)])
        return summaries

    async def _from_journal(self, run_id: str) -> RunState | None:
        """None if it has just been pruned."""
        await asyncio.sleep(0)
        events = (await self._events.read_many([run_id], files=False)).get(run_id)
        return RunState(run_id, events) if events else None
