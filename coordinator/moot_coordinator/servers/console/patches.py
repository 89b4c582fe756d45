"""A run's patches as its page shows them, within bounds."""

import shlex
from dataclasses import dataclass, field, replace

from moot_coordinator.journal.patches import StepPatch, patches_of, read_payload
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.console.diffs import FileDiff, Line, diff_lines, file_diffs

# For a whole page, whose patches share them equally.
_MOST_FILES = 200
_MOST_LINES = 3000
_MOST_LINES_A_FILE = 500
_LONGEST_LINE = 500


@dataclass(frozen=True)
class ShownFile:
    diff: FileDiff
    lines: list[Line]
    lines_left_out: int


@dataclass(frozen=True)
class ShownPatch:
    """One that `is_kept_apart` from the journal may hold secrets, so its lines are never shown."""

    patch: StepPatch
    command: str
    is_kept_apart: bool
    files: list[ShownFile] = field(default_factory=list)
    files_left_out: int = 0


def shown_patches(run: RunState) -> list[ShownPatch]:
    patches = patches_of(run)
    return [_shown(run, patch, len(patches)) for patch in patches]


def _shown(run: RunState, patch: StepPatch, among: int) -> ShownPatch:
    assert patch.diff
    command = shlex.join(["moot", "apply", run.run_id, *(["--step", patch.step] if among > 1 else [])])
    payload = patch.diff["patch"]
    if payload["file"]:
        return ShownPatch(patch, command, is_kept_apart=True)
    diffs = file_diffs(read_payload(payload), patch.diff["prefix"])
    files, room = [], _MOST_LINES // among
    for diff in diffs[: _MOST_FILES // among]:
        files.append(_shown_file(diff, min(room, _MOST_LINES_A_FILE)))
        room -= len(files[-1].lines)
    return ShownPatch(patch, command, False, files, len(diffs) - len(files))


def _shown_file(diff: FileDiff, most: int) -> ShownFile:
    if not diff.hunks:
        return ShownFile(diff, [], 0)
    lines = list(diff_lines(diff.hunks.split("\n", most)[:most]))
    if all(line.text.endswith("\r") for line in lines if line.number):  # Else a change of line ends must show.
        lines = [replace(line, text=line.text.removesuffix("\r")) for line in lines]
    return ShownFile(diff, list(map(_shortened, lines)), diff.hunks.count("\n") + 1 - len(lines))


def _shortened(line: Line) -> Line:
    more = len(line.text) - _LONGEST_LINE
    return replace(line, text=f"{line.text[:_LONGEST_LINE]} … [{more:,} more]") if more > 0 else line
