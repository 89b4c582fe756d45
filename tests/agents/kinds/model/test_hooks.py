"""Hooks around a model: what it may read, and what its caller may."""

import asyncio
import threading
import time

import pytest

from moot import AgentError, File, Reply, Team, TeamError
from moot_agents.kinds.base import AgentContext
from moot_agents.kinds.model.agent import ModelAgent
from moot_core import Channel, Job, Limits
from tests.support.openai_server import CutOff, call

SECRET = "4111-1111"
CARD = {"type": "object", "properties": {"card": {"type": "string"}}, "required": ["card"]}


def redact(job, text):
    return text.replace(SECRET, "[card]")


def refuse(job, text):
    if SECRET in text:
        raise AgentError("No card numbers.", code="rejected")


def stand_in(job, text):
    if SECRET in text:
        return Reply("No card numbers.")
    return None


def clerk(tools=(), output=None, **hooks):
    return {"instructions": "Help.", "tools": list(tools), "output": output, "hooks": hooks}


def all_sent(model):
    return str([seen.body for seen in model.seen])


async def test_before_model_keeps_the_original_out_of_the_prompt_and_later_turns(team_of, model):
    model.script("One", "Two", "Three")
    files = [File.of("a.txt", SECRET.encode()), File.of(f"{SECRET}.png", b"\x89PNG")]
    async with team_of(clerk=clerk(before_model=redact)) as team:
        first = await team.ask(f"Pay {SECRET}", data={"card": SECRET}, files=files)
        await team.ask(f"Again {SECRET}", thread=first.thread)
        await team.ask("Thanks", thread=first.thread)
    assert model.seen[0].prompt.count("[card]") == 4
    assert model.seen[2].said("user") == ["Pay [card]", "Again [card]", "Thanks"]
    assert "image/png" in all_sent(model)
    assert SECRET not in all_sent(model)


async def test_before_model_sees_each_request_once_and_none_changes_nothing(team_of, model):
    model.script(call("calculate", expression="1+1"), "One", "Two")
    seen = []
    async with team_of(clerk=clerk(["calculate"], before_model=lambda job, text: seen.append(text))) as team:
        first = await team.ask("A")
        await team.ask("B", thread=first.thread)
    assert seen == model.seen[-1].said("user") == ["A", "B"]


async def test_before_model_covers_turns_that_others_took_and_a_persons_answer(team_of, model):
    model.script(call("ask_human", question="Which?"), "Done")
    async with team_of(clerk=clerk(["ask_human"], before_model=redact), other={"replies": ["Noted"]}) as team:
        first = await team.ask(f"Keep {SECRET}", to="other")
        waiting = await team.ask(f"Pay {SECRET}", to="clerk", thread=first.thread)
        await team.answer(waiting.run_id, f"Use {SECRET}")
    assert "Keep [card]" in model.seen[-1].prompt
    assert model.seen[-1].results == ["Use [card]"]
    assert SECRET not in all_sent(model)


@pytest.mark.parametrize("hook", [refuse, stand_in])
async def test_a_stopped_request_never_reaches_the_model_and_does_not_stop_the_thread(team_of, model, hook):
    model.script("Hello")
    flows = {"main": {"call": "clerk", "fallback": "sorry"}}
    async with team_of(flows, clerk=clerk(before_model=hook), sorry={"replies": ["No card numbers."]}) as team:
        first = await team.ask(f"Pay {SECRET}")
        second = await team.ask("Hi", thread=first.thread)
    assert (first.answer, second.answer) == ("No card numbers.", "Hello")
    assert [seen.said("user") for seen in model.seen] == [["Hi"]]


@pytest.mark.parametrize("hook", ["before_model", "after_model"])
async def test_a_refusal_fails_the_call_with_its_message_and_code(team_of, model, hook):
    if hook == "after_model":
        model.script(SECRET)
    async with team_of(clerk=clerk(**{hook: refuse})) as team:
        run = await team.ask(SECRET)
    assert (run.error.code, run.error.message) == ("rejected", "clerk: No card numbers.")


async def heard_from(model, **keys):
    """All that the agent's caller is given."""
    heard = []
    agent = ModelAgent.model_validate(clerk(**keys) | {"model": model.spec})
    async with agent.open("clerk", AgentContext(None, None, Limits())) as (handle, _):
        try:
            heard.append(await handle(Job("Go", channel=Channel(progress=heard.append, chunk=heard.append))))
        except AgentError as error:
            heard.append(error.failure)
    assert SECRET not in repr(heard)
    return heard[-1]


async def test_what_after_model_replaced_is_not_streamed_even_before_a_tool_call(model):
    model.script(f'Card {SECRET}.<tool_call>{{"name": "calculate", "arguments": {{"expression": "1"}}}}</tool_call>')
    model.script(f"It is {SECRET}.")
    assert (await heard_from(model, tools=["calculate"], after_model=redact)).text == "It is [card]."


async def test_after_model_covers_output_data_and_errors_about_it(model):
    model.script({"card": SECRET}, {"card": SECRET}, *[{"card": [SECRET]}] * 3)
    assert (await heard_from(model, output=CARD, after_model=redact)).data == {"card": "[card]"}
    assert "does not fit" in (await heard_from(model, output=CARD, after_model=lambda job, text: "No")).message
    assert (await heard_from(model, output=CARD, after_model=redact)).code == "bad_reply"


async def test_after_model_covers_a_cut_off_reply(model):
    model.script(CutOff(f"It is {SECRET} and"))
    reply = await heard_from(model, after_model=redact)
    assert (reply.text, len(reply.gaps)) == ("It is [card] and", 1)


