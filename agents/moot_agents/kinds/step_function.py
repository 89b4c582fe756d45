"""A function that a step has as its router, supervisor or merger. It is spared the prompt and the JSON."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from moot_agents.kinds.function import PythonAgent, result_of
from moot_agents.outcome import as_outcome
from moot_core import Handler, Job, Limits, Question, Reply

_DECISION = re.compile(r'\s*(```\w*\s*)?\{\s*"(agents|calls|answer|reason|confidence)"')


class StepFunctionAgent(PythonAgent):
    def _handler(self, function: Callable[[Job], Any], limits: Limits) -> Handler:
        return partial(_handle, function, limits)


async def _handle(function: Callable[[Job], Any], limits: Limits, job: Job) -> Reply | Question:
    # The prompt describes every agent, so a test such as `"refund" in job.text` would hold for any request.
    job.data = job.data | {"prompt": job.text}
    job.text = job.data["request"]
    role = job.data["role"]
    result = await result_of(function, job, limits)
    if role == "router":
        return as_outcome(_as_choice(result))
    if role == "supervisor":
        return as_outcome(_as_orders(result))
    return as_outcome(result)


def _as_choice(result: Any) -> Any:
    if result is None:
        return {"agents": []}
    if _is_words(result):
        return {"agents": [result]}
    if isinstance(result, list | tuple):
        return {"agents": result}
    return result


def _as_orders(result: Any) -> Any:
    if _is_words(result):
        return {"answer": result}
    if isinstance(result, list | tuple):
        return {"calls": result}
    return result


def _is_words(result: Any) -> bool:
    """As against a decision in JSON, which a function has if it passed the prompt on to a model."""
    return isinstance(result, str) and not _DECISION.match(result)
