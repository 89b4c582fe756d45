"""`moot eval FILE --add RUN`: keeps a past run as a case."""

import fcntl
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from moot.evaluation.case_file import parse_cases
from moot.evaluation.case_writing import with_case
from moot.evaluation.cases import Case
from moot.evaluation.past_runs import PastTurn, turns_up_to
from moot.teamfile.errors import TeamError
from moot.teamfile.yaml_file import read_text
from moot_coordinator.flows.plan import PlanStep
from moot_coordinator.journal.store import RunStore
from moot_coordinator.team_client import Recipient
from moot_core import File
from moot_core.decoding import Decoded
from moot_core.files import write_atomically

_LONGEST_FILE_NAME = 60


async def add_case(path: Path, store: RunStore, run_id: str) -> str:
    """Gives lines for the user. Raises TeamError or Refusal, and the file is then as it was."""
    turns = await turns_up_to(store, run_id)
    try:
        with _locked(path.parent):
            return _add(path, turns)
    except OSError as error:
        raise TeamError(
            f"Cannot add the case to {path}: {error.strerror}. Check the path and its permissions."
        ) from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Otherwise two commands at once could each replace the file with only their own case added."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _add(path: Path, turns: Sequence[PastTurn]) -> str:
    old = read_text(path, "the cases file") if path.exists() else Decoded("")
    cases = parse_cases(old.text, path)
    same = next((case for case in cases if _asks_the_same(case, turns)), None)
    if same:
        return f"{path} already has a case that asks this, {same.title!r}. Nothing was added."
    attachments: dict[str, bytes] = {}
    entry = _case_entry(turns, f"{path.stem}-files", attachments)
    for name, content in attachments.items():
        write_atomically(path.parent / name, content)
    case = Case.model_validate(entry, context=path.parent)
    if case.title in {each.title for each in cases}:
        entry = {"name": f"{case.title} ({turns[-1].run_id})", **entry}
        case = Case.model_validate(entry, context=path.parent)
    text = with_case(old.text, path, entry, only_ascii=not old.encoding.startswith("UTF"))
    if not _reads_as(text, path, [*cases, case]):
        raise TeamError(
            f"Cannot add a case to {path} as it is laid out. "
            "Under `cases:`, start each case with `- `, and end the file with a line break."
        )
    write_atomically(path, old.encode(text))
    lines = [f"Added {case.title!r} to {path}.", _describe(turns[-1].expect)]
    if attachments:
        lines.append(f"Its files are in {path.parent / path.stem}-files. Keep them with the cases.")
    return "\n".join([*lines, *(note for turn in turns for note in turn.notes)])


def _asks_the_same(case: Case, turns: Sequence[PastTurn]) -> bool:
    written = [(turn.as_request(), list(turn.answers)) for turn in case.conversation]
    return written == [(turn.request, turn.answers) for turn in turns]


def _reads_as(text: str, path: Path, cases: list[Case]) -> bool:
    try:
        return parse_cases(text, path) == cases
    except TeamError:
        return False


def _describe(expect: dict[str, Any]) -> str:
    expected = f"the status {expect['status']}"
    if "agents" in expect:
        expected = f"calls to {', '.join(expect['agents']) or 'nobody'}, and {expected}"
    return f"It expects {expected}. If the run went wrong, edit `expect` to say what should happen."


def _case_entry(turns: Sequence[PastTurn], folder: str, attachments: dict[str, bytes]) -> dict[str, Any]:
    """Puts the files that the case needs into `attachments`, by their paths from the cases file."""
    entries = []
    for turn in turns:
        request = turn.request
        files = [_file_entry(file, f"{folder}/{turn.run_id}", attachments) for file in request.files]
        keys = {"request": request.text, "to": _recipient(request.to), "files": files}
        entry = {key: value for key, value in keys.items() if value}
        if request.data is not None:
            entry["data"] = request.data
        if request.shared:
            entry["shared"] = dict(request.shared)
        if turn.answers:
            entry["answers"] = turn.answers
        if turn is turns[-1]:
            entry["expect"] = turn.expect
        elif not turn.is_whole:
            entry["expect"] = {"status": turn.expect["status"]}
        entries.append(entry)
    return entries[0] if len(entries) == 1 else {"turns": entries}


def _recipient(to: Recipient) -> Any:
    if isinstance(to, list):
        return [step.agent if step == PlanStep(step.agent) else asdict(step) for step in to]
    return to


def _file_entry(file: File, folder: str, attachments: dict[str, bytes]) -> dict[str, str]:
    if file.base64 is None:
        return asdict(file)
    # The name is the requester's. It may lead out of the folder, or be one that tools act on, such as conftest.py.
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", file.name)[-_LONGEST_FILE_NAME:]
    path = f"{folder}/{len(attachments) + 1}-{name}"
    attachments[path] = file.read()
    return {"path": path, "name": file.name, "media_type": file.media_type}