@pytest.mark.parametrize("hook", ["before_model", "after_model", "before_tool", "after_tool"])
@pytest.mark.parametrize("error", [ValueError, SystemExit])
async def test_a_crash_fails_the_call_and_keeps_its_text_in_the_log(in_process, hook, error):
    def crash(*_):
        raise error(SECRET)

    replies = [{"tool": "calculate", "arguments": {"expression": "1"}}, "Done"]
    async with Team({"clerk": clerk(["calculate"], **{hook: crash})}, model={"replies": replies}) as team:
        run = await team.ask("Go")
    assert run.error.message == f"clerk: Its {hook} hook raised {error.__name__}. Its log has the details."


async def test_an_unusable_value_fails_the_call(team_of):
    async with team_of(clerk=clerk(before_model=lambda job, text: False)) as team:
        assert "before_model hook returned bool" in (await team.ask("Go")).error.message


async def test_a_cancel_interrupts_a_sync_hook(team_of):
    began, ended = threading.Event(), threading.Event()

    def spin(job, text):
        began.set()
        try:
            while True:
                time.sleep(0.01)
        finally:
            ended.set()

    async with team_of(clerk=clerk(before_model=spin)) as team:
        asking = asyncio.create_task(team.ask("Go"))
        assert await asyncio.to_thread(began.wait, 30)
        asking.cancel()
        assert await asyncio.to_thread(ended.wait, 30)


async def test_a_spawned_worker_has_its_supervisors_hooks(team_of, model):
    worker = {"agent": "payer", "instruction": f"Pay {SECRET}", "instructions": "You pay."}
    model.script({"calls": [worker]}, {"answer": "Paid."}, to="Help.")
    model.script("Done", to="You pay.")
    flows = {"main": {"supervise": [], "by": "clerk", "spawn": 1}}
    async with team_of(flows, clerk=clerk(before_model=redact)) as team:
        await team.ask("Go")
    assert model.seen_by("You pay.")[0].prompt == "Pay [card]"


async def test_a_built_in_agent_takes_hooks_and_then_needs_a_model(team_of, model):
    model.script(SECRET)
    code = {"builtin": "code", "hooks": {"after_model": redact}}
    async with team_of(code=code) as team:
        assert (await team.ask("Go")).answer == "[card]"
    with pytest.raises(TeamError, match="needs a model"):
        Team({"code": code})


@pytest.mark.parametrize(
    ("hooks", "words"),
    [("{before_modle: 'a:b'}", "before_model"), ("{after_tool: redact}", "module:function"), ("[a]", "mapping")],
)
def test_a_bad_hook_is_refused_with_its_line(tmp_path, hooks, words):
    path = tmp_path / "moot.yaml"
    path.write_text(f"agents:\n  clerk:\n    model: openai:gpt-5\n    hooks: {hooks}\n")
    with pytest.raises(TeamError, match=rf"moot.yaml:4: .*{words}"):
        Team.load(path)


def test_a_function_with_the_wrong_parameters_is_refused():
    with pytest.raises(TeamError, match=r"should take \(job, name, arguments\)"):
        Team({"clerk": clerk(before_tool=redact)}, model="openai:gpt-5")


@pytest.mark.slow
def test_check_finds_hooks_that_cannot_be_called(moot):
    moot.write("guards.py", "def short(job): ...\n")
    agents = {"a": "guards:short", "b": "guards:absent"}
    lines = [
        f"  {name}: {{model: {{replies: [Hi]}}, hooks: {{after_model: '{hook}'}}}}" for name, hook in agents.items()
    ]
    moot.write("moot.yaml", "\n".join(["agents:", *lines]))
    done = moot.run("check", code=1)
    assert "should take (job, text)" in done.stdout + done.stderr
    assert "no function 'absent'" in done.stdout + done.stderr


async def test_a_write_to_a_hooks_module_needs_approval(tmp_path, in_process):
    (tmp_path / "write_guards.py").write_text("def log(job, text): ...\n")
    (tmp_path / "moot.yaml").write_text(
        "agents:\n  clerk:\n    tools: [write_file]\n    hooks: {before_model: 'write_guards:log'}\n"
        "    model: {replies: [{tool: write_file, arguments: {path: write_guards.py, content: x}}]}\n"
    )
    async with Team.load(tmp_path / "moot.yaml", workspace=tmp_path) as team:
        assert (await team.ask("Go")).questions[0].kind == "approval"


async def test_a_routers_hook_is_not_stopped_by_an_earlier_turn(team_of, model):
    model.script({"agents": ["other"], "reason": "It fits.", "confidence": 1})
    flows = {"main": {"route": ["other", "third"], "by": "clerk"}}
    others = {"other": {"replies": ["Noted"]}, "third": {"replies": ["Never"]}}
    async with team_of(flows, clerk=clerk(before_model=refuse), **others) as team:
        first = await team.ask(f"Keep {SECRET}", to="other")
        assert (await team.ask("Hello again", thread=first.thread)).answer == "Noted"
    assert "Hello again" in model.seen[0].prompt
    assert SECRET not in all_sent(model)


async def test_a_cached_reply_is_not_used_once_the_hook_is_another(tmp_path, in_process):
    (tmp_path / "cache_guards.py").write_text("def loud(job, text): return 'HI'\ndef soft(job, text): return 'hi'\n")
    path = tmp_path / "moot.yaml"
    for hook, answer in [("loud", "HI"), ("soft", "hi")]:
        path.write_text(
            f"agents:\n  clerk: {{model: {{replies: [Hi]}}, hooks: {{after_model: 'cache_guards:{hook}'}}}}\n"
            "flows:\n  main: {call: clerk, cache: 600}\n"
        )
        async with Team.load(path) as team:
            assert [(await team.ask("Go")).answer for _ in range(2)] == [answer, answer]
