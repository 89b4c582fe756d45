"""Routing with lessons, with the real default model."""

import threading
from dataclasses import replace

import pytest

from moot_coordinator.routing.lesson import Lesson, lesson_key
from moot_coordinator.routing.skill_matcher import SkillMatcher
from moot_coordinator.routing.skills import SkillRouter
from moot_coordinator.routing.skills.lesson_index import WAITED_FOR
from moot_core.card import SEARCHES_WORKSPACE, Card, Skill
from moot_core.embedding.encoder import Encoder

TEAM = {
    "billing": Card("billing", "Handles invoices, payments and refunds."),
    "tech": Card("tech", "Fixes crashes, login trouble and slow pages."),
    "shipping": Card("shipping", "Tracks parcels and arranges delivery."),
}
TAUGHT, ALIKE = "The invoice export button does nothing", "Nothing happens when I click export on an invoice"
LESSONS = (Lesson(TAUGHT, ("shipping",)),)
USUAL = {"I want a refund": "billing", "The app crashes on start": "tech", "Where is my parcel?": "shipping"}


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


@pytest.fixture
def embedded(monkeypatch):
    """The texts of lessons and cards that the model is given."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def test_case_spacing_and_closing_punctuation_do_not_make_another_text():
    assert lesson_key("  Where is\nmy PARCEL ?") == lesson_key("where is my parcel")
    assert len({lesson_key(text) for text in ("C++", "C#", "C", "?", "!")}) == 5


@pytest.mark.parametrize("model", [None, "none"])
def test_the_same_text_goes_where_it_was_last_taught_even_as_a_follow_up(tmp_path, model):
    lessons = (Lesson("and a refund?", ("tech",)), Lesson("And a refund", ("shipping",)))
    choice = SkillRouter(tmp_path, model).choose("AND A REFUND!", TEAM, last="billing", lessons=lessons)
    assert (choice.agents, choice.ranking[0].agent, choice.sure, choice.taught) == (
        ["shipping"],
        "shipping",
        True,
        True,
    )


def test_a_paraphrase_follows_a_lesson_and_the_reason_does_not_quote_it(router):
    assert router.choose(ALIKE, TEAM).agents != ["shipping"]
    choice = router.choose(ALIKE, TEAM, top=3, lessons=LESSONS)
    assert (choice.agents, choice.taught) == (["shipping"], True)
    assert choice.reason == "A lesson sends requests like this to shipping."
    assert TAUGHT not in repr(choice)


def test_many_lessons_for_one_agent_leave_the_others_their_requests(router):
    things = ("parcel", "order", "box", "letter", "sofa")
    asks = ("I want my {} sooner", "My {} is late", "I paid for a {} that never came", "The app lost my {}")
    lessons = tuple(Lesson(ask.format(thing), ("shipping",)) for thing in things for ask in asks)
    for text in ("I want a refund", "The app crashes on start", "Who won the cup?"):
        assert router.choose(text, TEAM, lessons=lessons) == router.choose(text, TEAM)


def test_a_lesson_for_nobody_refuses_its_like_and_no_more(router):
    lessons = (Lesson("Should I make my payments in bitcoin?", ()),)
    assert router.choose("Is bitcoin a good way to make payments?", TEAM).agents
    choice = router.choose("Is bitcoin a good way to make payments?", TEAM, top=3, lessons=lessons)
    assert (choice.agents, choice.sure, choice.taught) == ([], True, True)
    assert {text: router.choose(text, TEAM, lessons=lessons).agents[0] for text in USUAL} == USUAL


@pytest.mark.parametrize("text", [TAUGHT, ALIKE])
def test_a_lesson_counts_only_for_the_candidates_of_a_route(router, text):
    others = {name: card for name, card in TEAM.items() if name != "shipping"}
    assert router.choose(text, others, lessons=LESSONS) == router.choose(text, others)
    both = (Lesson(TAUGHT, ("shipping", "tech")),)
    assert router.choose(text, others, top=2, lessons=both).agents == ["tech"]
    assert set(router.choose(text, TEAM, top=2, lessons=both).agents) == {"shipping", "tech"}
    assert len(router.choose(text, TEAM, lessons=both).agents) == 1


async def test_a_taught_text_goes_before_files_and_its_like_before_the_workspace(tmp_path):
    searcher = Card("docs", "Searches the docs.", (Skill("search", "Finds pages.", tags=(SEARCHES_WORKSPACE,)),))
    reads_tables = Skill("tables", "Checks invoices.", input_modes=("text/csv",))
    cards = {**TEAM, "docs": searcher, "billing": replace(TEAM["billing"], skills=(reads_tables,))}
    matcher = SkillMatcher(tmp_path, None)
    matcher.in_workspace = lambda text, wholly: True
    assert (await matcher.choose(ALIKE, cards, 1, attached=["text/csv"])).agents == ["billing"]
    assert (await matcher.choose(TAUGHT, cards, 2, attached=["text/csv"], lessons=LESSONS)).agents == ["shipping"]
    assert (await matcher.choose(f"{ALIKE}, why?", cards, 2, lessons=LESSONS)).agents == ["shipping"]
    matcher.close()


def test_a_lesson_is_embedded_once_and_nothing_of_it_is_left_when_forgotten(tmp_path, embedded):
    other = Lesson("Where is my parcel?", ("shipping",))
    SkillRouter(tmp_path).choose(ALIKE, TEAM, lessons=LESSONS)
    router = SkillRouter(tmp_path)
    assert router.choose(ALIKE, TEAM, lessons=(*LESSONS, other)).taught
    assert embedded.count(TAUGHT) == 1
    cache = tmp_path / "lessons.sqlite"
    assert cache.stat().st_mode & 0o077 == 0
    assert TAUGHT.encode() not in cache.read_bytes()

    assert not router.choose(ALIKE, TEAM, lessons=(other,)).taught
    SkillRouter(tmp_path).learn((*LESSONS, other))
    assert (embedded.count(TAUGHT), embedded.count(other.text)) == (2, 1)


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("no database" * 99), lambda path: path.mkdir()])
def test_a_cache_that_cannot_be_used_changes_no_choice(tmp_path, spoil):
    spoil(tmp_path / "lessons.sqlite")
    assert SkillRouter(tmp_path).choose(ALIKE, TEAM, lessons=LESSONS).agents == ["shipping"]


def test_a_server_decides_on_while_a_batch_is_embedded_but_a_command_waits_for_it(tmp_path, monkeypatch):
    lessons = (*LESSONS, *(Lesson(f"Batch {number}", ("tech",)) for number in range(WAITED_FOR)))
    assert SkillRouter(tmp_path / "command").choose(ALIKE, TEAM, lessons=lessons).taught

    router = SkillRouter(tmp_path / "server", serving=True)
    untaught = router.choose(ALIKE, TEAM)
    go_on, encode = threading.Event(), Encoder.encode

    def held_up(self, text):
        if text.startswith("Batch"):
            go_on.wait(60)
        return encode(self, text)

    monkeypatch.setattr(Encoder, "encode", held_up)
    assert router.choose(TAUGHT, TEAM, lessons=lessons).agents == ["shipping"]
    assert router.choose(ALIKE, TEAM, lessons=lessons).agents == untaught.agents
    go_on.set()
    router.learn(lessons)
    assert router.choose(ALIKE, TEAM, lessons=lessons).agents == ["shipping"]
