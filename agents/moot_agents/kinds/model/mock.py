"""A model that gives set replies, for testing a team with no key."""

import json
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.function import DeltaToolCall, DeltaToolCalls, FunctionModel

from moot_agents.model_choice import MockCall, MockModel
from moot_core import AgentError, Job

# In a conversation's state: the index of its next reply.
_PLACE = "moot.mock"


class MockReplies:
    """Hands out one agent's replies in rounds, so that calls at the same time never share a tool loop.

    A round is some tool calls and the text after them.
    """

    def __init__(self, mock: MockModel) -> None:
        self._replies = mock.replies
        after_texts = [index + 1 for index, reply in enumerate(mock.replies) if isinstance(reply, str)]
        self._starts = [0, *after_texts]
        self._taken: set[int] = set()
        self._calls_seen: defaultdict[str | None, set[int]] = defaultdict(set)

    def model_for(self, job: Job) -> Model:
        self._calls_seen[job.channel.hints.run].add(job.channel.hints.turn)
        is_in_round = job.answer is not None and _PLACE in job.state

        async def turn(*_: Any) -> AsyncIterator[str | DeltaToolCalls]:
            nonlocal is_in_round
            index = job.state[_PLACE] if is_in_round else self._free_round(job)
            if index >= len(self._replies):
                raise AgentError(f"Its mock model has given all its replies ({len(self._replies)}). Add to `replies`.")
            self._taken.add(max(start for start in self._starts if start <= index))
            job.state[_PLACE] = index + 1
            reply = self._replies[index]
            is_in_round = isinstance(reply, MockCall)
            if isinstance(reply, MockCall):
                yield {0: DeltaToolCall(reply.tool, json.dumps(reply.arguments), tool_call_id=f"mock_{index}")}
            else:
                yield reply

        return _Finishing(stream_function=turn, model_name="mock")

    def _free_round(self, job: Job) -> int:
        starts = self._starts
        if _PLACE in job.state:
            starts = [start for start in starts if start >= job.state[_PLACE]]
        else:  # The run's calls that another process took have had a round each.
            hints = job.channel.hints
            seen = sum(turn < hints.turn for turn in self._calls_seen[hints.run])
            starts = starts[hints.turn - seen :]
        return next((start for start in starts if start not in self._taken), len(self._replies))


class _Finishing(FunctionModel):
    """It says why each reply ended, as a provider does."""

    @asynccontextmanager
    async def request_stream(self, *arguments: Any, **keywords: Any) -> AsyncGenerator[StreamedResponse]:
        async with super().request_stream(*arguments, **keywords) as stream:
            stream.finish_reason = "stop"
            yield stream
