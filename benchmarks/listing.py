"""Whether files slow a list of runs, or stall other requests. Usage: python -m benchmarks.listing [MEGABYTES [ROUNDS]]

Each run is given a file, gets another from its agent, and waits for approval. One thread has as many runs again, which
have ended. A stall is the longest that a probe of /healthz waited while the list was made.
"""

import asyncio
import base64
import json
import os
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import aiohttp
import uvloop

from benchmarks.plain_agent import PlainAgent
from benchmarks.support import interleaved, scratch, served, table
from moot import File, Team

RUNS = 20
LIST_TASKS = {"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": {"pageSize": RUNS}}


class FileAgent(PlainAgent):
    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def _task(self, task_id: str) -> dict[str, Any]:
        task = super()._task(task_id)
        if self._size and "artifacts" in task:
            encoded = base64.b64encode(os.urandom(self._size)).decode()
            task["artifacts"][0]["parts"].append({"raw": encoded, "filename": "made.bin"})
        return task


async def filled(folder: Path, size: int) -> tuple[Path, str]:
    """The team file, and the id of a run in the long thread."""
    folder.mkdir()
    team_file = folder / "moot.yaml"
    files = [File.of("given.bin", os.urandom(size))] if size else []
    async with FileAgent(size).served() as agent_url:
        flows = {"main": {"sequence": ["a", {"approve": "Go on?"}]}}
        limits = dict.fromkeys(("file_bytes", "request_bytes", "reply_bytes"), 2 * size + 10**6)
        team_file.write_text(json.dumps({"agents": {"a": agent_url}, "flows": flows, "limits": limits}))
        async with Team.load(team_file) as team:
            for _ in range(RUNS):
                turn = await team.ask("x", to="a", thread="chat", files=files)
                assert turn.status == "completed", turn.error
            for _ in range(RUNS):
                run = await team.ask("x", files=files)
                assert run.status == "input_required", run.error
    return team_file, turn.run_id


def listings(run_id: str) -> dict[str, tuple[str, object]]:
    """Each one's path, and what is posted there."""
    return {
        "The console's list": ("/console/runs", None),
        "The inbox": ("/console/inbox", None),
        "A thread's page": (f"/console/threads/{run_id}", None),
        "A2A's task list": ("/", LIST_TASKS),
        "`moot runs`": ("/api/run_summaries", {"limit": RUNS}),
        "`moot runs --json`, which holds the agents' files": ("/api/runs", {"limit": RUNS}),
    }


def fetching(http: aiohttp.ClientSession, path: str, body: object) -> Callable[[int], Awaitable[None]]:
    async def fetch(_round: int) -> None:
        async with http.request("POST" if body else "GET", path, json=body, raise_for_status=True) as response:
            has_runs = False
            async for piece in response.content.iter_any():
                has_runs = has_runs or b'"r_' in piece
            assert has_runs

    return fetch


async def longest_stall(http: aiohttp.ClientSession, listing: Awaitable[None]) -> float:
    task = asyncio.ensure_future(listing)
    longest = 0.0
    while not task.done():
        began = time.perf_counter()
        async with http.get("/healthz", raise_for_status=True) as response:
            await response.read()
        longest = max(longest, time.perf_counter() - began)
    await task
    return longest


async def main(folder: Path, megabytes: float, rounds: int) -> None:
    rows = []
    async with AsyncExitStack() as stack:
        servers = []
        for size in (0, int(megabytes * 1e6)):
            team_file, run_id = await filled(folder / str(size), size)
            url = await stack.enter_async_context(served("up", "--team", team_file, cwd=team_file.parent))
            http = await stack.enter_async_context(aiohttp.ClientSession(url, headers={"A2A-Version": "1.0"}))
            servers.append((http, listings(run_id)))
        (plain_http, plain), (http, heavy) = servers
        for name in plain:
            work = {"none": fetching(plain_http, *plain[name]), "files": fetching(http, *heavy[name])}
            seconds = await interleaved(work, rounds)
            none, files = map(statistics.median, seconds.values())
            stall = statistics.median([await longest_stall(http, work["files"](each)) for each in range(rounds)])
            times = (f"{1000 * each:.1f} ms" for each in (none, files))
            rows.append([name, *times, f"{files / none:.2f}", f"{1000 * stall:.0f} ms"])
    table((f"{RUNS} runs", "With no files", f"With files of {megabytes:g} MB", "Ratio", "Stall"), rows)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        uvloop.run(main(scratch_folder, float(sys.argv[1]) if sys.argv[1:] else 5, int((sys.argv[2:] or [9])[0])))
