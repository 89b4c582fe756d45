"""What templates need that takes no Jinja: their error, and plain readings of text."""

import re
from typing import Any

from moot_coordinator.flows.worktree import own_text
from moot_core import Content
from moot_core.text import read_json

_LONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}).)*)\}\}\s*", re.DOTALL)


class FlowError(Exception):
    """A step cannot go on because of how its flow is written."""


def structured(content: Content) -> Any:
    """The data part, else the text as JSON, bare or in a code fence. Raises ValueError if it is neither."""
    if content.data is not None:
        return content.data
    return read_json(own_text(content))


def transcript(history: Any) -> str:
    return "\n\n".join(f"User: {turn['request']}\nTeam: {turn['answer']}" for turn in history)


def lone_expression(source: str) -> str | None:
    """What is in the braces, if the source is one pair of them and nothing else."""
    found = _LONE_EXPRESSION.fullmatch(source)
    return found[1].strip() if found else None
