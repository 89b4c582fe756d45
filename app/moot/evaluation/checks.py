"""What a run lacks of what a case expects. Each check gives a sentence for each fault."""

import asyncio
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from moot.evaluation.cases import Expect
from moot.evaluation.results import CheckFailure
from moot_coordinator.flows.sandbox import patterns
from moot_coordinator.journal.run_view import OpenQuestion, Run, with_choices
from moot_core.text import read_json, shorten

_PATTERN_SECONDS = 2
_LONGEST_QUOTE = 200


def quoted(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(shorten(value, _LONGEST_QUOTE), ensure_ascii=False)
    return shorten(json.dumps(value, ensure_ascii=False), _LONGEST_QUOTE)


def said_by(run: Run) -> str:
    """What the requester would read: the answer, or else the error or the open questions."""
    if run.error:
        return run.error.message
    if run.questions:
        return "\n".join(with_choices(question.text, question.choices) for question in run.questions)
    return run.answer


def agents_called(runs: Sequence[Run]) -> list[str]:
    return sorted({step.agent for run in runs for step in run.steps})


async def check_run(run: Run, expect: Expect | None) -> list[CheckFailure]:
    """All but the cost and the judge. The text of a run that stopped in the wrong way is not looked at."""
    wrong_status = list(_check_status(run, _expected_status(run, expect)))
    faults = {"status": wrong_status}
    if expect and expect.agents is not None:
        faults["agents"] = list(_check_agents(run, expect.agents))
    if expect and not wrong_status:
        text = said_by(run)
        folded = text.casefold()
        lacking = [part for part in expect.contains if part.casefold() not in folded]
        unwanted = [part for part in expect.not_contains if part.casefold() in folded]
        faults["contains"] = [f"the answer lacks {quoted(part)}" for part in lacking]
        faults["not_contains"] = [f"the answer has {quoted(part)}" for part in unwanted]
        if expect.matches:
            faults["matches"] = await asyncio.to_thread(list, _check_patterns(text, expect.matches))
        if expect.data is not None:
            faults["data"] = list(_check_data(run, expect.data))
    return [CheckFailure(check=check, message=message) for check, messages in faults.items() for message in messages]


def _expected_status(run: Run, expect: Expect | None) -> str | None:
    """A case that expects no agent to be called is met by a run that fails because nobody fits."""
    if expect is None:
        return None
    is_unwanted = expect.agents == () and run.error is not None and run.error.code == "no_agent"
    if is_unwanted and expect.status is None:
        return "failed"
    return expect.status


def _check_status(run: Run, expected: str | None) -> Iterator[str]:
    """With no status expected, the run must complete and have no gap."""
    if run.status != (expected or "completed"):
        yield f"expected {expected or 'completed'}, but {_how_it_stopped(run)}"
    elif run.partial and expected is None:
        yield f"the answer is partial, which only `status: completed` accepts. {' '.join(run.gaps)}"


def _how_it_stopped(run: Run) -> str:
    if run.status == "canceled":
        return "it was canceled"
    if run.error:
        return f"it failed ({run.error.code}): {run.error.message}"
    if run.questions:
        return f"it waits. {' '.join(map(_why_open, run.questions))}"
    return f"it is {run.status}"


def _why_open(question: OpenQuestion) -> str:
    if question.by:
        return f"Only {' or '.join(question.by)} can approve {quoted(question.text)}, and a case never does."
    if question.kind == "approval":
        return f"No unused entry of `approve` is part of {quoted(question.text)}, in whole words."
    return f"`answers` has none left for {quoted(with_choices(question.text, question.choices))}."


def _check_agents(run: Run, expected: Collection[str]) -> Iterator[str]:
    called = agents_called([run])
    if set(called) == set(expected):
        return
    message = f"expected {', '.join(sorted(expected)) or 'nobody'}, but it called {', '.join(called) or 'nobody'}"
    if run.routing:
        message += f". {run.routing[0].reason}"
    yield message


def _check_patterns(text: str, expected: Sequence[str]) -> Iterator[str]:
    for pattern in expected:
        try:
            found, _ = patterns.search(pattern, text, _PATTERN_SECONDS)
        except TimeoutError:
            yield (
                f"/{pattern}/ took over {_PATTERN_SECONDS} s. "
                "Simplify it: a repeat within a repeat, such as (a+)+, is the usual cause"
            )
        else:
            if found is not True:
                yield f"the answer does not match /{pattern}/"


def _check_data(run: Run, expected: Any) -> Iterator[str]:
    data = run.data
    if data is None:
        with suppress(ValueError):
            data = read_json(run.answer)
    if data is None:
        yield "the answer has no data, and is not JSON"
    else:
        yield from _differences("data", expected, data)


def _differences(place: str, expected: Any, found: Any) -> Iterator[str]:
    """An object may have more keys than are expected. A list has the same items, in order."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            if key in found:
                yield from _differences(f"{place}.{key}", value, found[key])
            else:
                yield f"{place}.{key} is missing"
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for index, value in enumerate(expected):
            yield from _differences(f"{place}[{index}]", value, found[index])
    elif expected != found or isinstance(expected, bool) != isinstance(found, bool):
        yield f"{place} is {quoted(found)}, not {quoted(expected)}"


def check_cost(runs: Sequence[Run], most: float, free: Collection[str]) -> Iterator[str]:
    """Tokens with no cost have an unknown one, unless their agent is among the `free`."""
    cost = round(sum(run.usage.cost for run in runs), 10)
    unpriced = {step.agent for run in runs for step in run.steps if step.tokens and not step.cost}.difference(free)
    if cost > most:
        yield f"it cost ${cost:g}, which is over ${most:g}"
    elif unpriced:
        yield (
            f"the cost is unknown, since {' and '.join(sorted(unpriced))} reported tokens but no cost. "
            "Give the model a `price`, or remove `max_cost`"
        )


def unmetered_agents(runs: Sequence[Run]) -> list[str]:
    """Those that said nothing of what they used. A plain function is one, but so may be another's model."""
    metered = {step.agent for run in runs for step in run.steps if step.tokens or step.cost}
    return [agent for agent in agents_called(runs) if agent not in metered]
