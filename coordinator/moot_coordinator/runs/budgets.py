"""Whether a run may make another call."""

from collections.abc import Iterator

from moot_coordinator.directory import Member
from moot_coordinator.flows.scope import Scope
from moot_coordinator.runs.log import RunLog, Spent
from moot_coordinator.spec import Budget
from moot_protocol import Failure


def _budgets(scope: Scope, member: Member, log: RunLog) -> Iterator[tuple[str, Budget, Spent]]:
    if member.policy.budget:
        yield f"of agent {member.name}", member.policy.budget, log.spent_by[member.name]
    for allowance in scope.allowances:
        yield allowance.key, allowance.budget, log.spent_under[allowance.path]


def refusal(scope: Scope, member: Member, log: RunLog) -> Failure | None:
    """What a call will cost is not known beforehand, so the one that crosses a budget is the last."""
    if len(log.calls) >= (most := scope.run.limits.steps):
        return Failure("too_large", f"The run has taken its {most:,} steps. Raise limits.steps.", "unstarted")
    for owner, budget, spent in _budgets(scope, member, log):
        for key in ("calls", "tokens", "cost"):
            limit, used = getattr(budget, key), getattr(spent, key)
            if limit is not None and used >= limit:
                message = (
                    f"It was not called: budget.{key} {owner} is {limit:,.10g}, and {used:,.10g} is spent. Raise it."
                )
                return Failure("over_budget", message, "unstarted")
    return None


def tokens_left(scope: Scope, member: Member, log: RunLog) -> dict[str, int | str] | None:
    """The tightest token budget, so that a model agent can stop in the middle of a long chain of tool calls."""
    budgets = _budgets(scope, member, log)
    left = [(budget.tokens - spent.tokens, owner) for owner, budget, spent in budgets if budget.tokens is not None]
    return {"tokens": max(0, min(left)[0]), "key": f"budget.tokens {min(left)[1]}"} if left else None
