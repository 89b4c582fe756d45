"""Which agents are forked from a template, and what that loads for them."""

from moot.launch import fork_setting
from moot.teamfile.team import TeamSpec
from moot_agents.kinds.base import Agent, LocalAgent
from moot_agents.model_choice import ModelChoice, ServedModel

# With those that the libraries load only at an agent's first call.
_FOR_ANY_AGENT = (
    "anyio._core._sockets",
    "anyio._backends._asyncio",
    "filelock",
    "uvicorn.lifespan.off",
    "moot_agents.processes.run",
)
_FOR_A_MODEL = ("moot_agents.kinds.model.handler", "genai_prices.data")
_FOR_OPENAI = ("pydantic_ai.models.openai", "openai.resources.chat.chat", "openai.resources.responses.responses")
_FOR_PROVIDERS = {
    "anthropic": ("pydantic_ai.models.anthropic", "opentelemetry.propagate"),
    "google": ("pydantic_ai.models.google", "pydantic_ai.providers.google"),
    "mock": (),
}


def modules_to_share(name: str, agent: LocalAgent, team: TeamSpec) -> tuple[str, ...] | None:
    """None if it is not to be forked: no other agent would share them, or this process forks none."""
    if not fork_setting.is_on():
        return None
    modules = _modules_of(agent, team)
    others = (other for key, other in team.agents.items() if key != name and _has_a_process(other))
    return modules if any(_modules_of(other, team) == modules for other in others) else None


def _has_a_process(agent: Agent) -> bool:
    return isinstance(agent, LocalAgent) and agent.enabled and not agent.needs().in_this_process


def _modules_of(agent: Agent, team: TeamSpec) -> tuple[str, ...]:
    need = agent.needs().model
    model = (need.own or team.model) if need else None
    if model is None:
        return _FOR_ANY_AGENT
    return *_FOR_ANY_AGENT, *_FOR_A_MODEL, *_FOR_PROVIDERS.get(_provider_of(model), _FOR_OPENAI)


def _provider_of(model: ModelChoice) -> str:
    if isinstance(model, ServedModel):
        return (model.provider or "openai").partition("-")[0]
    return model.partition(":")[0].partition("-")[0] if isinstance(model, str) else "mock"
