"""A run's `approve` steps. An approval covers its text and input, and is spent once.

A retry passes an approval that an earlier run was given. Whether that can stand shows only later, when a call after
it cannot be reused and is about to be sent. If the call might repeat what the approval has paid for, it is asked again.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from moot_coordinator.access.permissions import may_answer
from moot_coordinator.engine.approval_history import Grant, key_of
from moot_coordinator.engine.questions import Asker
from moot_coordinator.engine.run_context import RunContext
from moot_coordinator.flows.kinds.approve import rejection
from moot_coordinator.flows.scope import NotReusable, Scope
from moot_coordinator.journal import events as ev
from moot_coordinator.journal.consent import is_stored_yes
from moot_coordinator.journal.decisions import APPROVAL_REUSED
from moot_coordinator.journal.ids import digest, question_id
from moot_coordinator.journal.paths import is_under, without_attempts
from moot_coordinator.journal.writer import check_unchanged
from moot_core import Content, Failure


class Approvals:
    def __init__(self, context: RunContext, asker: Asker) -> None:
        self._journal = context.journal
        self._run = context.journal.state
        self._asker = asker
        self._grants = context.reusable.grants
        self._auth = context.services.auth
        self._reused: dict[str, ev.Asked] = {}

    async def obtain(self, scope: Scope, text: str, content: Content, by: Sequence[str], notify: str | None) -> str:
        """The answer to the `approve` step at the scope's path."""
        asked = ev.Asked(
            path=scope.path,
            id=question_id(self._run.run_id, scope.path, -1),
            kind="approval",
            agent=None,
            text=text,
            digest=digest(text, content.text, content.data, content.files, by),
            by=tuple(by),
            notify=None if self._is_unannounced(by) else notify,
        )
        if self._reuse(asked):
            self._reused[asked.path] = asked
            return "yes"
        if asked.id in self._run.asked:
            check_unchanged(asked.path, self._run.asked[asked.id].digest, asked.digest)
        if scope.reuse_only:
            raise NotReusable
        return await self._asker.ask(scope, asked)

    def _is_unannounced(self, by: Sequence[str]) -> bool:
        """Any user may call a run an evaluation, so that must not hide an approval which they can give themselves."""
        started = self._run.started
        return started.evaluation and (bool(by) or not started.user)

    def _reuse(self, asked: ev.Asked) -> bool:
        reused = self._run.decided(asked.path, APPROVAL_REUSED)
        if reused:
            check_unchanged(asked.path, reused["digest"], asked.digest)
            return True
        grant = self._grants.get((asked.path, asked.digest))
        if asked.id in self._run.asked or not (grant and self._is_entitled(grant, asked)):
            return False
        reused = {"digest": asked.digest, "run_id": grant.run_id, "user": grant.answer.user}
        self._journal.note(APPROVAL_REUSED.made(asked.path, reused))
        return True

    def _is_entitled(self, grant: Grant, asked: ev.Asked) -> bool:
        """By the team file as it now is. A group that came in the approver's token cannot be checked, and is not."""
        name, auth = grant.answer.user, self._auth()
        if not name:
            return not asked.by
        if auth is None or not (auth.oidc or name in auth.tokens):
            return False
        return may_answer(auth.user(name), self._run.started.user, asked.by)

    async def clear(self, scope: Scope, fingerprint: str) -> Failure | None:
        """Before a call is sent, asks again each reused approval that does not cover it. Gives any rejection."""
        if not self._reused:
            return None
        for path in scope.frame.approvals:
            asked = self._reused.get(path)
            if asked is None or self._covers(asked, scope, fingerprint):
                continue
            answer = await self._asker.ask(scope, self._standing(asked))
            if not is_stored_yes(answer):
                return rejection(scope, path, answer)
        return None

    def _standing(self, asked: ev.Asked) -> ev.Asked:
        """The question under an id that can be answered. It is withdrawn when the branch that asked it is given up."""
        run, number = self._run, -1
        while asked.id in run.asked and not (asked.id in run.open or asked.id in run.answers):
            number -= 1
            asked = replace(asked, id=question_id(run.run_id, asked.path, number))
        return replace(asked, at=time.time())

    def _covers(self, asked: ev.Asked, scope: Scope, fingerprint: str) -> bool:
        grant = self._grants.get((asked.path, asked.digest))
        if asked.id in self._run.asked or not (grant and self._is_entitled(grant, asked)):
            return False
        path = without_attempts(scope.path)
        outstanding = self._not_yet_reused(grant)
        if (path, fingerprint) not in grant.failed:
            return not outstanding
        fan_outs = [without_attempts(each) for each in scope.fan_outs]
        return all(is_under(other, path) or _are_siblings(path, other, fan_outs) for other in outstanding)

    def _not_yet_reused(self, grant: Grant) -> list[str]:
        """The paths of the work that the approval has paid for, and that this run has not taken over."""
        reused = {
            key_of(call) for call in self._run.calls.values() if call.finished and call.finished.instead == "retry"
        }
        paths = {path for path, _ in reused}
        # A reused reply brings with it the calls that its agent made.
        return [path for path, _ in grant.succeeded - reused if paths.isdisjoint(_callers(path))]


def _callers(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth, part in enumerate(parts) if part.startswith("@calls")]


def _are_siblings(path: str, other: str, fan_outs: Sequence[str]) -> bool:
    """Whether they are in different branches of one fan-out, so that neither can have stood in for the other."""
    pairs = list(zip(path.split("/"), other.split("/"), strict=False))
    common = [ours for ours, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    if len(common) == len(pairs) or "/".join(common) not in fan_outs:
        return False
    return not any(part.startswith("@") for part in pairs[len(common)])
