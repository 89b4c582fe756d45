"""The examples in docs/flows.md run."""

import re

import pytest
from ruamel.yaml import YAML

from moot import Team
from moot_coordinator.flows.step import KINDS
from tests.support.actors import says
from tests.support.programs import ROOT

PAGE = (ROOT / "docs" / "flows.md").read_text()
EXAMPLES = dict(re.findall(r"## (\w+|All agents)\n\n```yaml\n(.*?)```", PAGE, re.DOTALL))


@pytest.mark.parametrize("kind", [*KINDS, "All agents"])
async def test_each_kind_has_an_example_that_completes(kind):
    agents = {name: says("text") for name in ("writer", "researcher", "triage")} | {
        "billing": says("refunded", about="Refunds invoices."),
        "tech": says("fixed", about="Fixes crashes."),
        "critic": says("Too long.", "Good."),
        "lead": says({"calls": [{"agent": "writer", "instruction": "Write."}]}, {"answer": "text"}),
    }
    async with Team(agents, YAML(typ="safe", pure=True).load(EXAMPLES[kind])) as team:
        run = await team.ask("Refund my invoice")
        if run.questions:
            run = await team.answer(run.run_id, [*run.questions[0].choices, "yes"][0])
    assert (run.status, run.partial) == ("completed", False) and run.answer
