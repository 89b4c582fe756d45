"""A past run, kept as a case, does the same again."""

import asyncio

import pytest

from moot import File, Question, Refusal, Team, TeamError
from moot.evaluation.adding import add_case
from moot.evaluation.case_file import read_cases
from moot.evaluation.running import run_cases
from moot.evaluation.subject import Subject


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evals" / "cases.yaml"


def add(team, path, run):
    return add_case(path, team._client.store, run.run_id)


async def attempts(team, path):
    results = await run_cases(Subject(team._client), read_cases(path), jobs=1, repeat=1, on_attempt=lambda *_: None)
    return [result.attempts[0] for result in results]


def asking(question):
    return lambda job: f"{question} {job.answer}" if job.answer else Question(question)


@pytest.mark.parametrize("name", ["cases.yaml", "cases.jsonl"])
async def test_a_conversation_is_asked_again_with_all_that_it_had(path, name):
    path, heard = path.with_name(name), []

    def clerk(job):
        heard.append((job.text, job.data, list(job.files), job.answer, dict(job.shared)))
        return "Done." if job.answer else Question("Which order?")

    files = [File.of("../../a b.csv", b"\xff1", "text/x-orders"), File("link", "text/html", "https://example.com/a")]
    async with Team({"clerk": clerk, "other": lambda job: "No."}, {"main": "clerk"}) as team:
        first = await team.ask("Look:\n  this", files=files, data={"n": 0}, shared={"plan": "pro"})
        await team.answer(first.run_id, "007")
        second = await team.ask("And now?", thread=first.thread, to=["clerk", "other"])
        second = await team.answer(second.run_id, "no")
        await team.ask("Later", thread=first.thread, to="other")
        assert "calls to clerk, other" in await add(team, path, second)
        assert "Nothing was added" in await add(team, path, second)
        at_first, heard[:] = heard[:], []
        [attempt] = await attempts(team, path)
    assert (attempt.failures, attempt.answer, heard) == ([], second.answer, at_first)
    assert len(list(path.parent.glob("cases-files/*/*"))) == 1


async def test_answers_given_out_of_order_reach_the_same_agents(path):
    async with Team({"a": asking("Colour?"), "b": asking("Size?")}, {"main": {"parallel": ["a", "b"]}}) as team:
        run = await team.ask("A shirt")
        ids = {question.agent: question.id for question in run.questions}
        await team.answer(run.run_id, "large", ids["b"])
        run = await team.answer(run.run_id, "red", ids["a"])
        await add(team, path, run)
        [attempt] = await attempts(team, path)
    assert (attempt.failures, attempt.answer) == ([], run.answer)


async def test_a_retry_has_the_answers_that_it_reused(path):
    faults = [RuntimeError("down")]

    def flaky(job):
        if faults:
            raise faults.pop()
        return job.text

    flows = {"main": {"sequence": [{"question": "Who?"}, "a", "flaky"]}}
    async with Team({"a": asking("Colour?"), "flaky": flaky}, flows) as team:
        run = await team.ask("A shirt")
        await team.answer(run.run_id, "Ann")
        assert (await team.answer(run.run_id, "red")).status == "failed"
        await add(team, path, await team.retry(run.run_id))
        [attempt] = await attempts(team, path)
    assert (attempt.failures, len(attempt.runs), attempt.answer) == ([], 1, "Colour? red")


async def test_a_case_never_approves_by_itself(path):
    refunds = []
    flows = {"main": {"sequence": [{"approve": "Refund?"}, "refund"]}}
    async with Team({"refund": lambda job: refunds.append(job.text) or "Done."}, flows) as team:
        notes = []
        for answer in ("yes", "no"):
            run = await team.ask(f"Say {answer}")
            notes.append(await add(team, path, await team.answer(run.run_id, answer)))
        approved, rejected = await attempts(team, path)
    assert "approve" not in path.read_text()
    assert "answers" not in path.read_text()
    assert refunds == ["Say yes"]
    assert (approved.passed, rejected.passed) == (False, True)
    assert "`approve`" in notes[0]


@pytest.mark.parametrize("question", ["It needs you to authorise it.", "What is your password?"])
async def test_secrets_are_not_written(path, question):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    async with Team({"bank": lambda job: "In." if job.answer else Question(question)}) as team:
        run = await team.ask(f"Use {key}", data={"password": "tr0ub4dor"})
        said = await add(team, path, await team.answer(run.run_id, "correct horse"))
    assert not [secret for secret in (key, "tr0ub4dor", "correct horse") if secret in path.read_text() + said]
    assert read_cases(path)[0].answers == ("****",)


async def test_the_file_keeps_its_encoding_and_a_repeated_request_gets_a_name(path):
    old = '# Café\r\ncases:\r\n- {request: "Hi \\U0001F600", expect: {contains: a}}\r\n'
    path.parent.mkdir()
    path.write_bytes(old.encode("cp1252"))
    async with Team({"echo": lambda job: job.text}) as team:
        run = await team.ask("Hi 😀", to="echo")
        await add(team, path, run)
    assert path.read_bytes().startswith(old.encode("cp1252"))
    assert [case.title for case in read_cases(path)] == ["Hi 😀", f"Hi 😀 ({run.run_id})"]


async def test_what_cannot_be_added_changes_nothing(path):
    path.parent.mkdir()
    path.write_text("agents: {}\n")
    began, release = asyncio.Event(), asyncio.Event()

    async def slow(job):
        began.set()
        await release.wait()
        return "Done."

    async with Team({"slow": slow}) as team:
        with pytest.raises(Refusal, match="No run has the id"):
            await add_case(path, team._client.store, "r_unknown")
        events = team.stream("Hi")
        run = await anext(events)
        await began.wait()
        with pytest.raises(Refusal, match="still working"):
            await add(team, path, run)
        release.set()
        assert [event async for event in events][-1].run.status == "completed"
        with pytest.raises(TeamError, match="unknown key 'agents'"):
            await add(team, path, run)
    assert path.read_text() == "agents: {}\n"
