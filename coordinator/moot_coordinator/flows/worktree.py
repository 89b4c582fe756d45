"""The `worktree` option: the agents below a step work on a copy of the user's files, and its reply gains a patch."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, PositiveFloat

from moot_coordinator.flows.scope import Outcome, Scope
from moot_coordinator.journal.patches import StepPatch
from moot_core import Content, Failure, Reply
from moot_core.config import Strict

_NAMES_SHOWN = 5


def _check_command(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError("a command is a list, since no shell splits it: [program, argument, ...]")
    return value


class Worktree(Strict):
    """`setup` is run in the new worktree before any agent is called, for at most `setup_timeout` seconds."""

    setup: Annotated[tuple[str, ...], BeforeValidator(_check_command)] = ()
    setup_timeout: PositiveFloat = 900


def _from_switch(value: Any) -> Any:
    if isinstance(value, bool):
        return Worktree() if value else None
    if not isinstance(value, dict | Worktree | None):
        raise ValueError("this should be true, or a mapping such as {setup: [npm, ci]}")
    return value


WorktreeOption = Annotated[
    Worktree | None, BeforeValidator(_from_switch, json_schema_input_type=Worktree | bool | None)
]


@dataclass(frozen=True)
class ReplyWithChanges(Reply):
    """The reply of a step with a worktree. `own_text` is its text without the summary.

    It is never stored as such: a replay makes it again.
    """

    own_text: str = field(kw_only=True)
    patch: StepPatch = field(kw_only=True, repr=False)


def own_text(content: Content) -> str:
    return content.own_text if isinstance(content, ReplyWithChanges) else content.text


def with_changes_of(original: Reply, reply: Reply) -> Reply:
    """What `output` has made of a reply is still about the same changes."""
    if not isinstance(original, ReplyWithChanges):
        return reply
    return ReplyWithChanges(reply.text, reply.data, reply.files, own_text=reply.text, patch=original.patch)


def describe_changes(patch: StepPatch) -> dict[str, Any]:
    """For templates and merging agents."""
    return {
        "step": patch.step,
        "summary": patch.summary,
        "files": [file["name"] for file in patch.files],
        "added": patch.added,
        "removed": patch.removed,
    }


async def run_in_worktree(
    options: Worktree, label: str | None, scope: Scope, run: Callable[[Scope], Awaitable[Outcome]]
) -> Outcome:
    worktrees = scope.run.worktrees
    error = await worktrees.open(scope.path, scope.worktree, options.setup, options.setup_timeout, label)
    if error:
        return Failure("bad_flow", f"Step {scope.path}: {error}", "unstarted")
    outcome = await run(replace(scope, worktree=scope.path, final=False))
    closed, patch = await worktrees.close(scope.path)
    if closed["error"]:
        return Failure("bad_flow", f"Step {scope.path}: {closed['error']}", "unknown")
    if isinstance(outcome, Failure):
        return outcome
    if closed["outside"]:
        scope.frame.gaps.append(_left_out(scope.path, closed["outside"]))
    return _with_patch(outcome, patch)


def _left_out(step: str, names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
    return f"Step {step} changed files outside the workspace, which its patch leaves out: {shown}"


def _with_patch(reply: Reply, patch: StepPatch) -> Reply:
    files = (*reply.files, patch.file) if patch.file else reply.files
    text = f"{reply.text.rstrip()}\n\n{patch.summary}" if reply.text.strip() else patch.summary
    return ReplyWithChanges(
        text,
        reply.data,
        tuple(dict.fromkeys(files)),
        reply.usage,
        artifacts=reply.artifacts,
        gaps=reply.gaps,
        own_text=own_text(reply),
        patch=patch,
    )
