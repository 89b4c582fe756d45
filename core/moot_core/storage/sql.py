"""One way to use SQLite and PostgreSQL, so that a store writes each statement once.

Statements name their values, as in `:task`. `:agent` is always given: it tells apart the stores that share a database.
"""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from moot_core.storage.location import Location, postgres_extra
from moot_core.storage.schema import Schema
from moot_core.storage.sqlite import Sqlite

_LONGEST_KEY = 200


class Sql(Protocol):
    among: str
    """What follows a column to say that it is in the JSON list `:among`."""

    async def open(self, patience: float = 0) -> None:
        """Waits `patience` seconds for a server that is out of reach."""

    async def close(self) -> None: ...

    async def ping(self) -> None:
        """Returns once the database is known to answer. Like a read, it gives up in a long outage."""

    async def read(self, query: str, values: Mapping[str, Any], *, insist: bool = False) -> list[Any]:
        """One that `insist`s outlasts any outage."""

    async def execute(self, statement: str, values: Mapping[str, Any]) -> None:
        """One statement, which must be safe to run twice. Like a read, it gives up in a long outage."""

    async def write(self, first: str, values: Mapping[str, Any], *followers: str) -> bool:
        """Whether `first` changed a row. If it did, the followers take effect with it, each selecting `FROM first`.

        It outlasts any outage. After a lost reply it is run again, so False may mean that it had been done already.
        With an `as_owner` among the values it is done only while that owner lives, and `first` must end in a WHERE.
        """

    async def batch(self, steps: Sequence[tuple[str, Sequence[Mapping[str, Any]]]]) -> None:
        """One transaction, which must be safe to run twice. Each statement is run for each of its sets of values."""

    async def sync(self) -> None:
        """Returns once all that has been written or read would outlast a power loss."""

    async def enlist(self) -> str:
        """This process's name as an owner. It changes if the process is ever taken for dead."""

    async def is_alive(self, owner: str | None) -> bool: ...

    def changed_elsewhere(self) -> bool:
        """False only if no other process has written since this was last asked."""

    def shrink(self) -> None:
        """Gives back the space of deleted rows, where that does not happen by itself."""


class Parameters:
    """The values of a statement that is put together from parts."""

    def __init__(self) -> None:
        self.values: dict[str, object] = {}

    def add(self, *values: object) -> str:
        """Gives what stands for the values in the statement, with commas between."""
        names = [f"p{number}" for number in range(len(self.values), len(self.values) + len(values))]
        self.values.update(zip(names, values, strict=True))
        return ", ".join(f":{name}" for name in names)


def sql_at(location: Location, schema: Schema) -> Sql:
    if isinstance(location, Path):
        return Sqlite(location, schema)
    with postgres_extra():
        from moot_core.storage.postgres import Postgres
    return Postgres(location, schema)


def key_of(name: str) -> str:
    """A caller's id as PostgreSQL can index it: short, and without NUL. A key is its own key."""
    if len(name) <= _LONGEST_KEY and "\0" not in name:
        return name
    return hashlib.sha256(name.encode()).hexdigest()
