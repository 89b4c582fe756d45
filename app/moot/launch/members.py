"""From an agent in the team file to a member of the directory."""

import os
from collections.abc import Mapping, Set
from pathlib import Path

from moot.launch.agent_version import sources_of, version_of
from moot.launch.lacks import Lacks
from moot.launch.local_endpoint import LocalEndpoint, in_a_child, in_this_process
from moot.launch.orders import Launch
from moot.launch.preloading import modules_to_share
from moot.launch.team_endpoint import TeamEndpoint
from moot.launch.token_file import read_token_file
from moot.teamfile.embedding import embedding_for_search
from moot.teamfile.errors import TeamError
from moot.teamfile.paths import TeamPaths
from moot.teamfile.runnable import runnable_files
from moot.teamfile.secret_files import secret_files_of
from moot.teamfile.team import TeamSpec
from moot.teamfile.team_agent import TeamAgent
from moot_agents.kinds.acp.agent import AcpAgent
from moot_agents.kinds.base import Agent, AgentContext, LocalAgent
from moot_agents.kinds.builtin import BuiltinAgent
from moot_agents.kinds.model.agent import ModelAgent
from moot_agents.kinds.needs import Access, Needs
from moot_agents.kinds.remote import RemoteAgent
from moot_agents.model_choice import is_free
from moot_agents.workspace import secret_files
from moot_coordinator.directory import Member, Policy, RemoteEndpoint
from moot_core import Card
from moot_core.config import as_url
from moot_core.http import network
from moot_core.http.outgoing import Pool
from moot_protocol.a2a.client import Credentials, Link

OWN_SECRETS = (
    "MOOT_TOKEN",
    "MOOT_REGISTER_TOKEN",
    "MOOT_STORE",
    "MOOT_AGENT_TOKEN",
    "MOOT_AGENT_TOKENS",
    "MOOT_AGENT_URLS",
)
# A short header value, such as a version, is no secret, and any variable might happen to equal it.
_SHORTEST_SECRET = 6


def member_of(name: str, agent: Agent, team: TeamSpec, paths: TeamPaths, pool: Pool, *, check: bool = False) -> Member:
    """With `check`, a local agent starts only if all that its work would need is there."""
    served_at = _served_elsewhere(team, paths).get(name)
    is_apart = bool(served_at) or isinstance(agent, TeamAgent)
    policy = Policy(
        timeout=agent.timeout,
        limit=agent.limit,
        idempotent=agent.idempotent,
        internal=bool(agent.internal),
        local=isinstance(agent, LocalAgent) and not served_at,
        has_own_workspace=is_apart and agent.needs().access > Access.NONE,
        budget=agent.budget,
        may_call=_agent_tools(agent),
        tools=agent.tool_names(),
        version=version_of(agent, team, paths),
        approvers=agent.approvers,
        hears=agent.hears,
        gets_earlier_files=isinstance(agent, BuiltinAgent),
        shared_keys=agent.shared_keys(),
        may_save=isinstance(agent, LocalAgent),
        keeps_progress=isinstance(agent, AcpAgent),
        priced=_is_priced(agent, team),
    )
    if isinstance(agent, LocalAgent) or agent.needs().secret_files:
        secret_files.add(secret_files_of(team, paths))  # This process reads files too, for attachments.
    if isinstance(agent, RemoteAgent):
        environment = environment_of(agent, team, paths) if agent.needs().token_commands else {}
        credentials = agent.credentials(paths.folder, environment)
        cards = paths.cache / "cards" / paths.state.name / name  # Its card may depend on its credentials.
        endpoints = [RemoteEndpoint(Link(pool, url, credentials), cards) for url in agent.url]
        return Member(name, endpoints, policy, agent.description, agent.stated_skills)
    if isinstance(agent, TeamAgent):
        inner_paths = agent.team.paths_inside(paths, name, _secrets_withheld(agent.needs(), team))
        endpoint = TeamEndpoint(agent.team.spec, inner_paths, pool)
        return Member(name, [endpoint], policy, agent.description, agent.stated_skills)
    assert isinstance(agent, LocalAgent)
    if served_at:
        for url in served_at:
            pool.keep_direct(url)
        links = (Link(pool, url, Credentials(_agent_token(name, team, paths))) for url in served_at)
        return Member(name, [RemoteEndpoint(link, paths.cache / "cards") for link in links], policy)
    check_in = paths.workspace if check else None
    launch = Launch(name, context_of(name, agent, team, paths), check_in)
    if agent.needs().in_this_process:
        variables: Mapping[str, str] = os.environ
        server = in_this_process(agent, launch)
    else:
        variables = environment_of(agent, team, paths)
        server = in_a_child(agent, launch, variables, modules_to_share(name, agent, team))
    lacks = Lacks(agent.needs(), team.model, paths, variables)
    return Member(name, [LocalEndpoint(server, agent.card(name, paths.folder), pool, lacks.first)], policy)


def _is_priced(agent: Agent, team: TeamSpec) -> bool:
    if not isinstance(agent, ModelAgent):
        return False
    model = agent.model or team.model
    return bool(is_free(model) or agent.price or (model == team.model and team.price))


def _agent_tools(agent: Agent) -> dict[str, str]:
    tools = agent.tools if isinstance(agent, ModelAgent) else []
    return {tool.label: used for tool in tools for _, used in tool.agents_used()}


