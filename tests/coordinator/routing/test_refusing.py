"""What examples do to the requests that an agent takes."""

import pytest

from moot_coordinator.routing.skills import SkillRouter
from moot_core.card import Card, Skill

CITIES = ["Rome", "Oslo", "Lima", "Cairo", "Delhi", "Paris", "Tokyo", "Quito", "Perth", "Dublin"]
FLIGHTS = Skill(
    "flights",
    "Books flights.",
    examples=tuple(f"{asking} {city}" for asking in ("Book a flight to", "I need a plane to") for city in CITIES),
)
TECH = Card("tech", "Fixes technical problems.")
BARE = {"travel": Card("travel", "Books flights.", (Skill("flights", "Books flights."),)), "tech": TECH}
WITH_EXAMPLES = {"travel": Card("travel", "Books flights.", (FLIGHTS,)), "tech": TECH}


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


def test_examples_make_an_agent_refuse_what_is_only_near_its_work(router):
    assert router.choose("Who invented the helicopter?", BARE).agents == ["travel"]
    assert router.choose("Who invented the helicopter?", WITH_EXAMPLES).agents == []
    assert router.choose("Get me on a flight to Madrid", WITH_EXAMPLES).agents == ["travel"]


def test_one_agents_examples_do_not_raise_the_bar_of_an_agent_with_none(router):
    text = "The app crashes on start"
    assert router.choose(text, WITH_EXAMPLES).agents == router.choose(text, BARE).agents == ["tech"]


def test_a_skill_without_examples_is_not_held_to_those_of_another(router):
    travel = Card("travel", "Arranges trips.", (FLIGHTS, Skill("visas", "Advises on visas and passports.")))
    assert router.choose("Which papers do I need at the border?", {"travel": travel, "tech": TECH}).agents == ["travel"]
