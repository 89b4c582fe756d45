"""Naming several agents for one request."""

import pytest

from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.routing.skills import SkillRouter
from moot_core.card import Card

TEAM = {
    "flights": Card("Finds and books flights."),
    "weather": Card("Gives the weather forecast."),
    "music": Card("Plays songs and makes playlists."),
    "recipes": Card("Suggests recipes and explains how to cook them."),
    "jobs": Card("Searches job openings."),
}


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


@pytest.mark.parametrize("joint", [" and ", ", ", " then ", ". Also, ", " but first ", " & ", "; ", "\n"])
def test_two_requests_get_two_agents_however_they_are_joined(router, joint):
    text = f"play some jazz songs{joint}find me a recipe for lasagne"
    assert set(router.choose(text, TEAM, top=3).agents) == {"music", "recipes"}


def test_three_requests_get_as_many_agents_as_top_allows(router):
    text = "Book a flight to Rome, give me the weather forecast, and make a playlist of Italian songs"
    wanted = {"flights", "weather", "music"}
    assert set(router.choose(text, TEAM, top=4).agents) == wanted
    two = set(router.choose(text, TEAM, top=2).agents)
    assert len(two) == 2
    assert two < wanted


@pytest.mark.parametrize(
    ("text", "agent"),
    [
        ("Good morning, I am in a hurry, but could you book a flight to Rome?", "flights"),
        ("I have eggs, flour and some milk. What can I cook?", "recipes"),
        ("Find job openings for nurses, and then sort them by salary", "jobs"),
        ("Play some jazz songs and prove that there are infinitely many primes", "music"),
    ],
)
def test_clauses_that_no_other_agent_serves_add_nobody(router, text, agent):
    assert router.choose(text, TEAM, top=3).agents == [agent]


def test_a_look_alike_does_not_take_the_second_place(router):
    team = TEAM | {"forecasts": Card("Tells what the weather will be.")}
    agents = router.choose("What is the weather forecast for tomorrow? Also play some jazz.", team, top=2).agents
    assert set(agents) in ({"weather", "music"}, {"forecasts", "music"})


def test_a_pair_does_not_displace_the_agent_of_a_lesson(router):
    lessons = (Lesson("Play some jazz songs and find me a recipe for lasagne", ("jobs",)),)
    text = "Play some jazz songs and find a recipe for lasagne"
    assert "jobs" in router.choose(text, TEAM, top=2, lessons=lessons).agents


def test_agents_with_the_same_card_are_both_named(router):
    team = dict.fromkeys(("desk-1", "desk-2"), TEAM["weather"])
    assert set(router.choose("What is the weather forecast?", team, top=2).agents) == set(team)


def test_two_requests_get_two_agents_without_a_model(tmp_path):
    choice = SkillRouter(tmp_path, "none").choose("Give the weather forecast, then search job openings", TEAM, top=2)
    assert set(choice.agents) == {"weather", "jobs"}
