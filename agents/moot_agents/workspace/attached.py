"""A job's attachments as a workspace of their own, so that whatever reads a folder can read them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from moot_agents.processes.attachments import safe_name
from moot_core import AgentError, File

_PREFIX = "moot-attached-"


@contextmanager
def as_workspace(files: Sequence[File]) -> Iterator[Path]:
    """A private folder that holds each file under its own name, and goes at the end."""
    with TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:
        for file in files:
            _write(file, Path(folder, path_of(file)))
        yield Path(folder)


def is_attachments(workspace: Path) -> bool:
    """Such a folder lasts for one job and is one user's, so nothing read from it may be cached."""
    return workspace.name.startswith(_PREFIX)


def path_of(file: File) -> str:
    """Its name, with the folders in it, less whatever would lead out of a folder."""
    parts = [safe_name(part) for part in re.split(r"[/\\]", file.name) if part.strip(".")]
    return "/".join(parts) or safe_name("")


def no_longer_held(name: str) -> AgentError:
    """For an earlier attachment that came by name alone."""
    return AgentError(
        f"The attached {name!r} no longer fits in limits.request_bytes with the rest of this thread. "
        'Attach it again, or say "in the project" to use the project\'s files.'
    )


def _write(file: File, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as saved:
            saved.write(file.read())
    except (FileExistsError, NotADirectoryError) as error:
        raise AgentError(f"Two attachments have the name {path.name!r}. Rename one of them.") from error
    except OSError as error:
        raise AgentError(f"Cannot read the attached {path.name!r}: {error.strerror}. Attach it again.") from error
