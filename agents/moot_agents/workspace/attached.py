"""A job's attachments as a workspace of their own, so that whatever reads a folder can read them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from moot_agents.processes.attachments import FOLDER_PREFIX, as_files
from moot_core import File


@contextmanager
def as_workspace(files: Sequence[File]) -> Iterator[Path]:
    """A private folder that holds each file under its own name, and goes at the end."""
    with as_files(files) as attachments:
        yield attachments.folder


def is_attachments(workspace: Path) -> bool:
    """Such a folder lasts for one job and is one user's, so nothing read from it may be cached."""
    return workspace.name.startswith(FOLDER_PREFIX)
