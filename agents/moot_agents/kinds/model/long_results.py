"""Results that are too long to show at once. They are kept, since calling the tool again may repeat what it did."""

from dataclasses import dataclass, field
from typing import Any

from pydantic_ai import FunctionToolset, Tool, ToolFailed

from moot_agents.kinds.model.toolsets import Toolset
from moot_agents.tools.paging import PAGE, page
from moot_core import AgentError

READ_ON = "read_long_result"


@dataclass
class LongResults:
    texts: list[str] = field(default_factory=list)

    def first_page(self, text: str) -> str:
        if len(text) <= PAGE:
            return text
        self.texts.append(text)
        return self._page(len(self.texts), 0)

    def toolset(self) -> Toolset:
        """Its tool is offered only once there is something to read."""
        return FunctionToolset[Any]([Tool(self._read, name=READ_ON)]).filtered(lambda *_: bool(self.texts))

    async def _read(self, result: int, offset: int) -> str:
        """Read on in a result that was cut.

        Args:
            result: The number that the cut result gave.
            offset: The character to start at.
        """
        if not 1 <= result <= len(self.texts):
            raise ToolFailed(f"There is no result {result}. Give a number from 1 to {len(self.texts)}.")
        try:
            return self._page(result, offset)
        except AgentError as error:
            raise ToolFailed(str(error)) from error

    def _page(self, number: int, offset: int) -> str:
        return page(self.texts[number - 1], offset, f"call {READ_ON} with result={number} and")
