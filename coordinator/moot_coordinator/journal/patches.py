"""What a run's journal holds of its worktrees. This is a stored format.

A `tree` is git's id for a set of files, so equal ids mean equal files.
"""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from moot_coordinator.journal.decisions import WORKTREE_OPENED, Decision
from moot_coordinator.journal.state import RunState
from moot_core import File
from moot_core.errors import Refusal

_PATCH_NAME = "changes.patch"
_PATCH_TYPE = "text/x-diff"
_FILES_LISTED = 20


class Payload(TypedDict):
    """Bytes in the journal or, if they are over `limits.file_bytes` or hold secrets, on the coordinator's disk."""

    base64: str | None
    file: str | None


class Snapshot(TypedDict):
    """The user's files at one time. `head` is the commit that they were on, if there was one."""

    head: str | None
    tree: str


class Opened(TypedDict):
    """`start` differs from the snapshot in a worktree that is inside another.

    `epoch` counts what had happened outside worktrees that might have changed the user's files.
    """

    snapshot: Snapshot
    start: str
    epoch: int
    setup: list[str]
    setup_timeout: float
    label: str | None


class Saved(TypedDict):
    """A worktree's files at a time. If a retry `is_restoring` them, that is when the earlier run had them."""

    tree: str
    at: float
    is_restoring: bool


class Closed(TypedDict):
    """`outside` names the changed files that no patch holds, since they are not in the workspace."""

    tree: str
    outside: list[str]
    error: str | None


class FileChange(TypedDict):
    """`lines` are how many were added and removed, or None for a binary file."""

    name: str
    lines: tuple[int, int] | None


class Diff(TypedDict):
    """Paths in the patch start at the top of the repository. `prefix` leads from there to the workspace."""

    files: list[FileChange]
    prefix: str
    patch: Payload


# At a worktree step's path. `MADE` is why its folder could not be made, or empty. `LATEST` is decided again and again.
OPENED = Decision[Opened](WORKTREE_OPENED)
MADE = Decision[str]("worktree made")
LATEST = Decision[Saved]("worktree files")
# When its folder was last found to be missing.
LOST = Decision[float]("worktree lost")
CLOSED = Decision[Closed]("worktree closed")
# At the path of a call in a worktree. `TREE_BEFORE` is None for an agent that does not see the files.
TREE_BEFORE = Decision[str | None]("files before")
SAVED_AFTER = Decision[Saved]("files after")


def uncommitted(snapshot: Snapshot) -> Decision[Payload]:
    """At the run's root: a git pack of what the snapshot has and its commit has not."""
    return Decision(f"uncommitted {snapshot['head']} {snapshot['tree']}")


def diff_between(old: str, new: str) -> Decision[Diff]:
    """At the run's root, so that calls which leave the same files store them once."""
    return Decision(f"diff {old} {new}")


def read_payload(payload: Payload) -> bytes:
    if payload["file"]:
        return Path(payload["file"]).read_bytes()
    return base64.b64decode(payload["base64"] or "")


@dataclass(frozen=True)
class StepPatch:
    """How a step's worktree differs from the user's files. `label` is the step's `as`, or the agent that it calls."""

    step: str
    label: str | None
    diff: Diff | None

    @property
    def files(self) -> list[FileChange]:
        return self.diff["files"] if self.diff else []

    @property
    def file(self) -> File | None:
        """A link, if it may not travel."""
        if self.diff is None:
            return None
        payload = self.diff["patch"]
        if payload["file"]:
            return File(_PATCH_NAME, _PATCH_TYPE, Path(payload["file"]).as_uri())
        return File.of_base64(_PATCH_NAME, payload["base64"] or "", _PATCH_TYPE)

    @property
    def added(self) -> int:
        return sum(file["lines"][0] for file in self.files if file["lines"])

    @property
    def removed(self) -> int:
        return sum(file["lines"][1] for file in self.files if file["lines"])

    @property
    def totals(self) -> str:
        count = "1 file" if len(self.files) == 1 else f"{len(self.files):,} files"
        return f"{count}, +{self.added} -{self.removed}"

    @property
    def summary(self) -> str:
        if not self.files:
            return f"Step {self.step} changed no files."
        lines = [f"{_PATCH_NAME} of step {self.step}: {self.totals}", *map(_line, self.files[:_FILES_LISTED])]
        if len(self.files) > _FILES_LISTED:
            lines.append(f"- and {len(self.files) - _FILES_LISTED:,} more")
        if self.diff and self.diff["patch"]["file"]:
            lines.append("It is over limits.file_bytes or changes a file of secrets, so it is attached as a link.")
        return "\n".join(lines)


def _line(file: FileChange) -> str:
    name = file["name"] if file["name"].isprintable() else repr(file["name"])
    if file["lines"] is None:
        return f"- {name} (binary)"
    added, removed = file["lines"]
    return f"- {name} (+{added} -{removed})"


def patch_of(run: RunState, step: str) -> StepPatch:
    """As it now stands, whether the step has succeeded, failed or is still at work."""
    opened = run.decided(step, OPENED)
    assert opened
    latest = run.decided(step, CLOSED) or run.decided(step, LATEST)
    tree = latest["tree"] if latest else opened["start"]
    return StepPatch(step, opened["label"], run.decided("", diff_between(opened["snapshot"]["tree"], tree)))


def patches_of(run: RunState) -> list[StepPatch]:
    """Of the steps that changed something."""
    patches = (patch_of(run, step) for step in sorted(run.worktrees))
    return [patch for patch in patches if patch.diff]


@dataclass(frozen=True)
class PatchToApply:
    """`workspace` is the run's, on the coordinator's machine."""

    base64: str
    prefix: str
    workspace: str


def patch_to_apply(run: RunState, step: str) -> PatchToApply:
    diff = patch_of(run, step).diff if step in run.worktrees else None
    if diff is None:
        raise Refusal(f"Run {run.run_id} has no patch at that step. `moot show` lists those it has.", "not_found")
    try:
        content = read_payload(diff["patch"])
    except OSError as error:
        message = f"The patch is kept outside the journal, and {error.filename} cannot be read: {error.strerror}."
        raise Refusal(f"{message} Apply it on the machine that ran the step.", "not_found") from error
    return PatchToApply(base64.b64encode(content).decode(), diff["prefix"], run.started.workspace)
