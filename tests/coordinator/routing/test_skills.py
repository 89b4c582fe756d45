"""Routing by skill, with the real default model."""

import json
import logging
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot_coordinator.routing.skills import SkillRouter
from moot_coordinator.routing.skills.router import DEFAULT_MODEL
from moot_core.card import Card, Skill
from moot_core.embedding.model_files import find_model
from tests.support.programs import ROOT

SUPPORT = {"billing": Card("billing", "Answers billing questions."), "tech": Card("tech", "Fixes technical problems.")}
OFFICE = {
    "travel": Card(
        "travel",
        "Arranges trips.",
        (
            Skill("flights", "Books flights.", examples=("Fly me to Rome on Friday", "Change my seat to the aisle")),
            Skill("hotels", "Reserves hotel rooms.", examples=("A room in Oslo for two nights", "Is breakfast free?")),
        ),
    ),
    "expenses": Card("expenses", "Handles expense claims.", (Skill("claims", "Files receipts and repays costs."),)),
    "weather": Card("weather", "Gives the weather forecast."),
}
CLINC = ROOT.parent / "shared" / "routing" / "clinc"


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


def test_a_choice_names_the_skill_and_example_that_matched(router):
    choice = router.choose("I need somewhere to sleep in Lisbon for three nights", OFFICE, top=3)
    best = choice.ranking[0]
    assert (choice.agents, best.skill, best.example) == (["travel"], "hotels", "A room in Oslo for two nights")
    assert "hotels" in choice.reason
    assert [match.score for match in choice.ranking] == sorted((match.score for match in choice.ranking), reverse=True)


@pytest.mark.parametrize(
    ("text", "agent"),
    [
        ("I was charged twice", "billing"),
        ("Can I get a refund?", "billing"),
        ("The app crashes on start", "tech"),
        ("error 500 when I upload", "tech"),
        ("My printer will not connect", "tech"),
    ],
)
def test_one_line_descriptions_are_enough(router, text, agent):
    assert router.choose(text, SUPPORT, top=3).agents == [agent]


def test_a_name_alone_is_enough(router):
    cards = {"weather_bot": Card(""), "MusicPlayer": Card("")}
    assert router.choose("Will it rain tomorrow?", cards).agents == ["weather_bot"]
    assert router.choose("Put on some jazz", cards).agents == ["MusicPlayer"]


def test_a_team_of_one_takes_what_fits(router):
    assert router.choose("Where is my invoice?", {"billing": SUPPORT["billing"]}).agents == ["billing"]


def test_a_request_in_two_parts_gets_two_agents_if_top_allows(router):
    text = "Book a flight to Madrid and tell me the weather forecast for the weekend"
    assert set(router.choose(text, OFFICE, top=3).agents) == {"travel", "weather"}
    assert len(router.choose(text, OFFICE, top=1).agents) == 1
    assert router.choose("Book a flight to Madrid and reserve a hotel room", OFFICE, top=3).agents == ["travel"]


def test_nobody_fits_a_request_for_something_else(router):
    choice = router.choose("Prove that there are infinitely many primes", OFFICE)
    assert (choice.agents, choice.sure, len(choice.ranking)) == ([], False, 3)


def test_a_close_call_is_not_sure(router):
    clear = router.choose("What is the weather forecast?", OFFICE)
    close = router.choose("What is the weather forecast?", dict.fromkeys(("desk-1", "desk-2"), OFFICE["weather"]))
    assert (clear.sure, close.sure) == (True, False)
    assert 0 <= close.confidence < 0.5 < clear.confidence <= 1
    assert "is close" in close.reason


@pytest.mark.parametrize("text", ["and for March?", "why?", "what about tomorrow?", "tell me more", "und für März?"])
def test_a_short_follow_up_stays_with_the_last_agent(router, text):
    assert router.choose(text, OFFICE, top=3, last="expenses").agents == ["expenses"]


def test_a_new_subject_leaves_the_last_agent(router):
    assert router.choose("and the weather forecast?", OFFICE, last="expenses").agents == ["weather"]
    assert router.choose("The app crashes when I open it", SUPPORT, last="billing").agents == ["tech"]


def test_a_last_agent_outside_the_route_is_not_chosen(router):
    assert "expenses" not in router.choose("and for March?", SUPPORT, last="expenses").agents


def test_a_changed_card_changes_the_choice(router):
    assert router.choose("Will it snow?", OFFICE).agents == ["weather"]
    swapped = {"a": OFFICE["weather"], "b": OFFICE["expenses"]}
    assert router.choose("Will it snow?", swapped).agents == ["a"]
    swapped["a"], swapped["b"] = swapped["b"], swapped["a"]
    assert router.choose("Will it snow?", swapped).agents == ["b"]


