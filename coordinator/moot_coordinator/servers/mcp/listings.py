"""The team's agents and latest runs as tool results."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from mcp.types import CallToolResult, TextContent
from pydantic_core import to_jsonable_python

from moot_coordinator.access.approvers import why_nobody_can_approve
from moot_coordinator.access.config import Auth
from moot_coordinator.directory.agent_info import AgentInfo
from moot_coordinator.journal.run_view import OpenQuestion
from moot_coordinator.journal.summary import RunSummary
from moot_coordinator.servers.mcp.results import RESULT_BYTES
from moot_coordinator.servers.mcp.size_limits import clipped, cut, leading

# An entry's line of text is never longer than its JSON.
_ROOM = RESULT_BYTES // 2 - 500


def agents_result(agents: Sequence[AgentInfo], offset: int) -> CallToolResult:
    share = max(300, _ROOM // max(1, len(agents)) // 4)
    entries = [_agent_entry(agent, share) for agent in agents[offset:]]
    page = leading(entries, _ROOM)
    advice = "Call ask with a request, and `to` if one agent should take it."
    if len(page) < len(entries):
        advice += f" For {len(entries) - len(page)} more agents, call list_agents with offset={offset + len(page)}."
    return _listing("agents", page, [_agent_line(agent) for agent in page], advice)


def _agent_entry(agent: AgentInfo, room: int) -> dict[str, Any]:
    skills = [{"name": cut(skill.name, 100), "description": cut(skill.description, 300)} for skill in agent.skills]
    replicas = [clipped(replica.model_dump(), 300) for replica in agent.replicas]
    replicas.sort(key=lambda replica: replica["status"] != "down")  # Those that matter, if not all fit.
    return {
        "name": agent.name,
        "description": cut(agent.description, room),
        "skills": leading(skills, 2 * room),
        "status": agent.status,
        "reason": clipped(agent.reason, 300),
        "replicas": leading(replicas, max(room, 1000)),
    }


def _agent_line(agent: dict[str, Any]) -> str:
    sentences = [agent["description"]]
    if agent["skills"]:
        sentences.append(f"Skills: {', '.join(skill['name'] for skill in agent['skills'])}.")
    if len(agent["replicas"]) > 1:
        down = [replica for replica in agent["replicas"] if replica["status"] == "down"]
        sentences += [f"At {replica['address']} it is down. {replica['reason']}" for replica in down]
    else:
        sentences.append(agent["reason"])
    about = " ".join(filter(None, sentences))
    return f"- {agent['name']} ({agent['status']}): {about}"


def runs_result(runs: Sequence[RunSummary], auth: Auth | None) -> CallToolResult:
    page = leading([clipped(_run_entry(run, auth), 200) for run in runs], _ROOM)
    advice = "Call get_run with a run_id to read one."
    if len(page) < len(runs):
        advice += f" {len(runs) - len(page)} older runs did not fit."
    return _listing("runs", page, [_run_line(run) for run in page], advice)


def _run_entry(run: RunSummary, auth: Auth | None) -> Any:
    """With the names and forms of the run object."""
    entry = {
        "run_id": run.run_id,
        "thread": run.thread,
        "status": run.status,
        "partial": run.label == "partial",
        "error": run.error,
        "questions": [
            OpenQuestion(**question, warning=why_nobody_can_approve(question["by"], run.user, auth))
            for question in run.questions
        ],
        "request": run.request,
        "started": datetime.fromtimestamp(run.started, UTC),
        "ended": datetime.fromtimestamp(run.ended, UTC) if run.ended else None,
    }
    return to_jsonable_python(entry)


def _run_line(run: dict[str, Any]) -> str:
    asks = "".join(f"\n  Open {q['kind']} {q['id']}: {q['text']}" for q in run["questions"])
    return f"- {run['run_id']} ({run['status']}, thread {run['thread']}): {run['request']}{asks}"


def _listing(key: str, entries: list[Any], lines: list[str], advice: str) -> CallToolResult:
    text = "\n".join([*(lines or [f"There are no {key}."]), f"Next: {advice}"])
    return CallToolResult(content=[TextContent(text=text)], structured_content={key: entries, "next": advice})