def recipe_of(name: str, agent: Agent, team: TeamSpec, paths: TeamPaths) -> object:
    """All that a member is made from."""
    if isinstance(agent, TeamAgent):
        return agent, agent.team.spec, version_of(agent, team, paths)
    if not isinstance(agent, LocalAgent):
        return agent
    code = version_of(agent, team, paths) if any(agent.agents_used()) else sources_of([agent], team, paths)
    served_at = _served_elsewhere(team, paths).get(name)
    if served_at:
        return agent, served_at, _agent_token(name, team, paths), code
    environment = {name: value for name, value in environment_of(agent, team, paths).items() if value}
    return agent, context_of(name, agent, team, paths), environment, code


def _served_elsewhere(team: TeamSpec, paths: TeamPaths) -> dict[str, list[str]]:
    """The local agents that a `moot agent` serves already. A name that is given twice has two replicas."""
    urls: dict[str, list[str]] = {}
    for entry in (paths.setting("AGENT_URLS") or "").split():
        name, _, url = entry.partition("=")
        try:
            urls.setdefault(name, []).append(as_url(url))
        except ValueError as error:
            raise TeamError(f"MOOT_AGENT_URLS holds NAME=URL pairs with spaces between, and {error}.") from error
        if not isinstance(team.agents.get(name) or team.lineup()[0].get(name), LocalAgent):
            raise TeamError(
                f"MOOT_AGENT_URLS names {name!r}, which is not a local agent of this team. "
                "Correct it, or run `moot compose` again."
            )
    return urls


def _agent_token(name: str, team: TeamSpec, paths: TeamPaths) -> str | None:
    """The agent's own token, else the one that the other agents served elsewhere share."""
    shared = paths.setting("AGENT_TOKEN")
    listed = paths.setting("AGENT_TOKENS") or ""
    if listed.startswith("/"):
        listed = read_token_file(Path(listed), "MOOT_AGENT_TOKENS")
    pairs = [entry.partition("=") for entry in listed.split()]
    own = {agent: token for agent, _, token in pairs}
    if not all(own.values()) or not own.keys() <= _served_elsewhere(team, paths).keys():
        raise TeamError("MOOT_AGENT_TOKENS holds NAME=TOKEN pairs for agents in MOOT_AGENT_URLS. Correct it.")
    agents_tokens = [token for token in (shared, *own.values()) if token]
    callers_tokens = {paths.setting("TOKEN"), paths.setting("REGISTER_TOKEN"), *team.user_tokens}
    if len(set(agents_tokens)) < len(agents_tokens) or callers_tokens.intersection(agents_tokens):
        raise TeamError(
            "Agents hold MOOT_AGENT_TOKEN and those in MOOT_AGENT_TOKENS, so each must differ from the others "
            "and from the team's own tokens. Make a new one."
        )
    return own.get(name, shared)


def context_of(name: str, agent: LocalAgent, team: TeamSpec, paths: TeamPaths) -> AgentContext:
    descriptions = {}
    for _, other_name in agent.agents_used():
        other = team.agents.get(other_name)
        if other is None:
            descriptions[other_name] = _about(team.flows[other_name].card(other_name))
        elif other.enabled:
            descriptions[other_name] = (other.card(other_name, paths.folder) or other).description
    return AgentContext(
        folder=paths.folder,
        store=paths.agent_store(name),
        limits=team.limits,
        model=team.model if agent.needs().model else None,
        price=team.price,
        descriptions=descriptions,
        runnable=runnable_files(team, paths),
        embedding=embedding_for_search(team, paths) if agent.needs().embedding else None,
    )


def _about(card: Card) -> str:
    return card.description or " ".join(skill.description for skill in card.skills)


def _is_moots_secret(variable: str) -> bool:
    return variable in OWN_SECRETS or variable.startswith("MOOT_AGENT_TOKEN_")


def environment_of(agent: Agent, team: TeamSpec, paths: TeamPaths) -> dict[str, str]:
    """Without Moot's, users' or other agents' secrets."""
    needs = agent.needs().with_model(team.model)
    # Another agent's `token` may be the very key that this one's provider reads.
    own = {paths.environment.get(name, "").strip() for name in needs.all_variables(team.model)}
    secrets = _secrets_withheld(needs, team, own) | paths.outer_secrets
    source = paths.environment if needs.env_file else os.environ
    environment = {
        name: value for name, value in source.items() if not _is_moots_secret(name) and value.strip() not in secrets
    }
    environment |= secret_files.as_variables(secret_files_of(team, paths))
    return environment | network.for_programs(paths.environment, paths.cache) | {"MOOT_HOME": str(paths.home)}


def _secrets_withheld(needs: Needs, team: TeamSpec, own: Set[str] = frozenset()) -> set[str]:
    secrets = set(team.user_tokens)
    if team.auth and team.auth.oidc and team.auth.oidc.client_secret:
        secrets.add(team.auth.oidc.client_secret)
    for other in (Needs.of_model(team.model), *(agent.needs() for agent in team.agents.values())):
        others = other.secrets - needs.secrets - own
        secrets |= {secret for secret in others if len(secret) >= _SHORTEST_SECRET}
    return secrets
