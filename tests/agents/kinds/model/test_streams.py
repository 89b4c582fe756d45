"""Servers that cannot stream, and replies that end before the model has finished."""

import pytest

from moot import Team
from tests.support.openai_server import TOKENS, CutOff, Refuse, call

WRITER = {"instructions": "Be brief.", "tools": ["calculate"]}


@pytest.fixture(params=["url", "OPENAI_BASE_URL", "OLLAMA_BASE_URL"])
def team(request, model, in_process, monkeypatch):
    names = {"url": model.spec, "OPENAI_BASE_URL": "openai:scripted", "OLLAMA_BASE_URL": "ollama:scripted"}
    monkeypatch.setenv(request.param, model.url)
    return Team({"writer": WRITER}, model=names[request.param])


@pytest.mark.parametrize(("refuses", "requests"), [((), 3), ({"stream_options"}, 4), ({"stream"}, 4)])
@pytest.mark.quick_cases(3)
async def test_a_server_need_not_stream(team, model, refuses, requests):
    model.streams, model.refuses = False, refuses
    model.script(call("calculate", expression="6*7") + call("calculate", expression="1+2"), "Café: 42", "Again")
    async with team:
        run = await team.ask("Sums")
        assert (run.answer, run.partial, run.usage.tokens) == ("Café: 42", False, 2 * TOKENS)
        assert [result.split()[-1] for result in model.seen[-1].results] == ["**42**", "**3**"]
        assert (await team.ask("More")).answer == "Again"
    assert len(model.seen) == requests


async def test_a_refusal_of_something_else_does_not_end_streaming(team_of, model):
    model.script(Refuse(400), Refuse(400), "Hello.", Refuse(400))
    async with team_of(writer=WRITER) as team:
        assert [(await team.ask("Hi")).status for _ in range(3)] == ["failed", "completed", "failed"]
    assert [seen.body.get("stream") for seen in model.seen] == [True, None, True, True]


async def test_the_proxy_variables_are_honoured(model, in_process, monkeypatch):
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    model.script("By proxy.")
    async with Team({"writer": WRITER}, model={"url": "http://model.invalid/v1", "name": "far"}) as team:
        assert (await team.ask("Hi")).answer == "By proxy."


async def test_a_stream_that_just_stops_is_never_the_answer(team, model):
    model.script(CutOff('Say "finish_reason": "stop"\ndata: [DONE]', None), "Whole.")
    async with team:
        run = await team.ask("Hi")
        assert (run.status, run.answer) == ("failed", "")
        assert "cut off in mid-stream" in run.error.message
        run = await team.ask("Hi")
        assert (run.answer, run.partial) == ("Whole.", False)


async def test_a_stream_that_says_only_done_is_whole(team_of, model):
    model.script(CutOff("The end.", None, done=True))
    async with team_of(writer=WRITER) as team:
        run = await team.ask("Hi")
    assert (run.answer, run.partial) == ("The end.", False)


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("length", "token limit"),
        ("content_filter", "content filter"),
        ("abort", "gave up"),
    ],
)
async def test_a_reply_that_ends_short_is_labelled_and_half_an_output_fails(team_of, model, streams, reason, words):
    model.streams = streams
    model.script(CutOff("Once upon a", reason), CutOff('{"story": "Once', reason))
    async with team_of(writer=WRITER, judge={"output": {"type": "object"}}) as team:
        run = await team.ask("A story", to="writer")
        assert (run.answer, run.partial) == ("Once upon a", True)
        assert words in run.gaps[0]
        run = await team.ask("A story", to="judge")
        assert run.error.code == "bad_reply"
        assert words in run.error.message
