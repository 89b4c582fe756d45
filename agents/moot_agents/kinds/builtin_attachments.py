"""Whether a built-in agent reads a job's attachments or the project, and the line of its answer that says which."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from moot_agents.builtin.markup import some
from moot_agents.tools.files import read_masked
from moot_agents.workspace.attached import as_workspace, no_longer_held, path_of
from moot_agents.workspace.credential_files import holds_credentials
from moot_agents.workspace.files import Workspace
from moot_agents.workspace.masking import MASK
from moot_core import AgentError, File, Handler, Job, Question, Reply
from moot_core.decoding import decode
from moot_core.hints import LEFT_OUT, is_handoff

_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_PROJECT = r"(?:the|this|our|my) (?:whole |entire )?(?:project|workspace|repo|repository|code ?base)\b"
_ABOUT_PROJECT = re.compile(rf"(?i)\b{_PROJECT}")
# A table may have a column called `project`.
_ABOUT_PROJECTS_DATA = re.compile(rf"(?i)\b(?:in|from) {_PROJECT}(?![ \t]+\w)|\b{_PROJECT}['\u2019]s \S+\.\w")
_FILE_NAME = re.compile(r"[\w./-]*\w[./][\w/-]*")


async def answer(builtin: str, handler: Handler, job: Job) -> Reply | Question:
    """What the handler makes of a job that has attachments, of its own or from earlier in its thread."""
    hints = job.channel.hints
    earlier, new = job.files[: hints.earlier_files or 0], job.files[hints.earlier_files or 0 :]
    if hints.schema is not None:  # A decision is wanted, and nothing else.
        return await handler(replace(job, files=new))
    chosen = _choose(builtin, job, earlier, new)
    left_out = [file for file in chosen if file.uri == LEFT_OUT]
    chosen = [file for file in chosen if file not in left_out]
    missed = [file for file in left_out if not chosen or _is_named(file, job.text, by_stem=builtin == "analyst")]
    if missed:
        raise no_longer_held(path_of(missed[-1]))
    unread = [file for file in job.files if file not in chosen]
    # A model can still look at an image or a PDF.
    shown = [*chosen, *(file for file in new if file not in chosen)]
    if builtin == "analyst":
        heading = _analysts_heading(chosen, unread)
        if left_out:
            heading += f" Too large to keep with it: {_names(left_out)}."
        return await _headed(handler, replace(job, files=[*left_out, *shown]), heading)
    if not chosen:
        return await _headed(handler, replace(job, files=new), _projects_heading(unread))
    saved = [_unmasked(file, job.workspace) for file in chosen] if builtin == "security" else chosen
    with as_workspace(saved) as folder:
        heading = f"Read the attached {_names(chosen)}, and not the project."
        if unread:
            heading += f" Not read: {_names(unread)}."
        if not new:
            heading += ' To ask about that, say "in the project".'
        return await _headed(handler, replace(job, files=shown, workspace=folder), heading)


def _choose(builtin: str, job: Job, earlier: Sequence[File], new: Sequence[File]) -> list[File]:
    """The request's own files, with the earlier ones that it names. A follow-up that names none has them all."""
    earlier = [file for file in earlier if _can_read(builtin, file)]
    named = [file for file in earlier if _is_named(file, job.text, by_stem=builtin == "analyst")]
    own = [file for file in new if _can_read(builtin, file)]
    if own:
        return [*named, *own]
    about_project = _ABOUT_PROJECTS_DATA if builtin == "analyst" else _ABOUT_PROJECT
    if about_project.search(job.text):
        return []
    if named:
        return named
    if _names_a_path(job):
        return []
    if builtin == "analyst":
        return earlier
    return [file for file in earlier if not file.name.lower().endswith(_TABLES)]


def _can_read(builtin: str, file: File) -> bool:
    if file.base64 is None and file.uri != LEFT_OUT:
        return False
    if builtin == "analyst":
        from moot_agents.builtin.analyst.sources import is_data_file  # The other three need not load the analyst.

        return is_data_file(file)
    if builtin != "security" and holds_credentials(path_of(file)):
        return False
    return file.uri == LEFT_OUT or decode(file.read()) is not None


def _is_named(file: File, request: str, *, by_stem: bool) -> bool:
    path = PurePosixPath(path_of(file))
    name = re.escape(path.name)
    if by_stem:  # As a table's name in SQL.
        name = re.sub(r"\W+", r"[\\W_]+", path.stem)
    return bool(re.search(rf"(?i)(?<![\w-]){name}(?![\w-])", request))


def _names_a_path(job: Job) -> bool:
    names = (name.strip("/") for name in _FILE_NAME.findall(job.text[:2_000]))
    return any(os.path.lexists(job.workspace / name) for name in names if ".." not in name)


def _unmasked(file: File, workspace: Path) -> File:
    """An assistant attaches a project's file with its secrets masked, and a scan of that copy would find none."""
    with suppress(AgentError, OSError):
        folder, content = Workspace(workspace), file.read()
        if MASK.encode() in content and read_masked(folder, file.name).encode() == content:
            return File.of(file.name, folder.resolve(file.name).read_bytes())
    return file


def _analysts_heading(chosen: Sequence[File], unread: Sequence[File]) -> str:
    if not chosen:
        return _projects_heading(unread)
    return f"Using the attached {_names(chosen)}, and not a project's file of the same name."


def _projects_heading(unread: Sequence[File]) -> str:
    return f"Read the project, and not the attached {_names(unread)}."


def _names(files: Sequence[File]) -> str:
    return some([path_of(file) for file in files])


async def _headed(handler: Handler, job: Job, heading: str) -> Reply | Question:
    if is_handoff(job.text, job.data):
        return await handler(job)
    job.channel.chunk(f"{heading}\n\n")
    outcome = await handler(job)
    if isinstance(outcome, Question):
        return outcome
    return replace(outcome, text=f"{heading}\n\n{outcome.text}")
