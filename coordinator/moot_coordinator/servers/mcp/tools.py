"""The tools that a client is shown. Each argument has one plain type, since some clients take no union or reference."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence

from mcp.types import Tool, ToolAnnotations

from moot_coordinator.flows import Step
from moot_coordinator.servers.mcp.arguments import SCHEMAS
from moot_core import Card

_LONGEST_NAME = 48  # Clients put the server's name in front, and allow 64 in all.
_AGENT_LIST_CHARACTERS = 1400  # Clients cut a description at about 2,000.
_HOW_TO_ASK = (
    "Asks a team of agents, and returns one answer. The team picks those that fit, unless you name one with `to`. "
    "For several agents, make one call with `steps`: a step for each asks them all at once, and a step in a later "
    "`stage` can compare, review or build on their replies. Agents cannot see your conversation."
)


def _tool(name: str, description: str, required: list[str], optional: list[str], **hints: bool) -> Tool:
    properties = {key: SCHEMAS[key] for key in (*required, *optional)}
    schema = {"type": "object", "properties": properties, "required": required}
    return Tool(
        name=name, description=description, input_schema=schema, annotations=ToolAnnotations.model_validate(hints)
    )


_READS = {"read_only_hint": True, "open_world_hint": False}
_WORKS = {"read_only_hint": False, "idempotent_hint": False, "open_world_hint": True}
_FIXED = [
    _tool(
        "get_run",
        "Waits for a run that is still working and returns it, or reads on in its answer, a step or a file.",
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
    _tool("list_agents", "Lists the team's agents, what each can do, and whether it is up.", [], ["offset"], **_READS),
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


def tools(
    description: str,
    offers: Mapping[str, Card],
    flows: Mapping[str, Step],
    *,
    files: bool,
    settable: Sequence[str] | None,
) -> list[Tool]:
    """With None as `settable`, no tool takes `shared`."""
    ask = "\n".join([f"{_HOW_TO_ASK} {description}".strip(), *_agent_lines(offers)])
    common = ["data", "thread", "wait_seconds"]
    if files:
        common.insert(0, "files")

    def starting_a_run(name: str, about: str, optional: list[str]) -> Tool:
        tool = _tool(name, about, ["request"], optional, **_WORKS)
        if settable is not None:
            tool.input_schema["properties"]["shared"] = _shared_schema(settable)
        return tool

    return [
        starting_a_run("ask", ask, ["to", "steps", *common]),
        *_FIXED,
        *(starting_a_run(tool, flows[flow].description, common) for tool, flow in flow_tools(flows).items()),
    ]


def _shared_schema(settable: Sequence[str]) -> dict[str, str]:
    schema = SCHEMAS["shared"]
    return schema | {"description": f"{schema['description']} The keys: {', '.join(settable)}."}


def _agent_lines(offers: Mapping[str, Card]) -> list[str]:
    """A name is never cut, since `to` needs it whole."""
    share = max(40, (_AGENT_LIST_CHARACTERS - sum(len(name) + 5 for name in offers)) // max(1, len(offers)))
    lines = [f"- {name}: {_about(card)[:share]}" for name, card in offers.items()]
    fit = sum(end <= _AGENT_LIST_CHARACTERS for end in itertools.accumulate(len(line) + 1 for line in lines))
    if fit == len(lines):
        return lines
    return [*lines[:fit], f"- and {len(lines) - fit} more: see list_agents"]


def _about(card: Card) -> str:
    return " ".join((card.description or ", ".join(skill.name for skill in card.skills)).split())
