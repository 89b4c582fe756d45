"""`moot graph`, `moot schema` and shell completion."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from moot.graph import mermaid
from moot.teamfile.schema import team_schema
from moot_coordinator.flows import parse_step
from moot_coordinator.flows.step import KINDS
from tests.support.programs import ROOT

EVERY_KIND = [
    {"call": "a", "when": 'input == "<b>|end]"', "fallback": "b"},
    {"route": "all", "default": "a", "unsure": "c"},
    {"parallel": ["a", "b"], "merge": "c"},
    {"map": "a", "over": "[1, 2]"},
    {"loop": "a", "until": "a.data.ok"},
    {"states": {"one": {"do": "a", "next": [{"when": "a", "to": "one"}, {"to": "two"}]}, "two": None}},
    {"supervise": ["a"], "by": "c"},
    {"handoff": ["a", "b"]},
    {"converse": ["a", "b"]},
    {"question": "Which?", "choices": [1, "<b>"]},
    {"parallel": "all"},
    {"handoff": "all"},
    {"approve": "Go?"},
    {"sequence": ["a", "b"]},
]
SHORTHANDS = """
model: {url: "${URL}", name: m}
limits: {steps: "${STEPS:-5}"}
agents:
  a: http://a
  b: {url: http://b, timeout: "${T}", skills: [one, {name: two, examples: [x]}], enabled: "${ON:-true}"}
  c: {command: [sleep, 1], ok_exit: 1, env: {A: null, B: 2}}
  d: {instructions: x, tools: [read_file, {tool: run_command, allow: [ls], approve: true}, {agent: a}, {mcp: [x]}]}
flows:
  f: {states: {s: {do: a, next: t}, t: }, when: true}
"""


def arrows(chart):
    """Each arrow as the labels of its two ends."""
    names = dict(re.findall(r'(?m)^ +(n\d+)[({[/]+"(.*)"', chart))
    return {(names[a], names[b]) for a, b in re.findall(r"(?m)^ +(n\d+) <?-\.?->(?:\|.*\|)? (n\d+)$", chart)}


def test_the_graph_follows_the_flow(moot):
    flows = {
        "main": {"sequence": [{"parallel": ["code", "docs"]}, "review"]},
        "review": {"loop": "code", "until": "ok"},
    }
    moot.write("moot.yaml", json.dumps({"flows": flows}))
    chart = moot.run("graph").stdout
    assert chart.startswith("flowchart TD\n")
    assert {("parallel", "docs"), ("docs", "sections"), ("sections", "review"), ("ok", "loop")} < arrows(chart)
    assert "parallel" not in moot.run("graph", "review").stdout


def test_every_kind_of_step_is_drawn_from_request_to_answer_with_its_text_escaped():
    assert {parse_step(step).kind for step in EVERY_KIND} == KINDS.keys()
    for step in EVERY_KIND:
        chart = mermaid({"main": parse_step(step)}, ["a", "b", "c"], ["main"])
        reached = {"request"}
        for _ in range(10):
            reached |= {to for start, to in arrows(chart) if start in reached}
        assert "answer" in reached, chart
        assert not re.search(r'<b>|\|end|== "', chart)


@pytest.fixture(scope="module")
def faults():
    Draft202012Validator.check_schema(schema := json.loads(json.dumps(team_schema())))
    return lambda team: [error.message[:200] for error in Draft202012Validator(schema).iter_errors(team)]


def test_the_schema_takes_the_examples_the_manual_and_every_shorthand(faults):
    texts = [path.read_text() for path in ROOT.glob("examples/**/*.yaml")]
    texts += re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/team-file.md").read_text(), re.DOTALL)
    assert len(texts) > 8
    for text in (*texts, SHORTHANDS, json.dumps({"flows": {"main": {"sequence": EVERY_KIND}}})):
        assert faults(YAML(typ="safe", pure=True).load(text)) == [], text


@pytest.mark.parametrize(
    "team",
    [
        {"agnets": {}},
        {"limits": {"step": 1}},
        {"agents": {"a": {"url": "http://a", "timout": 1}}},
        {"agents": {"a": {"description": "No kind."}}},
        {"agents": {"a": {"builtin": "doc"}}},
        {"agents": {"a": {"tools": ["red_file"]}}},
        {"agents": {"a": {"tools": [{"tool": "run_command", "alow": ["ls"]}]}}},
        {"flows": {"main": {"sequence": [{"loop": "a", "untl": "x"}]}}},
        {"flows": {"main": {"parallel": ["a"], "limit": "some"}}},
    ],
)
def test_the_schema_refuses_typos(faults, team):
    assert faults(team)


def test_the_schema_is_printed_and_the_shell_is_offered_commands(moot):
    assert "agents" in json.loads(moot.run("schema").stdout)["properties"]
    asking = {"_MOOT_COMPLETE": "complete_bash", "COMP_WORDS": "moot re", "COMP_CWORD": "1"}
    assert set(moot.run(env=asking).stdout.split()) == {"resume", "retry"}
