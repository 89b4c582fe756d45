"""Fits a template's team file to the coding agents that are installed, and to the project's tests."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import jinja2

from moot.teamfile.errors import TeamError
from moot.templates.project_tests import ProjectTests, find_tests
from moot_agents.kinds.acp.known import KNOWN
from moot_agents.kinds.acp.shell import simple_words


@dataclass(frozen=True)
class CodingTeam:
    agents: list[str]
    tests: ProjectTests | None

    def render(self, source: str) -> str:
        # The team file has Jinja of its own, so this has other delimiters.
        jinja = jinja2.Environment(
            block_start_string="<%",
            block_end_string="%>",
            variable_start_string="<<",
            variable_end_string=">>",
            trim_blocks=True,
            keep_trailing_newline=True,
            undefined=jinja2.StrictUndefined,
        )
        jinja.filters["quote"] = _as_yaml
        jinja.filters["as_text"] = _as_template_text
        jinja.tests["simple_command"] = simple_words
        return jinja.from_string(source).render(agents=self.agents, tests=self.tests)

    def notes(self) -> list[str]:
        notes = [f"Its coding agents: {', '.join(self.agents)}."]
        for name, profile in KNOWN.items():
            if name not in self.agents and shutil.which(name):
                notes.append(f"{name} is left out, since its ACP adapter is missing. To get it: {profile.install}")
        if self.tests:
            notes.append(f"Its tests: {self.tests.command}")
        if self.tests and self.tests.setup:
            notes.append(f"Each worktree first runs: {' '.join(self.tests.setup)}")
        return notes


def installed_agents(template: str, fewest: int) -> list[str]:
    installed = [name for name, profile in KNOWN.items() if shutil.which(profile.command[0])]
    if len(installed) >= fewest:
        return installed
    wanted = "a coding agent" if fewest == 1 else f"{fewest} coding agents"
    found = f"only {', '.join(installed)}" if installed else "none"
    lines = [
        f"{template} needs {wanted}, and found {found}, so nothing was written. Install from these, and try again:"
    ]
    for name, profile in KNOWN.items():
        if name not in installed:
            remark = f"  # You have {name}, but not this ACP adapter." if shutil.which(name) else ""
            lines.append(f"  {profile.install}{remark}")
    raise TeamError("\n".join(lines))


def project_tests(folder: Path, command: str | None) -> ProjectTests:
    tests = find_tests(folder, command)
    if tests is None:
        raise TeamError('Found no tests here, so nothing was written. Give their command: --tests "make check"')
    return tests


def _as_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _as_template_text(text: str) -> str:
    """For one line of a flow's template, where braces would be Jinja."""
    return text if text.isprintable() and "{" not in text else f"{{{{ {_as_yaml(text)} }}}}"
