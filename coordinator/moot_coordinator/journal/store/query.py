"""Which runs a listing wants, and that as SQL."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from moot_core.storage.sql import Parameters
from moot_core.users import OPERATOR, Caller, User

UNFINISHED = "status IN ('queued', 'working', 'input_required')"
# In the table `questions`, this id stands for the approvals of the runs that a run retries. It is never open.
ASKED_EARLIER = "earlier"
_SEARCHED_CHARACTERS = 1000
# Without a summary of the run's end, its last event is looked into. An answer's data can match as well.
_MAY_BE_PARTIAL = """coalesce(
    (SELECT label = 'partial' FROM summaries WHERE seq = runs.seq AND label IN ('completed', 'partial')),
    EXISTS (SELECT 1 FROM events WHERE run = runs.id AND type = 'ended' AND body LIKE {gaps}))"""


@dataclass(frozen=True)
class RunQuery:
    """Newest first or, with `by_update`, most lately changed first and from after the `(updated, id)` in `before`.

    A `user` has their own runs, and those whose approvals name them. `asking` runs have an open question that the
    user may answer. `words` must all be in the run's id, its thread's, or the start of its request. No index helps
    with that, so look through one `window` at a time: how many of the newest runs to pass over, and how many to try.
    """

    limit: int
    user: Caller = OPERATOR
    thread: str | None = None
    statuses: Sequence[str] = ()
    since: float | None = None
    by_update: bool = False
    before: tuple[float, str] | None = None
    older_than: str | None = None
    words: Sequence[str] = ()
    window: tuple[int, int] | None = None
    asking: bool = False
    owner: str | None = None
    ids: Sequence[str] = ()
    may_be_partial: bool = False

    def conditions(self, parameters: Parameters) -> list[str]:
        """A run is wanted if it meets one of them, and none meets two. Joined by OR, they could use no index."""
        filters = self._filters(parameters)
        own = []
        if isinstance(self.user, User):
            own.append(f'"user" = {parameters.add(self.user.name)}')
        if self.asking:
            own.append(self._asks([""], parameters))
        conditions = [_all_of(own + filters)]
        names = sorted(self.user.all_names)
        if names:
            others = [f'"user" != {parameters.add(self.user.name)}', self._asks(names, parameters)]
            conditions.append(_all_of(others + filters))
        return conditions

    def _filters(self, parameters: Parameters) -> list[str]:
        filters = []
        if self.thread is not None:
            filters.append(f"thread = {parameters.add(self.thread)}")
        if self.since is not None:
            filters.append(f"updated >= {parameters.add(self.since)}")
        if self.older_than is not None:
            filters.append(f"seq < (SELECT seq FROM runs WHERE id = {parameters.add(self.older_than)})")
        for word in self.words:
            in_request = f"said LIKE {parameters.add(_anywhere(word.casefold()))} ESCAPE '!'"
            in_thread = f"lower(thread) LIKE lower({parameters.add(_anywhere(word))}) ESCAPE '!'"
            filters.append(f"({in_request} OR {in_thread})")
        if self.owner is not None:
            filters.append(f'"user" = {parameters.add(self.owner)}')
        if self.ids:
            filters.append(f"id IN ({parameters.add(*self.ids)})")
        if self.may_be_partial:
            filters.append(_MAY_BE_PARTIAL.format(gaps=parameters.add('%"gaps":["%')))
        statuses = list(self.statuses)
        if "working" in statuses:
            statuses.append("queued")
        if statuses:
            filters.append(f"status IN ({parameters.add(*statuses)})")
        if self.window:
            offset, size = map(parameters.add, self.window)
            filters.append(f"seq IN (SELECT seq FROM runs ORDER BY seq DESC LIMIT {size} OFFSET {offset})")
        return filters

    def _asks(self, approvers: Sequence[str], parameters: Parameters) -> str:
        condition = f"approver IN ({parameters.add(*approvers)})"
        if self.asking:
            condition = f"open = 1 AND id != '{ASKED_EARLIER}' AND {condition}"
        return f"id IN (SELECT run FROM questions WHERE {condition})"


def searchable(run_id: str, request: str) -> str:
    return f"{request[:_SEARCHED_CHARACTERS]} {run_id}".casefold().replace("\0", " ")


def _anywhere(word: str) -> str:
    return "%" + re.sub(r"[%_!]", r"!\g<0>", word) + "%"


def _all_of(conditions: Sequence[str]) -> str:
    return " AND ".join(conditions) or "true"
