"""What a model is sent, and what its caller gets back."""

import json

import pytest

from moot import File, Job, ModelAgent, Team
from moot_agents.kinds.base import AgentContext
from moot_core import Channel, Limits
from tests.support.openai_server import TOKENS, TOKENS_IN, TOKENS_OUT, Refuse, call

WRITER = {"instructions": "Be brief."}
SCORE = {"type": "object", "properties": {"score": {"type": "integer", "maximum": 10}}, "required": ["score"]}


async def test_the_reply_is_streamed_and_its_tokens_counted(team_of, model):
    model.script("Tides follow the moon.")
    async with team_of(writer={"instructions": "Say {{ 7*7 }}.", "temperature": 0, "max_tokens": 40}) as team:
        events = [event async for event in team.stream("Explain {{ 7*7 }} tides")]
    run, (seen,) = events[-1].run, model.seen
    assert "".join(event.text for event in events if event.type == "chunk") == run.answer == "Tides follow the moon."
    assert (seen.instructions, seen.prompt) == ("Say {{ 7*7 }}.", "Explain {{ 7*7 }} tides")
    assert (seen.body["temperature"], seen.body["max_completion_tokens"]) == (0, 40)
    assert (run.usage.tokens, run.usage.cost) == (TOKENS, 0)


async def test_words_are_passed_on_as_they_arrive(model, tmp_path):
    model.script("Tides follow the moon.")
    chunks = []
    async with ModelAgent(model=model.spec).open("writer", AgentContext(None, tmp_path, Limits())) as (handle, _):
        await handle(Job("Explain tides", channel=Channel(chunk=chunks.append)))
    assert chunks == ["Tides", " follow", " the", " moon."]


async def test_an_agents_own_model_wins_and_a_known_one_has_a_cost(team_of, model):
    model.script("Hello.")
    async with team_of(writer={"model": {"url": model.url, "name": "gpt-4o-mini", "key": "own-key"}}) as team:
        run = await team.ask("Hi")
    assert (model.seen[0].body["model"], model.seen[0].headers["authorization"]) == ("gpt-4o-mini", "Bearer own-key")
    assert run.usage.cost == pytest.approx((TOKENS_IN * 0.15 + TOKENS_OUT * 0.60) / 1e6)


async def test_history_is_kept_for_each_thread_and_bounded(team_of, model):
    model.script("one", "two", "other", "three", "four", "five", "six")
    async with team_of(writer=WRITER) as team:
        thread = (await team.ask("first")).thread
        await team.ask("second", thread=thread)
        await team.ask("elsewhere")
        for letter in "abc":
            await team.ask(letter * 50_000, thread=thread)
        await team.ask("last", thread=thread)
    said = [seen.said("user", "assistant") for seen in model.seen]
    assert said[1:3] == [["first", "one", "second"], ["elsewhere"]]
    assert [text[:4] for text in said[-1]] == ["bbbb", "four", "cccc", "five", "last"]
    assert sum(map(len, said[-1])) < 60_000


async def test_data_and_files_reach_the_model_and_a_link_is_not_opened(team_of, model):
    model.script("Seen.")
    files = [
        File.of("notes.txt", "\ufeffcafé".encode()),
        File.of("dot.png", b"\x89PNG\0"),
        File.of("all.zip", b"PK\0\0"),
        File("far.png", "image/png", f"{model.url}/far.png"),
    ]
    async with team_of(writer=WRITER) as team:
        await team.ask("Look", data={"order": 17}, files=files)
    (seen,) = model.seen
    assert 'Data:\n{"order": 17}\n\nAttached file notes.txt:\ncafé' in seen.prompt
    assert "all.zip (application/zip, 4 bytes) is not text in UTF-8" in seen.prompt
    assert f"Attached link far.png: {model.url}/far.png" in seen.prompt
    images = [part["image_url"]["url"] for part in seen.body["messages"][-1]["content"] if "image_url" in part]
    assert images == [files[1].uri]


async def test_a_structured_reply_is_not_sent_on_twice(team_of, model):
    model.script("Done.")
    flows = {"main": {"sequence": ["source", {"call": "writer", "instructions": "Describe this."}]}}
    async with team_of(flows, source={"replies": [{"b": 1, "a": 2}]}, writer=WRITER) as team:
        await team.ask("Go")
    assert model.seen[0].prompt == 'Describe this.\n\n{"b": 1, "a": 2}'


async def test_output_that_breaks_the_schema_is_sent_back(team_of, model):
    model.script({"score": 11}, 'Here:\n```json\n{"score": 9}\n```')
    async with team_of(judge={"output": SCORE}) as team:
        run = await team.ask("Rate it")
    assert (run.data, run.answer) == ({"score": 9}, '{"score": 9}')
    assert model.seen[0].body["response_format"]["json_schema"]["schema"]["required"] == ["score"]
    assert "$.score: 11 is greater than the maximum of 10" in model.seen[1].prompt


