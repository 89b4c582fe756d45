"""The tools that a client is shown. Schemas are flat, with one plain type each, since some clients take no more."""

import hashlib
from collections.abc import Mapping
from typing import Any

from mcp.types import Tool, ToolAnnotations

from moot_coordinator.flows import Step
from moot_coordinator.spec import unknown
from moot_protocol import Card
from moot_protocol.tasks import Refusal

_LONGEST_NAME = 48  # Clients put the server's name in front, and allow 64 in all.
_ROSTER_CHARACTERS = 1500  # Clients cut a description at about 2,000.
_TYPES: dict[str, Any] = {"string": str, "number": int | float, "integer": int}
_ARGUMENTS = {
    "request": ("string", "What to do or find out, in plain words, with all that is needed to understand it."),
    "to": ("string", "The name of one agent or flow. Leave it out to let the team choose."),
    "thread": ("string", "The thread of an earlier result, to continue that conversation."),
    "wait_seconds": ("number", "How long to wait before returning a run that is still working."),
    "run_id": ("string", "The run_id of an earlier result."),
    "offset": ("integer", "Where to read on from in a long text: the next_offset of the last page."),
    "step": ("string", "The path of one step, to read its whole text in place of the answer."),
    "text": ("string", "The user's answer."),
    "question_id": ("string", "The question's id. Needed when several are open."),
    "limit": ("integer", "How many runs to list (20)."),
}


def _tool(name: str, description: str, required: list[str], optional: list[str], **hints: bool) -> Tool:
    properties = {
        key: {"type": _ARGUMENTS[key][0], "description": _ARGUMENTS[key][1]} for key in (*required, *optional)
    }
    schema = {"type": "object", "properties": properties, "required": required}
    return Tool(
        name=name, description=description, input_schema=schema, annotations=ToolAnnotations.model_validate(hints)
    )


_READS = {"read_only_hint": True, "open_world_hint": False}
_WORKS = {"read_only_hint": False, "idempotent_hint": False, "open_world_hint": True}
_FIXED = [
    _tool(
        "get_run",
        "Waits for a run that is still working and returns it, or reads the next page of a long answer.",
        ["run_id"],
        ["wait_seconds", "offset", "step"],
        **_READS,
    ),
    _tool(
        "answer",
        "Gives the user's answer to a run's open question, and returns the run as it goes on.",
        ["run_id", "text"],
        ["question_id", "wait_seconds"],
        **_WORKS,
    ),
    _tool(
        "cancel",
        "Stops a run, and the work that its agents are doing.",
        ["run_id"],
        [],
        read_only_hint=False,
        destructive_hint=True,
        idempotent_hint=True,
    ),
    _tool(
        "retry",
        "Runs a failed, partial or canceled run again, redoing only what did not succeed.",
        ["run_id"],
        [],
        **_WORKS,
    ),
    _tool("list_agents", "Lists the team's agents, what each can do, and whether it is up.", [], [], **_READS),
    _tool(
        "list_runs",
        "Lists the latest runs, newest first, with their status and open questions.",
        [],
        ["limit"],
        **_READS,
    ),
]


def tool_name(flow: str) -> str:
    """Names in a team are already safe, but may be too long."""
    if len(flow) <= _LONGEST_NAME:
        return flow
    return f"{flow[: _LONGEST_NAME - 9]}_{hashlib.sha256(flow.encode()).hexdigest()[:8]}"


def flow_tools(flows: Mapping[str, Step]) -> dict[str, str]:
    """Each tool's flow."""
    return {tool_name(name): name for name, flow in flows.items() if flow.description}


def tools(description: str, offers: Mapping[str, Card], flows: Mapping[str, Step]) -> list[Tool]:
    share = max(60, _ROSTER_CHARACTERS // max(1, len(offers)))
    lines = [f"- {name}: {_about(card)}"[:share] for name, card in offers.items()][: _ROSTER_CHARACTERS // 30]
    if len(lines) < len(offers):
        lines.append(f"- and {len(offers) - len(lines)} more: see list_agents")
    summary = "Asks a team of agents. It picks those that fit the request, calls them, and returns one answer."
    ask = "\n".join([f"{summary} {description}".strip(), *lines])
    return [
        _tool("ask", ask, ["request"], ["to", "thread", "wait_seconds"], **_WORKS),
        *_FIXED,
        *(
            _tool(tool, flows[flow].description, ["request"], ["thread", "wait_seconds"], **_WORKS)
            for tool, flow in flow_tools(flows).items()
        ),
    ]


def _about(card: Card) -> str:
    return " ".join((card.description or ", ".join(skill.name for skill in card.skills)).split())


def checked(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that were really given: models fill optional ones with null or an empty string."""
    properties, required = tool.input_schema["properties"], tool.input_schema["required"]
    arguments = {key: value for key, value in given.items() if value is not None and (value != "" or key in required)}
    for key, value in arguments.items():
        if key not in properties:
            raise Refusal(f"{tool.name} was given an {unknown('argument', key[:80], properties)}")
        kind = properties[key]["type"]
        if kind != "string" and isinstance(value, str) and value.isdecimal():
            value = arguments[key] = int(value)
        if not isinstance(value, _TYPES[kind]) or (kind != "string" and not value >= 0):
            raise Refusal(f"`{key}` must be {'a string' if kind == 'string' else f'a non-negative {kind}'}.")
    if missing := [key for key in required if key not in arguments]:
        raise Refusal(f"{tool.name} needs `{missing[0]}`. {_ARGUMENTS[missing[0]][1]}")
    return arguments
