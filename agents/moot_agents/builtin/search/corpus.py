"""Keeps a workspace's text in memory, and up to date."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from moot_agents.builtin.search.terms import Text
from moot_agents.workspace.attached import is_attachments
from moot_agents.workspace.files import Entry, Workspace
from moot_agents.workspace.masking import mask

_MAX_CHARACTERS = 200_000_000
_MAX_WORKSPACES = 4
# File times are coarse, up to 2 s on FAT, so a file read that soon after an edit can change again unseen.
_SETTLE_NS = 2_000_000_000


@dataclass(frozen=True)
class Block:
    """The lines from `start` up to `end`, counted from 0: the unit that is ranked.

    `trail` names what they are in, outermost first. With `opens`, they are the beginning of the last of those.
    """

    start: int
    end: int
    trail: tuple[str, ...] = ()
    opens: bool = False


class Document:
    """One file. Whatever needs a pass over its lines waits until a search shortlists it."""

    def __init__(self, path: str, source: str) -> None:
        # A name that is not UTF-8 could not be sent in a reply.
        self.path = path.encode(errors="replace").decode()
        self.source = source
        self.text = Text(source)
        self.path_text = Text(path.rpartition(".")[0] or path)

    @property
    def names(self) -> str:
        """What the file defines or has as headings, in lower case, with a line break on both sides of each."""
        raise NotImplementedError

    @property
    def blocks(self) -> list[Block]:
        """In order, covering every line."""
        raise NotImplementedError

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @cached_property
    def masked_lines(self) -> list[str]:
        """The whole file is masked at once, as a cut could part a secret from what gives it away."""
        return mask(self.source, self.path).split("\n")


D = TypeVar("D", bound=Document)


@dataclass(frozen=True)
class _Known(Generic[D]):
    entry: Entry
    document: D | None
    settled: bool


class Corpus(Generic[D]):
    """The files whose paths are `wanted`, as documents of one `kind`. Threads may share it."""

    def __init__(self, kind: Callable[[str, str], D], wanted: Callable[[str], bool]) -> None:
        self._kind = kind
        self._wanted = wanted
        self._lock = threading.Lock()
        self._workspaces: dict[Path, dict[str, _Known[D]]] = {}

    def read(self, root: Path) -> tuple[list[D], list[str]]:
        """The documents as they are now, and the paths of the wanted files that are binary or too large."""
        workspace = Workspace(root)
        attached = is_attachments(root)
        with self._lock:
            old = self._workspaces.pop(workspace.root, {})
            new: dict[str, _Known[D]] = {}
            documents, skipped, room = [], [], _MAX_CHARACTERS
            for entry in workspace.scan().files:
                if not attached and not self._wanted(entry.path):
                    continue
                document = None
                if entry.size <= room:
                    new[entry.path] = self._refresh(workspace, entry, old.get(entry.path))
                    document = new[entry.path].document
                if document:
                    documents.append(document)
                    room -= entry.size
                else:
                    skipped.append(entry.path.encode(errors="replace").decode())
            if not attached:
                self._workspaces[workspace.root] = new
            if len(self._workspaces) > _MAX_WORKSPACES:
                del self._workspaces[next(iter(self._workspaces))]
        return documents, skipped

    def _refresh(self, workspace: Workspace, entry: Entry, known: _Known[D] | None) -> _Known[D]:
        if known and known.settled and known.entry == entry:
            return known
        settled = time.time_ns() - entry.ctime_ns > _SETTLE_NS
        source = workspace.read_text(entry)
        if known and known.document and known.document.source == source:
            return _Known(entry, known.document, settled)
        if source is None:
            return _Known(entry, None, settled)
        return _Known(entry, self._kind(entry.path, source), settled)
