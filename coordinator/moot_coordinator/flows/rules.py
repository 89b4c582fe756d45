"""`{when, to}` rules, for routes and state machines."""

from collections.abc import Iterator, Sequence

from moot_coordinator.flows.scope import Scope
from moot_coordinator.flows.templates import Expression, holds
from moot_coordinator.spec import Strict
from moot_protocol import Reply


class Rule(Strict):
    """One with no `when` always matches."""

    to: str
    when: Expression | None = None


def matching(rules: Sequence[Rule], scope: Scope, given: Reply) -> Iterator[Rule]:
    """Lazily, so that a later rule may rely on the earlier ones having failed."""
    return (rule for rule in rules if rule.when is None or holds(rule.when, scope, given))
