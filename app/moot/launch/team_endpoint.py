"""A team inside another, as the outer one's directory sees it."""

from functools import partial
from importlib import import_module

from moot.launch.local_endpoint import LocalEndpoint
from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_core.http.outgoing import Pool


class TeamEndpoint(LocalEndpoint):
    """It is opened when first needed, and closed with the outer team."""

    id = "team"  # Its tasks are runs, so a cancel cannot be written to an agent's store.

    def __init__(self, team: TeamSpec, paths: TeamPaths, pool: Pool) -> None:
        inner_team = import_module("moot.inner_team")  # It assembles a team, and so imports this module.
        super().__init__(partial(inner_team.served, team, paths), None, pool)
