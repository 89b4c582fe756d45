"""What a generator yields, as its agent's reply. Each piece of text goes to the caller at once."""

import asyncio
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any, Never

from moot_agents.outcome import as_outcome
from moot_core import AgentError, Job, Limits, Question, Reply
from moot_core.errors import OutcomeUnknown


class StreamedReply:
    """The last thing that is yielded or returned may be a `Reply`, data or a `Question`."""

    def __init__(self, job: Job, limits: Limits) -> None:
        self._send = job.channel.chunk
        self._most_bytes = limits.reply_bytes
        self._bytes = 0
        self._pieces: list[str] = []
        self._last: Reply | None = None

    def read(self, generator: Generator[Any, None, Any]) -> Reply | Question:
        with closing(generator):
            while True:
                try:
                    item = next(generator)
                except StopIteration as stop:
                    return self._ending_with(stop.value)
                if isinstance(item, Question):
                    return item
                self._take(item)

    async def read_async(self, generator: AsyncGenerator[Any, Never]) -> Reply | Question:
        async with aclosing(generator):
            async for item in generator:
                if isinstance(item, Question):
                    return item
                self._take(item)
                await asyncio.sleep(0)  # One that never awaits would hold back its pieces, and hear no cancel.
        return self._ending_with(None)

    def _take(self, item: Any) -> None:
        if self._last is not None:
            raise OutcomeUnknown("It went on after it had yielded its Reply or data. Yield that last.")
        if isinstance(item, str):
            self._stream(item)
        elif isinstance(item, Reply):
            self._last = item
        elif isinstance(item, dict | list):
            self._last = Reply("", item)
        else:
            raise OutcomeUnknown(f"It yielded {type(item).__name__}. Yield a str, dict, list, Reply or Question.")

    def _stream(self, text: str) -> None:
        if not text:
            return
        self._bytes += len(text.encode(errors="replace"))
        if self._bytes > self._most_bytes:
            message = f"It yielded over {self._most_bytes:,} bytes. Yield less, or raise limits.reply_bytes."
            raise AgentError(message, code="too_large")
        self._pieces.append(text)
        self._send(text)

    def _ending_with(self, returned: Any) -> Reply | Question:
        if isinstance(returned, Question):
            return returned
        if returned is not None:
            self._take(returned)
        last = self._last or Reply("")
        text = last.text or "".join(self._pieces)
        if not text and last.data is not None:
            text = as_outcome(Reply.of_data(last.data)).text
        return replace(last, text=text)
