"""Deleting what worktrees left on disk along with their runs: large patches, and changes that could not be saved."""

from pathlib import Path

from moot_coordinator.engine.worktrees.checkout import remove_folder
from moot_coordinator.journal.store import RunStore


async def prune_with_folders(store: RunStore, before: float, folder: Path) -> int:
    """A run that this store never had is left alone, since it may be under way in another."""
    known = [each for each in folder.glob("r_*") if await store.events.read(each.name)]
    await store.mailboxes.close_expired()
    count = await store.runs.prune(before)
    for each in known:
        if not await store.events.read(each.name):
            await remove_folder(each)
    return count
