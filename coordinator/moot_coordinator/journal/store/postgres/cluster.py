"""What only a store in PostgreSQL has, for the cluster's scheduler and its concurrency limit."""

from dataclasses import dataclass

from moot_coordinator.journal.store.postgres.batches import Batches
from moot_coordinator.journal.store.postgres.owners import PostgresOwners
from moot_coordinator.journal.store.postgres.runs import PostgresRuns
from moot_coordinator.journal.store.postgres.tickets import Tickets
from moot_core.storage.postgres import Postgres


@dataclass(frozen=True)
class Cluster:
    database: Postgres
    batches: Batches
    runs: PostgresRuns
    owners: PostgresOwners
    tickets: Tickets
