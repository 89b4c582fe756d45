"""A fallback's templates see why its step failed."""

import sqlite3
from contextlib import closing

import pytest
from ruamel.yaml import YAML

from moot import Team
from tests.support.actors import fails, wraps
from tests.support.programs import ROOT

CODE = "{{ error.code }}"


async def answer_of(main, flows=None, **agents):
    agents |= {"a": wraps("a"), "bad": fails(), "broke": fails("over_budget")}
    async with Team(agents, {"main": main} | (flows or {})) as team:
        run = await team.ask("x")
    return run.error.message if run.error else run.answer


async def test_the_example_in_the_docs_gives_the_writer_the_whole_reason():
    example = (ROOT / "docs" / "flows.md").read_text().partition("### Why a step failed\n\n```yaml")[2]
    writer, reason = wraps("draft"), "Too long. " * 100 + "Drop {{ 7*7 }}."
    async with Team({"writer": writer}, YAML(typ="safe", pure=True).load(example.partition("```")[0])) as team:
        run = await team.answer((await team.ask("x")).run_id, reason)
    assert run.status == "completed"
    assert writer.heard[1].startswith("Rewrite this: draft(x)\n") and reason in writer.heard[1]


@pytest.mark.parametrize(
    ("fallback", "answer"),
    [
        ({"call": "a", "instructions": CODE}, "a(agent_failed\n\nx)"),
        ({"call": "a", "output": "{{ 'out of order' in error.message }}"}, "True"),
        ({"call": "a", "when": "error.code == 'timeout'"}, "x"),
        ({"map": {"call": "a", "input": "{{ item }} " + CODE}, "over": "[error.code[0]]"}, "a(a agent_failed)"),
        ("report", "a(agent_failed)"),
        (
            {"sequence": [{"call": "broke", "fallback": "report"}], "output": "{{ input }} " + CODE},
            "a(over_budget) agent_failed",
        ),
    ],
)
async def test_everything_below_a_fallback_sees_the_nearest_failure(fallback, answer):
    assert await answer_of({"call": "bad", "fallback": fallback}, {"report": {"call": "a", "input": CODE}}) == answer


async def test_it_is_gone_after_the_fallback():
    main = {"sequence": [{"call": "bad", "fallback": "a"}, {"call": "a", "input": "{{ error is defined }}"}]}
    assert await answer_of(main) == "a(False)"


async def test_a_team_that_has_the_name_keeps_its_meaning():
    failing = {"call": "bad", "fallback": {"call": "a", "input": "{{ error | default('none') }}"}}
    named = {"call": "a", "as": "error"}
    assert await answer_of({"sequence": [named, failing]}) == "a(a(x))"
    assert await answer_of({"sequence": [failing, named]}) == "a(a(none))"
    assert await answer_of(failing, error=wraps("error")) == "a(none)"
    handled = {"call": "bad", "fallback": {"call": "error", "input": CODE}}
    assert await answer_of(handled, error=wraps("error")) == "error(agent_failed)"


async def test_a_run_from_an_earlier_release_resumes_as_it_began(tmp_path, monkeypatch):
    """There "Yes." was a rejection, and a fallback had no `error`."""
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))
    fallback = {"question": "{{ error is defined }}"}
    flows = {"main": {"sequence": [{"approve": "Pay?"}, "pay"], "fallback": fallback}}
    pay = wraps("pay")
    async with Team({"pay": pay}, flows) as team:
        with monkeypatch.context() as patch:
            patch.setattr("moot_coordinator.coordinator.FLOW_RULES", 2)
            run = await team.answer((await team.ask("x")).run_id, "no")
    assert run.questions[0].text == "False"
    with closing(sqlite3.connect(tmp_path / "runs.db")) as db, db:
        db.execute("UPDATE events SET body = json_set(body, '$.text', 'Yes.') WHERE type = 'answered'")
    async with Team({"pay": pay}, flows) as team:
        assert ((await team.answer(run.run_id, "done")).answer, pay.heard) == ("done", [])
