"""The team's flows as prompts, which IDEs show as slash commands."""

from collections.abc import Mapping

from mcp import types
from mcp.shared.exceptions import MCPError

from moot_coordinator.flows import Step
from moot_core.config import unknown

# Required, since Gemini CLI gives what follows a command only to an argument that is.
_REQUEST = types.PromptArgument(name="request", description="What the flow is to do.", required=True)


def prompts(flows: Mapping[str, Step]) -> list[types.Prompt]:
    """`main` is what any request gets, so it is a command only if it says what it does."""
    return [
        types.Prompt(name=name, description=flow.description or f"Runs the flow {name}.", arguments=[_REQUEST])
        for name, flow in flows.items()
        if flow.description or name != "main"
    ]


def get_prompt(flows: Mapping[str, Step], params: types.GetPromptRequestParams) -> types.GetPromptResult:
    """It starts no run: some clients fetch every prompt when they connect, with a placeholder as the request."""
    offered = {prompt.name: prompt for prompt in prompts(flows)}
    if params.name not in offered:
        raise MCPError(types.INVALID_PARAMS, f"That is an {unknown('prompt', params.name[:80], offered)}")
    text = (
        f"Run the flow {params.name}: call the ask tool of the MCP server moot, with to={params.name}. "
        "Do as each result's Next says until the run ends, then show me its answer. Do not do the work yourself. "
        "As the request, give all that I typed after this command, and what the agents need from our conversation. "
    )
    request = (params.arguments or {}).get("request", "")
    if request.strip():
        text += f"I typed the following, of which you may see only the start here.\n\n{request}"
    else:
        text += "If it is not clear what I want, ask me first."
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=offered[params.name].description, messages=[message])
