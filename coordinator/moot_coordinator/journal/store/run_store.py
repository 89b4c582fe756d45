"""The store's parts, one for each job.

The table `events` is the truth. `runs`, `questions` and `summaries` are indexes of it.
"""

from typing import TYPE_CHECKING

from moot_coordinator.journal.store.audit import AuditArchive
from moot_coordinator.journal.store.cache import Cache
from moot_coordinator.journal.store.counters import Counters
from moot_coordinator.journal.store.events import Events
from moot_coordinator.journal.store.leases import Leases
from moot_coordinator.journal.store.lessons import StoredLessons
from moot_coordinator.journal.store.mailboxes import Mailboxes
from moot_coordinator.journal.store.owners import Owners
from moot_coordinator.journal.store.questions import Questions
from moot_coordinator.journal.store.runs import Runs
from moot_coordinator.journal.store.summaries import Summaries
from moot_coordinator.journal.store.threads import Threads
from moot_core.storage.sql import Sql

if TYPE_CHECKING:  # It needs the postgres extra.
    from moot_coordinator.journal.store.postgres.cluster import Cluster


class RunStore:
    """`secret` is random, and the same in every process that opens the store. Only PostgreSQL has a `cluster`."""

    def __init__(
        self,
        sql: Sql,
        secret: str,
        events: Events,
        runs: Runs,
        owners: Owners,
        counters: Counters,
        cluster: "Cluster | None" = None,
    ) -> None:
        self.secret = secret
        self.events = events
        self.runs = runs
        self.owners = owners
        self.counters = counters
        self.summaries = Summaries(sql, runs, events)
        self.threads = Threads(sql)
        self.questions = Questions(sql)
        self.cache = Cache(sql)
        self.leases = Leases(sql)
        self.lessons = StoredLessons(sql)
        self.mailboxes = Mailboxes(sql)
        self.audit = AuditArchive(sql)
        self.cluster = cluster
        self._sql = sql

    @property
    def is_shared(self) -> bool:
        """Whether coordinators on many machines share it."""
        return self.cluster is not None

    async def ping(self) -> None:
        await self._sql.ping()

    async def sync(self) -> None:
        """Returns once all that has been stored would outlast a power loss."""
        await self._sql.sync()
