"""A new kind of agent is one file and one entry in a list. Here both are added to a copy of the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import moot_agents

pytestmark = pytest.mark.slow

KIND = """
from contextlib import asynccontextmanager

from moot_agents.kinds.base import LocalAgent
from moot_agents.kinds.needs import ModelNeed, Needs
from moot_agents.processes.program import Argv, Program
from moot_core import Reply


class ParrotAgent(LocalAgent):
    marks = ("parrot",)
    text_keys = ("parrot",)

    parrot: Argv

    def needs(self):
        return Needs(model=ModelNeed(), variables=("PARROT_KEY",), programs=(Program(self.parrot),))

    @asynccontextmanager
    async def open(self, name, context):
        async def handle(job):
            is_protected = context.folder / "squawk.sh" in context.runnable
            return Reply(f"{job.text} {self.parrot[-1]} {context.model} {is_protected}")

        yield handle, self.stated_card(name)
"""
TEAM = """
    model: groq:small
    agents:
      polly: {parrot: [PROGRAM, squawk.sh, 1.50]}
    flows: {main: polly}
"""


@pytest.fixture(autouse=True)
def parrot(tmp_path_factory, monkeypatch):
    source = tmp_path_factory.mktemp("source")
    kinds = shutil.copytree(Path(moot_agents.__file__).parent, source / "moot_agents") / "kinds"
    (kinds / "parrot.py").write_text(KIND)
    with (kinds / "__init__.py").open("a") as listing:
        listing.write("from moot_agents.kinds.parrot import ParrotAgent\nKINDS += (ParrotAgent,)\n")
    monkeypatch.setenv("PYTHONPATH", str(source), prepend=":")


def test_it_loads_and_runs_in_a_process_of_its_own(moot):
    moot.write("moot.yaml", TEAM.replace("PROGRAM", "sh"))
    assert moot.run("ask", "Hello").stdout.strip() == "Hello 1.50 groq:small True"


def test_it_is_checked(moot):
    moot.write("moot.yaml", TEAM.replace("PROGRAM", "no-such-program"))
    findings = {each["subject"]: each["message"] for each in moot.json("check", code=1)}
    assert findings["polly"].startswith("no-such-program is not a program that can be run")


def test_it_is_composed(moot):
    moot.write("moot.yaml", TEAM.replace("PROGRAM", "sh"))
    moot.write("squawk.sh", "true")
    service = YAML(typ="safe").load(moot.run("compose").stdout)["services"]["polly"]
    assert {"PARROT_KEY", "GROQ_API_KEY"} <= service["environment"].keys()
    read_only = {mount["target"]: mount.get("read_only") for mount in service["volumes"]}
    assert read_only["/srv/moot/workspace"] is False
    assert read_only["/srv/moot/team/squawk.sh"] is True


def test_it_is_exported_and_in_the_schema_and_no_kind_loads_pydantic_ai(moot):
    program = "import sys; from moot import ParrotAgent, Team; assert 'pydantic_ai' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert '"#/$defs/ParrotAgent"' in moot.run("schema").stdout
