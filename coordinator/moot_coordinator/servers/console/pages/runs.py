"""The list of runs, with its search."""

from collections.abc import Sequence
from typing import get_args

from starlette.requests import Request

from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.journal.summary import Label, RunSummary
from moot_coordinator.servers.console.pages.page import Page
from moot_coordinator.servers.console.pages.paging import paged_summaries
from moot_core.errors import Refusal

_LONGEST_SEARCH = 200
_LABELS: dict[str, Label] = {label: label for label in get_args(Label)}


async def runs(coordinator: Coordinator, request: Request) -> Page:
    fields = {key: request.query_params.get(key, "").strip() for key in ("q", "status", "thread")}
    filters = {key: value for key, value in fields.items() if value}
    if filters.get("status") not in (None, *_LABELS):
        raise Refusal(f"A run's status is one of {', '.join(_LABELS)}.")
    if len(fields["q"]) > _LONGEST_SEARCH:
        raise Refusal(f"A search may have {_LONGEST_SEARCH} characters. Use fewer words.")
    words = fields["q"].replace("\0", " ").split()
    query = RunQuery(0, request.state.user, filters.get("thread"), words=words)
    page = await paged_summaries(coordinator, request, query, _LABELS.get(fields["status"]))
    threads = _threads_named(words, page["summaries"]) if words else []
    return Page("runs.html", {"filters": filters, "labels": _LABELS, "threads": threads, **page})


def _threads_named(words: Sequence[str], summaries: Sequence[RunSummary]) -> list[RunSummary]:
    """The newest run of each."""
    threads: dict[tuple[str, str], RunSummary] = {}
    for summary in summaries:
        name = summary.thread.casefold()
        if all(word.casefold() in name for word in words):
            threads.setdefault((summary.user, summary.thread), summary)
    return list(threads.values())
