"""The process that answers one request about data: JSON in on stdin, JSON out on stdout."""

import json
import signal
import sys
from dataclasses import asdict
from pathlib import Path

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.profile import profile
from moot_agents.builtin.analyst.query import find_sql, run_query
from moot_agents.builtin.analyst.questions.answering import answer_question
from moot_agents.builtin.analyst.questions.memory import Memory
from moot_agents.builtin.analyst.sources import Sources
from moot_agents.builtin.markup import code, count, some
from moot_core import AgentError, Reply

_FILES_PROFILED = 5
_FILES_LISTED = 30
_ABILITIES = "Ask a question about one, name a file for its profile, send a SQL query, or give me arithmetic."


def answer(request: str, sources: Sources, scratch: Path, memory: Memory) -> tuple[Reply, Memory]:
    """Also gives what to remember for the thread's next request."""
    sql = find_sql(request)
    if sql:
        return run_query(Database(scratch), sources, sql), Memory()
    return answer_question(request, sources, scratch, memory) or (_describe(request, sources, scratch), Memory())


def _describe(request: str, sources: Sources, scratch: Path) -> Reply:
    named = sources.named_in(request)
    if not named:
        return _list(sources)
    database = Database(scratch)
    profiles = [profile(database, source, request) for source in named[:_FILES_PROFILED]]
    blocks = [reply.text for reply in profiles]
    rest = named[_FILES_PROFILED:]
    if rest:
        blocks.append(f"Ask again for {some([source.name for source in rest])}.")
    return Reply("\n\n".join(blocks), {"profiles": [reply.data for reply in profiles]})


def _list(sources: Sources) -> Reply:
    # JSON files come last, as most of them are settings.
    paths = sorted(sources.listed, key=lambda path: path.lower().endswith(".json"))
    files = [{"path": path, "bytes": sources.listed[path]} for path in paths[:1_000]]
    if not paths:
        found = "I found no CSV, TSV, JSON, Parquet or xlsx file in the workspace or attached."
        return Reply(f"{found} If git ignores yours, give its exact path.", {"files": files})
    lines = [f"- {code(path)} ({count(sources.listed[path], 'byte')})" for path in paths[:_FILES_LISTED]]
    if len(paths) > _FILES_LISTED:
        lines.append(f"- and {len(paths) - _FILES_LISTED} more")
    opening = f"The request names no data file. The workspace has {count(len(paths), 'data file')}:"
    return Reply("\n\n".join([opening, "\n".join(lines), _ABILITIES]), {"files": files})


def main() -> None:
    order = json.load(sys.stdin)
    # The alarm's default action ends the process, even inside DuckDB and even if the agent has died.
    signal.alarm(order["seconds"])
    try:
        sources = Sources(Path(order["workspace"]), order["attached"])
        reply, memory = answer(order["request"], sources, Path.cwd(), Memory(**order["memory"]))
        json.dump({"text": reply.text, "data": reply.data, "memory": asdict(memory)}, sys.stdout)
    except AgentError as error:
        json.dump({"error": str(error)}, sys.stdout)


if __name__ == "__main__":
    main()
