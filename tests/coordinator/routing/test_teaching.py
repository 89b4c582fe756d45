"""Lessons in the store and in the team's `examples`, as runs meet them."""

import asyncio
import json
import socket

import pytest

from moot import Lesson, Refusal, Team, TeamError
from moot_coordinator.journal.store.lessons import StoredLessons
from moot_coordinator.routing import lesson_book
from tests.support.actors import fails, says, wraps
from tests.support.processes import PATIENCE

BILL = "I was charged twice on my invoice and want a refund"
ODD = "Who painted the Mona Lisa?"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def desk(flows=None, agents=None, **keys):
    usual = {
        "billing": wraps("billing", "Answers questions about invoices, charges, payments and refunds."),
        "tech": wraps("tech", "Fixes crashes, error messages, login and installation problems."),
    }
    return Team(usual | (agents or {}), flows, embedding="none", **keys)


def write(path, *lessons):
    path.write_text("".join(json.dumps({"text": text, "agents": agents}) + "\n" for text, agents in lessons))


async def chosen(team, text):
    return (await team.ask(text)).routing[0].agents


async def comes_to_choose(team, text, agents):
    async with asyncio.timeout(PATIENCE):
        while await chosen(team, text) != agents:
            await asyncio.sleep(0.1)


async def test_a_lesson_counts_at_once_here_and_soon_in_another_coordinator(either_store):
    awkward = "Zoë \0 \u2028 '%s' :key \\"
    async with desk() as team, desk() as other:
        assert await chosen(other, BILL) == ["billing"]
        await team.teach(awkward, [])
        await team.teach(BILL, "tech")
        run = await team.ask(f"  {BILL.upper()}!")
        assert (run.routing[0].agents, run.routing[0].reason) == (["tech"], "A lesson sends this request to tech.")
        await comes_to_choose(other, BILL, ["tech"])
        await other.teach(BILL, ["tech", "billing"])
        await comes_to_choose(team, BILL, ["tech", "billing"])
        await team.forget(BILL.lower())
        await comes_to_choose(other, BILL, ["billing"])
        await asyncio.gather(*(each.teach(f"{id(each)} {n}", "tech") for n in range(10) for each in (team, other)))
        assert await team.lessons() == await other.lessons()
        assert (await team.lessons())[0] == Lesson(awkward, ()) and len(await team.lessons()) == 21


async def test_a_taught_text_asks_no_second_opinion_and_nobody_means_the_default():
    judge = {"python": says('{"agents": ["billing"]}'), "internal": True}
    flows = {"main": {"route": "all", "unsure": "judge", "default": {"call": "tech", "input": "odd"}}}
    async with desk(flows, {"judge": judge}) as team:
        assert [step.agent for step in (await team.ask(ODD)).steps] == ["judge", "billing"]
        await team.teach(ODD, "tech")
        assert [step.text for step in (await team.ask(ODD)).steps] == [f"tech({ODD})"]
        await team.teach(ODD, [])
        assert [step.text for step in (await team.ask(ODD)).steps] == ["tech(odd)"]


async def test_a_team_of_one_refuses_what_it_was_taught_to():
    async with Team({"only": wraps("only")}) as team:
        await team.teach(ODD, [])
        assert (await team.ask(ODD)).error.code == "no_agent"
        assert await chosen(team, BILL) == ["only"]


async def test_a_lesson_holds_while_its_agent_is_down():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        async with desk(agents={"away": f"http://127.0.0.1:{held.getsockname()[1]}"}) as team:
            await team.teach(BILL, "away")
            run = await team.ask(BILL)
    assert (run.routing[0].agents, run.error.code) == (["away"], "unreachable")


