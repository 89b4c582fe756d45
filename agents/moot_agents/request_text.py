"""Putting a job into words for a model."""

import json
from contextlib import suppress
from typing import Any

from moot_core import Job
from moot_core.hints import is_handoff, unsaid_data

LONGEST_INSERT = 100_000


def clipped(text: str, most: int = LONGEST_INSERT) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters left out]\n{text[-most // 2 :]}"


def data_to_show(job: Job) -> Any:
    """A structured reply reads as its JSON, so its data need not be shown again."""
    data = unsaid_data(job.text, job.data, job.channel.hints)
    request = str(job.data["request"]) if is_handoff(job.text, job.data) else job.text
    for text in (request, request.rstrip().rpartition("\n")[2]):
        with suppress(ValueError, RecursionError):
            if json.loads(text) == data:
                return None
    return data
