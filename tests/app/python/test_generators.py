"""A function that yields its reply."""

import asyncio
import threading
import time

import pytest

from moot import AgentError, Question, Reply, Team, Usage
from tests.support.actors import play
from tests.support.processes import soon


def yields(*items):
    def agent(job):
        for item in items:
            if isinstance(item, Exception):
                raise item
            yield item

    return agent


def as_async(function):
    async def agent(job):
        for item in function(job):
            yield item

    return agent


either_kind = pytest.mark.parametrize("kind", [lambda function: function, as_async], ids=["sync", "async"])


@either_kind
async def test_pieces_arrive_while_it_works_and_a_cancel_stops_it(kind):
    stopped = threading.Event()

    def endless(job):
        try:
            while True:
                yield "more "
                time.sleep(0.005)
        finally:
            stopped.set()

    async with Team({"talker": kind(endless)}) as team:
        async for event in team.stream("Go"):
            if event.type == "chunk" and not stopped.is_set():
                assert event.final
                assert (await team.cancel(event.run_id)).status == "canceled"
                await soon(stopped.is_set)
    assert event.run.status == "canceled"


@either_kind
async def test_what_may_be_yielded(kind):
    cases = {
        "text": (("a", "", "b"), ("ab", None, 0)),
        "with_data": (("a", {"n": 1}), ("a", {"n": 1}, 0)),
        "with_usage": (("a", Reply("", usage=Usage(7))), ("a", None, 7)),
        "replaced": (("draft", Reply("final")), ("final", None, 0)),
    }
    async with Team({name: kind(yields(*items)) for name, (items, _) in cases.items()}) as team:
        for name, (_, expected) in cases.items():
            run = await team.ask("Go", to=name)
            assert (run.answer, run.data, run.usage.tokens) == expected


@either_kind
async def test_a_failure_half_way_gives_no_answer(kind):
    cases = {
        "raises": (("a", AgentError("Out of ink.")), "Out of ink."),
        "number": (("a", 3), "It yielded int"),
        "goes_on": ((Reply("a"), "b"), "Yield that last"),
        "floods": (["x" * 30_000] * 4, "limits.reply_bytes"),
    }
    agents = {name: kind(yields(*items)) for name, (items, _) in cases.items()}
    async with Team(agents, limits={"reply_bytes": 100_000}) as team:
        for name, (_, message) in cases.items():
            run = await team.ask("Go", to=name)
            assert run.status == "failed"
            assert message in run.error.message


@either_kind
async def test_a_yielded_question_ends_the_call_and_its_answer_begins_another(kind):
    def asks(job):
        if job.answer is None:
            yield "Looking. "
            yield Question("Which?")
        yield f"Chose {job.answer}."

    async with Team({"asks": kind(asks)}) as team:
        run = await team.answer((await team.ask("Go")).run_id, "red")
    assert run.answer == "Chose red."


async def test_a_generator_may_return_its_data_or_a_question():
    def counts(job):
        yield "One."
        return {"n": 1} if job.text == "data" else Question("More?")

    data, question = await asyncio.gather(play("c", "data", c=counts), play("c", "ask", c=counts))
    assert (data.answer, data.data, question.questions[0].text) == ("One.", {"n": 1}, "More?")


@pytest.mark.slow
async def test_it_streams_from_a_process_of_its_own(moot):
    moot.write("poet.py", "def write(job):\n    yield 'Roses '\n    yield 'are red'\n")
    async with Team.load(moot.write("moot.yaml", "agents: {poet: {python: 'poet:write'}}")) as team:
        events = [event async for event in team.stream("Go")]
    assert "".join(event.text for event in events if event.type == "chunk") == "Roses are red"
    assert events[-1].run.answer == "Roses are red"
