"""Holding data and files to the limits."""

import math
from collections.abc import Iterable
from typing import Any

from moot_core.errors import AgentError
from moot_core.limits import Limits
from moot_core.messages import File


def plain(value: Any, depth: int) -> Any:
    """JSON with whole numbers as integers (protobuf makes them all floats), refused if nested past `depth`.

    Lists and objects are changed in place, since a copy of many small records is several times the size of their JSON.
    """
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) <= 2**53 else value
    if not isinstance(value, dict | list):
        return value
    if depth <= 0:
        raise _too_deep()
    for key, item in enumerate(value) if isinstance(value, list) else value.items():
        if isinstance(item, (float, dict, list)):
            value[key] = plain(item, depth - 1)
    return value


def check_nesting(value: Any, depth: int) -> None:
    if not isinstance(value, dict | list):
        return
    if depth <= 0:
        raise _too_deep()
    for item in value if isinstance(value, list) else value.values():
        check_nesting(item, depth - 1)


def _too_deep() -> AgentError:
    return AgentError("The data is nested too deeply. Flatten it, or raise limits.nesting.", code="too_large")


def check_sizes(data: Any, files: Iterable[File], limits: Limits) -> None:
    """Raises AgentError if the data or a file is more than `limits` allow."""
    check_nesting(data, limits.nesting)
    for file in files:
        if len((file.base64 or "").rstrip("=")) * 3 // 4 > limits.file_bytes:
            raise AgentError(
                f"The file {file.name} is over {limits.file_bytes:,} bytes. Send a link, or raise limits.file_bytes.",
                code="too_large",
            )
