"""What the known agents have in common."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from moot_agents.kinds.acp.known.instruction_files import read_instructions
from moot_agents.kinds.acp.profile import Json, Profile, Setup
from moot_core import AgentError


class KnownAgent(Profile):
    has_read_only_mode = True
    # It does not read these when it is kept from the repository's settings. A group's first file that exists counts.
    instruction_files: ClassVar[tuple[tuple[str, ...], ...]] = ()

    def project_instructions(self, setup: Setup) -> str:
        return "" if setup.project_settings else read_instructions(setup.folder, self.instruction_files)

    def prompt(self, blocks: list[Json]) -> list[Json]:
        """Each would take a request such as `/logout` or `/init` as a command of its own."""
        text = "".join(block.get("text", "") for block in blocks)
        if text.lstrip().startswith(("/", "$")):
            return [{"type": "text", "text": "The request:\n"}, *blocks]
        return blocks


def home_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def json_variable(setup: Setup, name: str) -> Json:
    """The settings that the user has put in a variable to which Moot must add its own."""
    try:
        value = json.loads(setup.environment.get(name) or "{}")
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise AgentError(f"{name} must be a JSON object, with no comments. Correct it or unset it.")
    return value
