"""Turns DuckDB's values into JSON and Markdown."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from moot_agents.builtin.analyst.masking import without_digests
from moot_core.text import shorten

_LONGEST_TEXT = 1_000
_LONGEST_LIST = 100
_CELL_WIDTH = 120


def plain(value: Any) -> Any:
    """A value that is safe as JSON, and of bounded size."""
    match value:
        case int() if abs(value) >= 2**53:  # A2A would round it.
            return str(value)
        case None | bool() | int():
            return value
        case Decimal() if value == value.to_integral_value():
            return plain(int(value))
        case Decimal() if Decimal(repr(float(value))) == value:
            return float(value)
        case float() if math.isfinite(value):
            return float(f"{value:.15g}")
        case Decimal() | float():
            return str(value)
        case list() | tuple():
            items = [plain(item) for item in value[:_LONGEST_LIST]]
            if len(value) > _LONGEST_LIST:
                items.append("…")
            return items
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
    return shorten(without_digests(str(value)[: 2 * _LONGEST_TEXT]), _LONGEST_TEXT)


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [map(_cell, header), ["---"] * len(header), *(map(_cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cell(value: Any) -> str:
    if value is None:
        return "NULL"
    text = shorten(re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(value)), _CELL_WIDTH)
    return re.sub(r"[\\|`*<\[]|(?<![^\W_])_", r"\\\g<0>", text)
