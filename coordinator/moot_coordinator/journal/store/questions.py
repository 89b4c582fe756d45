"""The index of open questions."""

from moot_coordinator.journal.store.query import ASKED_EARLIER
from moot_core.storage.sql import Parameters, Sql
from moot_core.users import User


class Questions:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    async def count_open(self, user: User) -> int:
        """Those that the user may answer. An approval has a row for each name in its `by`."""
        parameters = Parameters()
        approvers = parameters.add("", *sorted(user.all_names))
        query = f"""SELECT count(*) FROM (
            SELECT DISTINCT run, questions.id FROM questions JOIN runs ON runs.id = run
            WHERE approver IN ({approvers}) AND open = 1 AND questions.id != '{ASKED_EARLIER}'
                AND (approver = '') = (runs."user" = {parameters.add(user.name)})) AS waiting"""
        rows = await self._sql.read(query, parameters.values)
        return int(rows[0][0])