async def test_output_that_never_fits_fails_with_the_reason_and_the_tokens(team_of, model):
    model.script("nine", "nine!", {"grade": 9})
    async with team_of(judge={"output": SCORE}) as team:
        run = await team.ask("Rate it")
    assert (run.error.code, run.usage.tokens) == ("bad_reply", 3 * TOKENS)
    assert "'score' is a required property" in run.error.message


async def test_output_may_be_a_list_and_may_follow_tools(team_of, model):
    model.script(call("calculate", expression="6*7"), {"score": 7}, ["a", "b"])
    agents = {"judge": {"output": SCORE, "tools": ["calculate"]}, "lister": {"output": {"type": "array"}}}
    async with team_of(**agents) as team:
        assert (await team.ask("Rate", to="judge")).data == {"score": 7}
        assert (await team.ask("List", to="lister")).data == ["a", "b"]
    assert not any("response_format" in seen.body for seen in model.seen)


async def test_a_server_that_cannot_enforce_a_schema_is_asked_in_words(team_of, model):
    model.refuses = {"response_format"}
    model.script({"score": 3})
    async with team_of(judge={"output": SCORE}) as team:
        assert (await team.ask("Rate it")).data == {"score": 3}
    assert model.seen[-1].body["stream"]
    assert json.loads(model.seen[-1].instructions.rpartition("\n")[2]) == SCORE


async def test_a_rate_limit_is_waited_out_unless_it_outlasts_the_timeout(team_of, model):
    model.script(*[Refuse(429, headers={"Retry-After": "0"})] * 4, "At last.")
    model.script(Refuse(429, "Slow down", {"Retry-After": "3600"}))
    async with team_of(writer=WRITER) as team:
        assert (await team.ask("Hi")).answer == "At last."
        assert "HTTP 429: Slow down. Its rate limit did not lift in time" in (await team.ask("Hi")).error.message


@pytest.mark.parametrize(
    ("refusals", "code", "words"),
    [
        ([Refuse(401, "Incorrect key: sk-se***345")], "unauthorized", "refused its key. Check the model's `key`."),
        ([Refuse(400, "Bad: sk-secret-12345")] * 2, "agent_failed", "HTTP 400: Bad: ***."),
        ([Refuse(404, "No such model")], "agent_failed", "No such model. Check the model's name"),
        ([Refuse(429, "No credit", code="insufficient_quota")], "agent_failed", "Check the account's credit"),
        ([Refuse(500, "Oops", {"Retry-After": "0"})] * 3, "agent_failed", "HTTP 500: Oops."),
    ],
)
async def test_a_providers_error_is_told_without_the_key(team_of, model, refusals, code, words):
    model.script(*refusals)
    async with team_of(writer={"model": model.spec | {"key": "sk-secret-12345"}}) as team:
        run = await team.ask("Hi")
    assert run.error.code == code
    assert words in run.error.message
    assert "sk-se" not in run.error.message


async def test_the_openai_key_is_not_sent_to_another_server(team_of, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    model.script("Hello.")
    async with team_of(writer=WRITER) as team:
        await team.ask("Hi")
    assert "sk-for" not in str(model.seen[0].headers)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("openai:gpt-5", "needs OPENAI_API_KEY"),
        pytest.param("anthropic:claude-sonnet-4-5", "needs ANTHROPIC_API_KEY", marks=pytest.mark.slow),
        pytest.param("google:gemini-2.5-flash", "needs GOOGLE_API_KEY", marks=pytest.mark.slow),
        ("openrouter:openai/gpt-5", "needs OPENROUTER_API_KEY"),
        ("deepseek:deepseek-chat", "needs DEEPSEEK_API_KEY"),
        ("groq:llama-3.3-70b-versatile", "needs GROQ_API_KEY"),
        ("xai:grok-4", "needs XAI_API_KEY"),
        ("together:openai/gpt-oss-120b", "needs TOGETHER_API_KEY"),
        ("fireworks:accounts/fireworks/models/gpt-oss-120b", "needs FIREWORKS_API_KEY"),
        ("ollama:qwen3:8b", "needs OLLAMA_BASE_URL"),
        ("mistral:mistral-large-latest", "needs another package"),
        ("opnai:gpt-5", "There is no provider 'opnai'"),
    ],
)
async def test_what_a_provider_lacks_is_named(in_process, name, words):
    async with Team({"writer": WRITER}, model=name) as team:
        assert words in (await team.ask("Hi")).error.message
