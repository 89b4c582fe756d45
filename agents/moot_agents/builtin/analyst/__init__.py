"""The analyst agent: plain questions about data files, their profiles, read-only SQL over them, and arithmetic."""

from pathlib import Path

from moot_agents.builtin.analyst.arithmetic import calculate, is_arithmetic
from moot_agents.builtin.analyst.isolation import ask_worker
from moot_core import Job, Question, Reply

__all__ = ["calculate", "handle", "query_data"]

_MEMORY = "moot.analyst"


def handle(job: Job) -> Reply | Question:
    memory = job.state.setdefault(_MEMORY, {})
    request = job.text if job.answer is None else job.answer
    may_be_option = bool(memory.get("asked")) and request.strip().isdecimal()
    if is_arithmetic(request) and not may_be_option:
        memory.clear()
        return calculate(request)
    reply = ask_worker(job.workspace, request, job.files, memory)
    if memory.get("asked"):
        return Question(reply.text, data=reply.data)
    return reply


def query_data(workspace: Path, request: str) -> Reply:
    """Query or describe the project's CSV, TSV, JSON, JSON Lines, Parquet and xlsx files.

    Args:
        request: One read-only DuckDB query, such as "SELECT region, sum(revenue) FROM 'data/sales.csv' GROUP BY 1",
            of which the first 100 rows are returned; 'book.xlsx#Costs' is a sheet. Or a file's name, for its
            columns, types and statistics. Empty to list the data files.
    """
    return ask_worker(workspace, request, ())
