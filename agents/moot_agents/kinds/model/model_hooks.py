"""`before_model` and `after_model`: what the model may read of a request, and what the caller may read of its reply."""

import hashlib
import re
from dataclasses import replace

from pydantic_ai import ModelMessage, ModelRetry, UserContent

from moot_agents.kinds.model.hooks import HookFailed, JobHooks, as_reply, unusable
from moot_agents.kinds.model.json_output import Shape
from moot_agents.kinds.model.prompts import (
    HISTORY_TURNS,
    as_recalled,
    joined,
    prompt_of,
    recalled,
    text_and_media,
)
from moot_core import AgentError, Reply

# In a conversation's state: what `before_model` made of each request, by its digest. The history has the originals.
# True is a request that it left as it was, and False one that it kept from the model.
_PASSED = "moot.before_model"
# What a coordinator puts before a request, for an agent that has missed some of the thread, or that decides.
_EARLIER_TURNS = (
    ("Earlier in this conversation:\n\n", re.compile(r"\n\n---\n\n")),
    ("# Earlier in this conversation\n\n", re.compile(r"\n\n(?=# (?:Request|What the user first asked)\n)")),
)

Prompt = tuple[str | list[UserContent], list[ModelMessage]]


async def passed_prompt(hooks: JobHooks) -> Prompt | Reply:
    """The request and the history as the model may read them, or the reply that stands in for the call."""
    job = hooks.job
    if not hooks.has("before_model"):
        return prompt_of(job), recalled(job.history)
    history = await _passed_history(hooks)
    text, media = text_and_media(prompt_of(job))
    passed = await _passed_request(hooks, text)
    if isinstance(passed, Reply):
        job.state[_PASSED][_digest(job.text)] = False
        return passed
    if text == job.text:  # Data and attachments are not recalled, so a request that has them is passed again alone.
        job.state[_PASSED][_digest(text)] = passed == text or as_recalled(passed)
    return joined(passed, media), recalled(history)


async def passed_text(hooks: JobHooks, text: str) -> str | Reply:
    passed = await hooks.call("before_model", text)
    if passed is None:
        return text
    if isinstance(passed, str):
        return as_reply("before_model", passed).text
    if isinstance(passed, Reply):
        return passed
    raise unusable("before_model", passed, "a str or a Reply")


async def _passed_request(hooks: JobHooks, text: str) -> str | Reply:
    """Earlier turns that the hook stops are left out, or one bad turn would stop every later one."""
    alone = _without_earlier_turns(text)
    if alone != text:
        passed = await _passed_or_none(hooks, text)
        if passed is not None:
            return passed
    return await passed_text(hooks, alone)


def _without_earlier_turns(text: str) -> str:
    for heading, end in _EARLIER_TURNS:
        before, _, rest = text.partition(heading)
        found = end.search(rest)
        if found:
            return before + rest[found.end() :]
    return text


async def _passed_or_none(hooks: JobHooks, text: str) -> str | None:
    try:
        passed = await passed_text(hooks, text)
    except HookFailed:
        raise
    except AgentError:
        return None
    return passed if isinstance(passed, str) else None


async def _passed_history(hooks: JobHooks) -> list[dict[str, str]]:
    job = hooks.job
    known = job.state.get(_PASSED, {})
    kept: dict[str, str | bool] = {}
    history = []
    for turn in job.history[-HISTORY_TURNS:]:
        key = _digest(turn["request"])
        if key not in known:
            passed = await _passed_or_none(hooks, turn["request"])
            known[key] = False if passed is None else as_recalled(passed)
        kept[key] = known[key]
        if kept[key] is True:
            history.append(turn)
        elif kept[key]:
            history.append({**turn, "request": known[key]})
    job.state[_PASSED] = kept
    return history


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


async def passed_reply(hooks: JobHooks, reply: Reply, shape: Shape | None) -> Reply:
    """Nothing of the model's text or data is left in a reply that the hook replaced."""
    result = await hooks.call("after_model", reply.text)
    if result is None or result == reply.text:
        return reply
    passed = as_reply("after_model", result)
    if shape and not isinstance(result, Reply):
        try:
            passed = Reply.of_data(shape.read(passed.text))
        except ModelRetry as error:
            message = "Its after_model hook returned text that does not fit the schema. Keep the JSON, or use a Reply."
            raise HookFailed(message, code="bad_reply") from error
    return replace(passed, gaps=reply.gaps)
