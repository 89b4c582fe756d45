"""Who may use an agent or flow, who may see a run, change it, or answer its questions, and who may teach."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from moot_coordinator.access.config import Auth
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import STEP_FAILED
from moot_coordinator.journal.run_view import Run, view
from moot_coordinator.journal.state import RunState
from moot_core.errors import Refusal
from moot_core.users import OPERATOR, Caller, Operator, User

_WITHHELD = "(Only whoever made the request can read a step's input.)"
_WHY_WITHHELD = "(Only whoever made the request can read why this step failed.)"


def hidden_among(users: Mapping[str, Sequence[str]], caller: Caller) -> frozenset[str]:
    """The agents and flows whose `users` leave the caller out."""
    if not users or isinstance(caller, Operator):
        return frozenset()
    names = caller.all_names
    return frozenset(part for part, allowed in users.items() if names.isdisjoint(allowed))


def requester_of(run: RunState, auth: Auth | None) -> Caller:
    """With the groups that the team file now gives them, and those of the last token that they showed for the run."""
    started = run.started
    if started.by_operator:
        return OPERATOR
    if not (auth and started.user):
        return User(started.user)
    return auth.user(started.user, run.groups if auth.oidc else ())


def owns(caller: Caller, requester: str) -> bool:
    return isinstance(caller, Operator) or caller.name == requester


def visible_run(caller: Caller, run_id: str, events: Sequence[ev.Event]) -> RunState:
    """The run that the events make. Another user's reads as not found, unless one of its approvals names the caller."""
    run = redacted_run(caller, run_id, events)
    if events and (owns(caller, run.started.owner) or caller.all_names & run.approvers):
        return run
    raise Refusal(f"No run has the id {run_id[:80]!r}. List the runs to find it.", "not_found")


def redacted_run(caller: Caller, run_id: str, events: Sequence[ev.Event]) -> RunState:
    run = RunState(run_id, events)
    if not events or owns(caller, run.started.owner):
        return run
    return RunState(run_id, [event_for(caller, run, event) for event in events])


def event_for(caller: Caller, run: RunState, event: ev.Event) -> ev.Event:
    """A step's input or error may quote earlier turns and the shared state, which are not for an approver."""
    if owns(caller, run.started.owner):
        return event
    if isinstance(event, ev.Calling):
        return replace(event, text=_WITHHELD)
    if isinstance(event, ev.Routed) and event.text:
        return replace(event, text=None)
    if isinstance(event, ev.Decided) and STEP_FAILED.is_made_by(event):
        error = run.ended.failure.message if run.ended and run.ended.failure else ""
        if event.value["message"] not in error:
            return replace(event, value={**event.value, "message": _WHY_WITHHELD})
    return event


def view_for(caller: Caller, run: RunState) -> Run:
    return view(run, with_shared=owns(caller, run.started.owner))


def check_owns(caller: Caller, run: RunState) -> None:
    """For canceling and retrying."""
    if not owns(caller, run.started.owner):
        raise Refusal("Only whoever made the request can do that. You can approve it or reject it.", "forbidden")


def check_may_apply(caller: Caller, run: RunState) -> None:
    """A patch that is kept out of the journal may hold secrets."""
    if not owns(caller, run.started.owner):
        raise Refusal("Only whoever made the request can apply its patch. You can read it in the console.", "forbidden")


def may_answer(caller: Caller, requester: str, by: Sequence[str]) -> bool:
    if not by:
        return owns(caller, requester)
    return caller.name != requester and not caller.all_names.isdisjoint(by)


def check_may_answer(caller: Caller, run: RunState, asked: ev.Asked) -> None:
    requester = run.started.user
    if may_answer(caller, requester, asked.by):
        return
    if not asked.by:
        raise Refusal(f"Only {requester or 'whoever made the request'} can answer that question.", "forbidden")
    raise Refusal(
        f"This needs the approval of {' or '.join(asked.by)}, and never of whoever made the request. "
        "They can give it in the console, or with `moot answer --server URL` and their own MOOT_TOKEN.",
        "forbidden",
    )


def check_may_prune(auth: Auth | None) -> None:
    if auth:
        raise Refusal("It would delete other users' runs. Run `moot prune` on the server itself.", "forbidden")


def may_teach(caller: Caller, auth: Auth | None) -> bool:
    if auth is None or isinstance(caller, Operator):
        return True
    return not caller.all_names.isdisjoint(auth.teachers)


def check_may_teach(caller: Caller, auth: Auth | None) -> None:
    """For forgetting and listing too, since lessons hold other users' words."""
    if not may_teach(caller, auth):
        raise Refusal(
            "Lessons change everybody's routing, so they are for the users in auth.teachers. "
            "Ask to be added there, or run `moot teach` on the server itself.",
            "forbidden",
        )


def model_may_answer(kind: Literal["question", "approval"], *, caller_approves: bool) -> bool:
    """An MCP tool is called by a model. An approval needs a person, unless the team file says otherwise."""
    return kind != "approval" or caller_approves