@pytest.mark.parametrize("model", [None, "none"])
def test_odd_requests_and_cards_are_routed(tmp_path, model):
    router = SkillRouter(tmp_path, model)
    for text in ("", " \n", "?!"):
        assert router.choose(text, OFFICE, top=3).agents == []
    assert router.choose("anything", {}).agents == []
    assert router.choose("weather forecast \ud83d\x00", OFFICE).agents == ["weather"]
    assert router.choose("0 " * 500_000 + "What is the weather forecast?", OFFICE).agents == ["weather"]
    assert router.choose("Weather forecast for " + "1.2," * 140 + ". Will it rain?", OFFICE, 3).agents == ["weather"]
    blank = {"-": Card("", skills=(Skill("", examples=("", "\udc80")),))}
    assert [match.agent for match in router.choose("hello", blank).ranking] == ["-"]


def test_threads_get_the_same_choices_as_one(router, tmp_path):
    work = [(text, cards) for text in ("Refund my hotel", "Is it sunny?") for cards in (OFFICE, SUPPORT)] * 4
    fresh = SkillRouter(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: fresh.choose(*job), work)) == [router.choose(*job) for job in work]


def test_cached_vectors_are_reused_and_damaged_ones_replaced(tmp_path):
    def files():
        return {path: path.stat().st_ino for path in tmp_path.iterdir()}

    expected = SkillRouter(tmp_path).choose("Refund my hotel", OFFICE)
    written = files()
    assert SkillRouter(tmp_path).choose("Refund my hotel", OFFICE) == expected
    assert files() == written

    intact = {path: path.read_bytes() for path in written}
    for number, (path, data) in enumerate(intact.items()):
        path.write_bytes([b"", data[:100], data[:100] + bytes(200) + data[300:]][number % 3])
    assert SkillRouter(tmp_path).choose("Refund my hotel", OFFICE) == expected
    assert {path: path.read_bytes() for path in written} == intact


def test_a_cache_that_cannot_be_written_is_harmless(router, tmp_path):
    (tmp_path / "file").touch()
    assert SkillRouter(tmp_path / "file" / "cache").choose("Is it sunny?", OFFICE) == router.choose(
        "Is it sunny?", OFFICE
    )


def test_a_model_may_be_a_folder(router, tmp_path):
    files = find_model(DEFAULT_MODEL)
    (tmp_path / "tokenizer.json").symlink_to(files.tokenizer)
    (tmp_path / "model.onnx").symlink_to(files.weights)
    choice = SkillRouter(tmp_path / "cache", str(tmp_path)).choose("Is it sunny?", OFFICE)
    assert choice == router.choose("Is it sunny?", OFFICE)


def test_without_its_model_routing_is_lexical_and_warns_once(tmp_path, caplog):
    router = SkillRouter(tmp_path, str(tmp_path / "missing"))
    for cards in (SUPPORT, {**SUPPORT, **OFFICE}):
        choice = router.choose("a question about my bill", cards)
        assert choice.agents == ["billing"]
        assert "lexical" in choice.reason
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
    assert "model.onnx" in caplog.text


def choose_offline(tmp_path, **variables):
    """The reason for one choice in a new process whose hub refuses connections, and whether it loaded a client."""
    script = (
        "import sys, pathlib, moot_coordinator.routing.skills as skills, moot_core.card as card;"
        "print(skills.SkillRouter(pathlib.Path(sys.argv[1])).choose('my bill', {'billing': card.Card('')}).reason);"
        "print('huggingface_hub.hf_api' in sys.modules)"
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", **variables}
        return subprocess.check_output([sys.executable, "-c", script, tmp_path], env=env, text=True).splitlines()


def test_a_downloaded_model_needs_no_network(tmp_path):
    find_model(DEFAULT_MODEL)
    reason, asked_the_hub = choose_offline(tmp_path)
    assert "lexical" not in reason
    assert asked_the_hub == "False"


def test_offline_with_no_model_routing_is_lexical(tmp_path):
    reason, _ = choose_offline(tmp_path, HF_HUB_CACHE=str(tmp_path / "hub"))
    assert reason.startswith("billing fits")
    assert "lexical" in reason


@pytest.mark.skipif(not CLINC.is_dir(), reason="the labelled routing sets of ../shared are not here")
@pytest.mark.slow
def test_examples_teach_a_team_what_to_refuse(router):
    cards = {
        card["name"]: Card(
            card["name"],
            card["description"],
            tuple(Skill(s["name"], s["description"], examples=tuple(s["examples"])) for s in card["skills"]),
        )
        for card in json.loads((CLINC / "cards.json").read_text())
    }
    queries = [json.loads(line) for line in (CLINC / "queries.jsonl").read_text().splitlines()]
    right = [router.choose(q["text"], cards).agents == q["agents"] for q in queries[:300] if q["agents"]]
    refused = [not router.choose(q["text"], cards).agents for q in queries if not q["agents"]]
    assert sum(right) >= 0.85 * len(right)
    assert sum(refused) >= 0.85 * len(refused)
