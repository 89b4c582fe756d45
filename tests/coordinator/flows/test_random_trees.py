"""Random flow trees end, and agree with a plain reference interpreter."""

import glob
import json
from fnmatch import fnmatchcase

import pytest

from moot import Team
from tests.coordinator.flows.cast import KINDS, Cast, Trees, finish, shown
from tests.coordinator.flows.reference import ANY, Reference

pytestmark = pytest.mark.usefixtures("either_store")


def fits(text, expected):
    return fnmatchcase(text, glob.escape(expected).replace(ANY, "*"))


def unmatched(messages, expected):
    """The messages that were not expected, and the expected ones that did not come."""
    extra, missing = sorted(messages, key=len), []
    for each in sorted(expected, key=lambda text: -len(text)):
        if (found := next((text for text in extra if fits(text, each)), None)) is None:
            missing.append(each)
        else:
            extra.remove(found)
    return extra, missing


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("seed", "per_kind"), [(0, 5), *((seed, 10) for seed in range(9))])
@pytest.mark.sample("sqlite-[12]-*", "postgres-[03]-*")
async def test_random_flows_agree_with_the_reference(seed, per_kind):
    trees, cast, codes = Trees(seed), Cast(), set()
    tops = [trees.flow(3, kind) for kind in KINDS * per_kind]
    async with Team(cast.members, trees.flows) as team:
        for top in tops:
            request = f"{{{{ 7*7 }}}} {seed} {top}"
            expected = Reference(trees.flows, top, request)
            cast.messages.clear()
            run = await finish(team, await team.ask(request, to=top))
            case = f"{top}: {json.dumps(trees.flows[top])}"
            outcome = (run.status, run.error and run.error.code, run.partial, sorted(run.states))
            assert outcome == (expected.status, expected.code, expected.partial, sorted(expected.states)), case
            assert unmatched(cast.messages, expected.messages) == ([], []), case
            assert fits(run.answer, expected.answer), case
            assert run.memory.keys() == expected.memory.keys(), case
            assert all(fits(run.memory[name], text) for name, text in expected.memory.items()), case
            assert run.shared.keys() == expected.shared.keys(), case
            assert all(fits(shown(run.shared[key]), shown(value)) for key, value in expected.shared.items()), case
            codes.add(expected.code or expected.partial)
    assert codes >= {True, False, "agent_failed", "bad_flow", "rejected"}, "The trees are too tame to prove much."
