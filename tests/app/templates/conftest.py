import json
import os
import re
import subprocess
import sys

import pytest

from moot import Team
from moot.templates import write_template
from moot_agents.kinds.acp.known import KNOWN
from tests.support import acp_agent
from tests.support.openai_server import in_process, model  # noqa: F401
from tests.support.programs import program


class Project:
    """A user's folder, on a PATH that holds only git, sh and what a test installs."""

    def __init__(self, folder):
        self.bin, self.work, self._sessions = folder / "bin", folder / "my work", folder / "sessions"
        self.bin.mkdir()
        self.work.mkdir()
        for name in ("git", "sh"):
            (self.bin / name).symlink_to(program(name))

    def install(self, *programs):
        for name in programs:
            (self.bin / name).touch(0o755)

    def init(self, template, tests=None, **scripts):
        """Writes the template for those agents, and has each follow its script. The judge of best-of is one too."""
        self.install(*(KNOWN[name].command[0] for name in scripts if name in KNOWN))
        write_template(template, self.work, tests)

        def scripted(line):
            steps = scripts.get(line[1], [])
            steps = [{"say": steps}] if isinstance(steps, str) else steps
            return f"{line[1]}: {{acp: {json.dumps(acp_agent.command(*steps, sessions=self._sessions / line[1]))}"

        file = self.work / "moot.yaml"
        file.write_text(re.sub(r"(\w+): \{acp: \w+", scripted, file.read_text()))

    def prompts(self, agent):
        """Those of each of its sessions, oldest first."""
        files = sorted((self._sessions / agent).glob("*.json"), key=lambda file: file.stat().st_mtime_ns)
        return [json.loads(file.read_text())["prompts"] for file in files]

    def write(self, files):
        for name, text in files.items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_bytes(text.encode())

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.work, check=True, capture_output=True)
        return done.stdout.decode()

    def commit(self, **modules):
        self.write({f"{name}.py": text for name, text in modules.items()})
        self.git("add", ".")
        self.git("commit", "-m", "Work")

    def files(self):
        paths = (path for path in self.work.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {path: path.read_bytes() for path in paths}

    def team(self):
        return Team.load(self.work / "moot.yaml", workspace=self.work)


@pytest.fixture
def project(tmp_path, monkeypatch, in_process):  # noqa: F811
    project = Project(tmp_path)
    monkeypatch.setenv("PATH", str(project.bin))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield project
    for module in ("moot_review", "moot_changes", "moot_best_of"):  # The next test's may be another of that name.
        sys.modules.pop(module, None)
