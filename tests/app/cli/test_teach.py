"""`moot teach`, and the other commands that meet lessons."""

import json

import pytest
import yaml

pytestmark = pytest.mark.slow

TEAM = """
embedding: none
agents:
  billing: {replies: [billed], description: "Invoices, charges and refunds."}
  tech: {replies: [fixed], description: "Crashes, errors and logins."}
"""
LINES = '{"text": "Zoë\\u001b[2J\\u2028wants a refund", "agents": ["tech"]}\n{"text": "A joke", "agents": []}\n'


def test_lessons_are_taught_listed_moved_and_kept_as_examples(moot, tmp_path_factory, monkeypatch):
    moot.write("moot.yaml", TEAM)
    moot.write("bad.jsonl", LINES + '{"text": "x", "agents": ["tec"]}')
    refusal = moot.run("teach", "--file", "bad.jsonl", code=2).stderr
    assert "bad.jsonl:3: " in refusal and "Did you mean 'tech'? Nothing was taught." in refusal
    assert moot.json("teach", "--file", moot.write("good.jsonl", LINES)) == {"taught": 2}
    assert moot.run("teach", "Refund me", "tech").stdout == "Taught: this request goes to tech.\n"
    moot.run("prune", "--days", 0)
    export = moot.run("export").stdout

    monkeypatch.setenv("MOOT_HOME", str(tmp_path_factory.mktemp("home")))
    moot.run("teach", "refund me", "--nobody")
    moot.run("import", stdin=export)
    listed = moot.run("teach", "--list").stdout
    assert listed == '{"text": "refund me", "agents": []}\n' + LINES

    monkeypatch.setenv("MOOT_HOME", str(tmp_path_factory.mktemp("home")))
    moot.write("kept.jsonl", listed)
    moot.write("moot.yaml", TEAM + "examples: kept.jsonl")
    assert "kept.jsonl:3" in moot.run("teach", "--forget", "a joke", code=1).stderr
    mounts = yaml.safe_load(moot.run("compose").stdout)["services"]["coordinator"]["volumes"]
    assert ("./kept.jsonl", "/srv/moot/team/kept.jsonl") in [(each["source"], each["target"]) for each in mounts]


def test_route_tries_lessons_without_storing_them(moot):
    moot.write("moot.yaml", TEAM)
    moot.write("try.jsonl", '{"text": "Refund my invoice", "agents": ["tech"]}')
    assert moot.json("route", "Refund my invoice", "--examples", "try.jsonl")["agents"] == ["tech"]
    assert moot.json("route", "Refund my invoice")["agents"] == ["billing"]
    moot.write("cards.json", json.dumps([{"name": name, "url": "http://127.0.0.1:1"} for name in ("billing", "tech")]))
    scored = moot.run("route", "--cards", "cards.json", "--file", "try.jsonl", "--examples", "try.jsonl")
    assert "Accuracy (exactly the right agents): 100.0%" in scored.stderr


def test_check_reports_the_examples_file(moot):
    moot.write("moot.yaml", "examples: kept.jsonl\nagents: {}")
    moot.write("kept.jsonl", LINES)
    assert "kept.jsonl:1: The lesson names the unknown agent 'tech'" in moot.run("check", code=1).stdout
