"""What became of the approvals in a line of retries, and so which of them the next retry may use."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.paths import is_under, without_attempts
from moot_coordinator.journal.state import CallState, RunState

# A step's path without its attempt numbers, and the digest of its input.
Key = tuple[str, str]

# Whoever gives one of these, the work may have been done.
_IN_DOUBT = ("timeout", "interrupted", "bad_reply", "too_large")


@dataclass
class Grant:
    """A person's yes, with the calls after it that `succeeded`, and those that `failed` for certain."""

    run_id: str
    answer: ev.Answered
    succeeded: set[Key] = field(default_factory=set)
    failed: set[Key] = field(default_factory=set)


def grants_of(line: Iterable[RunState]) -> dict[Key, Grant]:
    """The approvals after which nothing is in doubt. `line` comes oldest first."""
    grants: dict[Key, Grant] = {}
    for run in line:
        _take_answers(grants, run)
        _take_calls(grants, run)
        if run.status == "canceled":
            grants.clear()
    return grants


def _take_answers(grants: dict[Key, Grant], run: RunState) -> None:
    """Once an approval has been asked again, only the new answer counts."""
    for asked in run.asked.values():
        if asked.agent is not None or asked.kind != "approval":
            continue
        key, answer = (asked.path, asked.digest), run.answers.get(asked.id)
        grants.pop(key, None)
        if answer and is_stored_yes(answer.text):
            grants[key] = Grant(run.run_id, answer)


def _take_calls(grants: dict[Key, Grant], run: RunState) -> None:
    last_attempts = {key_of(call): call for call in run.calls.values()}
    sent = {key_of(call) for call in run.calls.values() if call.exchanges}
    for key, grant in list(grants.items()):
        for call_key, call in last_attempts.items():
            if call.finished and call.finished.instead == "refusal":
                grant.failed.add(call_key)
            if not _comes_after(call, key[0], grant, run):
                continue
            if has_reusable_reply(call, run):
                grant.succeeded.add(call_key)
            elif call_key not in sent or _failed_for_certain(call):
                grant.failed.add(call_key)
            else:
                grants.pop(key, None)


def _comes_after(call: CallState, path: str, grant: Grant, run: RunState) -> bool:
    if call.calling is None:
        return False
    if call.calling.approvals is not None:
        return path in call.calling.approvals
    return run.run_id != grant.run_id or call.began >= grant.answer.at


def _failed_for_certain(call: CallState) -> bool:
    """It never reached its agent, the agent said that it failed, or all it gave was a decision that was sent back."""
    if call.finished is None:
        return False
    failure = call.finished.failure
    if failure is None:
        return call.finished.reply is not None
    if failure.code in _IN_DOUBT:
        return False
    return failure.work == "ended" or (failure.work == "unstarted" and len(call.exchanges) <= 1)


def has_reusable_reply(call: CallState, run: RunState) -> bool:
    if not (call.finished and call.finished.reply):
        return False
    return not any(is_under(call.path, path) for path in run.invalid)


def key_of(call: CallState) -> Key:
    return without_attempts(call.path), call.digest