async def test_a_resumed_run_keeps_its_choice_and_a_retry_follows_the_lesson():
    flows = {"main": {"sequence": [{"route": ["billing", "tech"]}, {"question": "Good?"}, "broken"]}}
    async with desk(flows, {"broken": fails()}) as team:
        waiting = await team.ask(BILL)
        assert await team.lessons() == []
        await team.teach(BILL, "tech")
        resumed = await team.answer(waiting.run_id, "no")
        retried = await team.retry(resumed.run_id)
    assert [run.steps[0].agent for run in (resumed, retried)] == ["billing", "tech"]


async def test_what_could_never_count_is_refused(monkeypatch):
    monkeypatch.setattr(lesson_book, "MOST_LESSONS", 1)
    async with desk(agents={"hidden": {"python": says("x"), "internal": True}}) as team:
        await team.teach(BILL, "tech")
        await team.teach(BILL, "billing")
        for text, agent, message in [
            (BILL, "biling", "unknown agent 'biling'. Did you mean 'billing'"),
            (BILL, "hidden", "No route by skills can choose 'hidden'"),
            (" \n", "tech", "is empty"),
            ("x" * 10_001, "tech", "10,000 characters"),
            ("caf\udce9", "tech", "valid Unicode"),
            (ODD, "tech", "at most 1 lessons"),
        ]:
            with pytest.raises(Refusal, match=message):
                await team.teach(text, agent)
        with pytest.raises(Refusal, match="No lesson has that text"):
            await team.forget(ODD)
    async with desk({"main": {"route": "all", "by": "round-robin"}}) as team:
        with pytest.raises(Refusal, match="only in routes by skills"):
            await team.teach(BILL, "tech")


async def test_only_routes_read_lessons_and_each_is_read_once(monkeypatch):
    reads, changes = [], StoredLessons.changes

    async def counted(*arguments, **options):
        reads.append(await changes(*arguments, **options))
        return reads[-1]

    monkeypatch.setattr(StoredLessons, "changes", counted)
    async with desk() as team:
        await team.teach(ODD, "tech")
        await team.ask(BILL, to="tech")
        assert reads == []
        await team.ask(ODD)
        await team.teach(BILL, "tech")
        await team.ask(BILL)
    assert [len(rows) for rows in reads if rows] == [1, 1]


async def test_edits_to_the_examples_count_and_a_bad_one_changes_nothing(tmp_path, caplog):
    file = tmp_path / "lessons.jsonl"
    write(file, (ODD, ["billing"]), (BILL, ["tech"]))
    async with desk(examples="lessons.jsonl") as team:
        assert await chosen(team, BILL) == ["tech"]
        with pytest.raises(Refusal, match=r"lessons\.jsonl:2\. Take it out there"):
            await team.forget(BILL)
        await team.teach(BILL, [])
        assert await team.lessons() == [Lesson(ODD, ("billing",)), Lesson(BILL, ())]
        await team.forget(BILL)
        assert await chosen(team, BILL) == ["tech"]

        write(file, (ODD, ["tech"]))
        await comes_to_choose(team, ODD, ["tech"])
        write(file, (ODD, ["art"]))
        assert await team.lessons() == [Lesson(ODD, ("tech",))]
        assert "lessons.jsonl:1: The lesson names the unknown agent 'art'" in caplog.text
        team.add("art", says("Leonardo"))
        assert (await team.ask(ODD)).answer == "Leonardo"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("text,agents", "not JSON"),
        ("[]", "not an object"),
        ('{"request": "a", "agents": []}', 'no "text"'),
        ('{"text": "a", "agent": "tech"}', '"agents"'),
        ('{"text": "", "agents": []}', "empty"),
        ('{"text": "a", "agents": ["tec"]}', "Did you mean 'tech'"),
    ],
)
async def test_a_bad_line_of_the_examples_is_an_error_with_its_number(tmp_path, line, message):
    (tmp_path / "lessons.jsonl").write_text(f'{{"text": "fine", "agents": []}}\r\n\r\n{line}', "utf-16")
    with pytest.raises(TeamError, match=rf"lessons\.jsonl:3: .*{message}"):
        async with desk(examples="lessons.jsonl"):
            pass
