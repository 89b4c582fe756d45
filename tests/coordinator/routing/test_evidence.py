"""Routing by what the workspace holds and by attachments. The requests are model-labelled."""

import pytest

from moot import File, Reply, Team
from moot_agents.builtin.cards import CARDS
from moot_agents.builtin.subject import speaks_of
from moot_coordinator.flows.best_first import best_first
from moot_coordinator.flows.merging import Section
from moot_coordinator.routing.attachments import media_types
from moot_coordinator.routing.evidence import Evidence
from moot_coordinator.routing.skills import SkillRouter
from moot_protocol.a2a.client import read_card
from tests.support.openai_server import in_process  # noqa: F401

POLICY = "# Delivery\n\nDelivery takes five working days.\n\n# Gifts\n\nGift wrapping costs two pounds.\n"
ORDERS = File.of("orders.csv", b"order,item,total\nA-17,lamp,40\nA-18,desk,450\n")


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    (tmp_path / "policy.md").write_text(POLICY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def choose(router, shop):
    def choose(text, *names, cards=CARDS, earlier=()):
        evidence = Evidence(router, lambda text, wholly: speaks_of(shop, text, wholly), text, cards, 3)
        return evidence.choose(None, media_types(File.of(name, b"") for name in names), earlier).agents

    return choose


@pytest.mark.parametrize("text", ["How long does delivery take?", "Can I have gift wrapping?", "Is delivery free?"])
def test_a_question_on_the_workspaces_subject_reaches_docs(choose, text):
    assert "docs" in choose(text)


def test_the_same_question_is_refused_where_nothing_speaks_of_it(choose, shop):
    (shop / "policy.md").write_text("# Compiler\n\nIt emits bytecode.\n")
    assert choose("How long does delivery take?") == []


@pytest.mark.parametrize("text", ["What is the weather?", "What time is it?", "Good morning", "Why is the sky blue?"])
def test_everyday_talk_is_refused_though_its_words_occur(choose, shop, text):
    (shop / "notes.md").write_text("Good weather saves time.\n")
    assert choose(text) == []


def test_words_that_lie_apart_or_in_tests_are_no_evidence(tmp_path):
    for number in range(30):
        (tmp_path / f"page{number}.md").write_text("filler")
    (tmp_path / "a.md").write_text("parcel" + " filler" * 200 + " insurance")
    (tmp_path / "test_a.py").write_text("# parcel insurance")
    assert not speaks_of(tmp_path, "Is there parcel insurance?", False)
    (tmp_path / "b.py").write_text("def insure_parcel(): ...")
    assert speaks_of(tmp_path, "Is there parcel insurance?", False)


def test_each_of_three_questions_reaches_its_agent(choose):
    text = "How do I upgrade, where is the version set, and are any keys committed?"
    assert set(choose(text)) == {"docs", "code", "security"}


@pytest.mark.parametrize(
    ("text", "names", "agents"),
    [
        ("What is the total?", ["Q1.CSV"], {"analyst"}),
        ("", ["q1.xlsx"], {"analyst"}),
        ("What does this do?", ["app.ts"], {"code"}),
        ("Any vulnerabilities?", ["main.go"], {"security"}),
        ("Any secrets in here?", ["dump.csv"], {"security"}),
        ("What is the total?", ["terms.md"], {"docs"}),
        ("Summarise these", ["notes.txt", "q1.csv"], {"docs", "analyst"}),
    ],
)
def test_a_file_goes_to_an_agent_that_reads_it(choose, text, names, agents):
    assert set(choose(text, *names)) == agents


def test_a_remote_agents_input_modes_count(choose):
    def card(name, description, modes):
        skill = {"id": name, "name": name, "description": description, "tags": []}
        return read_card({"name": name, "description": description, "defaultInputModes": modes, "skills": [skill]})

    cards = {
        "eyes": card("eyes", "Describes pictures.", ["text/plain", "image/*"]),
        "mail": card("mail", "Sends an email to a person.", ["text/plain", "application/json"]),
    }
    assert choose("And this?", "a.png", cards=cards) == ["eyes"]
    assert choose("Send an email to my boss with this", "a.png", cards=cards) == ["mail"]


def test_the_threads_files_do_not_hold_on_to_other_subjects(choose):
    assert choose("Which is the largest?", earlier=["text/csv"]) == ["analyst"]
    assert choose("Where is parse_config defined?", earlier=["text/csv"]) == ["code"]
    assert choose("What is the weather?", earlier=["text/csv"]) == []


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
async def test_the_default_team_answers_the_tutorials_question(shop):
    async with Team() as team:
        run = await team.ask("How long does delivery take?")
        refused = await team.ask("What is the weather?")
    assert "five working days" in run.answer
    assert "## code" not in run.answer
    assert refused.error.code == "no_agent"


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
async def test_a_follow_up_goes_by_the_threads_file(shop):
    async with Team() as team:
        first = await team.ask("What is the total?", files=[ORDERS])
        await team.ask("Where is parse_config defined?", thread=first.thread)
        later = await team.ask("Which item is the dearest of all?", thread=first.thread)
    assert [[step.agent for step in run.steps] for run in (first, later)] == [["analyst"], ["analyst"]]


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("best", ["code", "docs"])
async def test_in_doubt_the_better_reply_comes_first(shop, best):
    def searcher(name):
        def search(job):
            return Reply(f"From {name}.", {"hits": [name], "relevance": 0.9 if name == best else 0.4})

        skill = {"name": name, "description": "Searches the files.", "tags": ["workspace"]}
        return {"python": search, "skills": [skill]}

    async with Team({name: searcher(name) for name in ("code", "docs")}) as team:
        run = await team.ask("Is gift wrapping two pounds?")
    assert run.answer.startswith(f"## {best}")
    assert run.answer.count("From ") == 2


@pytest.mark.parametrize(("relevance", "order"), [(0.8, ["code", "security"]), (0.4, ["security", "code"])])
def test_a_search_comes_before_a_scan_only_if_it_answered(relevance, order):
    search = Reply("Here.", {"hits": ["a.py"], "relevance": relevance})
    sections = [Section("security", Reply("One finding.")), Section("code", search)]
    assert [section.label for section in best_first(sections)] == order


@pytest.mark.slow
def test_moot_route_sees_the_workspace_and_attachments(moot):
    moot.write("policy.md", POLICY)
    moot.write("orders.csv", "total\n40\n")
    assert "docs" in moot.run("route", "How long does delivery take?").stdout.partition(".")[0]
    assert "Would call: analyst." in moot.run("route", "What is the total?", "--attach", "orders.csv").stdout
