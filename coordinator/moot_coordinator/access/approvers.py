"""Approvals that nobody in the team, as it now is, can give."""

from collections.abc import Sequence

from moot_coordinator.access.config import Auth
from moot_coordinator.access.permissions import may_answer
from moot_coordinator.journal.run_view import Run


def why_nobody_can_approve(by: Sequence[str], requester: str, auth: Auth | None) -> str:
    """With the next step. Empty if somebody can, or might: a provider has users that the team file does not name."""
    if not by:
        return ""
    users = [auth.user(name) for name in auth.tokens] if auth else []
    if any(may_answer(user, requester, by) for user in users):
        return ""
    if auth and auth.oidc and set(by) != {requester}:
        return ""
    names = " or ".join(by)
    if not (auth and auth.user(requester).all_names.intersection(by)):
        return (
            f"Nobody can approve this: it needs {names}, and the team has no such user now. "
            "Add one under `auth` in the team file, or cancel the run."
        )
    groups = [name for name in by if name in auth.groups]
    remedy = f"Add somebody to auth.groups.{groups[0]} in the team file, or cancel" if groups else "Cancel"
    return (
        f"Nobody can approve this: its only approver is {requester}, who made the request. "
        f"{remedy} the run and have somebody else ask."
    )


def with_warnings(run: Run, auth: Auth | None) -> Run:
    if not any(question.by for question in run.questions):
        return run
    questions = [
        question.model_copy(update={"warning": why_nobody_can_approve(question.by, run.user or "", auth)})
        for question in run.questions
    ]
    return run.model_copy(update={"questions": questions})
