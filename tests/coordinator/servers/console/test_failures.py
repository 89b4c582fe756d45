"""Finding what went wrong on a run's page."""

import asyncio
import json

import pytest

from moot_coordinator.journal import events as ev
from moot_coordinator.journal.decisions import ENDED_BY, FELL_BACK, STEP_FAILED
from moot_coordinator.journal.state import RunState
from moot_coordinator.servers.console import flow_pages
from moot_coordinator.servers.console.failed_steps import failed_steps
from moot_coordinator.servers.console.rendering import anchor
from moot_core import AgentError


def words(element):
    return " ".join(element.text_content().split())


def texts(page, name):
    return [words(each) for each in page.find_class(name)]


def marked(page, *paths):
    """The code and the effect of each failure, by path. The page has no others."""
    found = {path: page.get_element_by_id(anchor(path)).xpath("p[contains(@class, 'failure')]") for path in paths}
    assert sum(map(len, found.values())) == len(page.find_class("failure"))
    return {path: [(each[0].text, each[1].text) for each in here] for path, here in found.items()}


def blamed(page):
    return page.xpath("//*[@id='to-failures']/a/code/text()")


def broken(job):
    raise AgentError("No luck.")


async def slow(job):
    await asyncio.Event().wait()


BAD = "{{ 1 // 0 }}"
OWN_FAILURES = {
    "input": ({"call": "echo", "input": BAD}, "bad_flow"),
    "output": ({"call": "echo", "output": BAD}, "bad_flow"),
    "when": ({"sequence": ["echo"], "when": "1 // 0"}, "bad_flow"),
    "until": ({"loop": "echo", "until": "1 // 0"}, "bad_flow"),
    "over": ({"map": "echo", "over": "3"}, "bad_flow"),
    "timeout": ({"sequence": ["slow"], "timeout": 0.05}, "timeout"),
    "vote": ({"parallel": ["echo", {"call": "echo", "output": "other"}], "merge": "vote"}, "tie"),
    "nobody": ({"route": ["echo"], "by": [{"when": "false", "to": "echo"}]}, "no_agent"),
    "decision": ({"supervise": ["slow"], "by": "echo"}, "bad_reply"),
    "save": ({"call": "echo", "output": "{{ 'x' * 200 }}", "save": "big"}, "too_large"),
}


async def test_a_step_that_fails_with_no_call_of_its_own_is_marked_with_why(serve):
    flows = {f"bad-{name}": {"sequence": ["echo", step, "echo"]} for name, (step, _) in OWN_FAILURES.items()}
    agents = {"slow": slow, "echo": lambda job: "said"}
    console = await serve(agents, flows={"main": "echo", **flows}, limits={"shared_bytes": 100})
    for name, (_, code) in OWN_FAILURES.items():
        run, path = await console.ask("go", to=f"bad-{name}"), f"bad-{name}/1"
        page = await console.run_page(run)
        assert marked(page, path) == {path: [(code, "ended the run")]}
        assert " ".join(run.error.message.split()) in texts(page, "failure")[0]
        assert blamed(page) == [path]
        assert texts(page, "unreached")[-1] == "echo not run"


async def test_an_absorbed_failure_is_told_from_the_one_that_ended_the_run(serve):
    steps = [
        {"call": "broken", "retries": 1, "fallback": "echo"},
        {"parallel": ["echo", "broken"]},
        {"approve": "Go on?"},
        {"call": "echo", "input": BAD, "fallback": "echo", "output": "{{ 1 % 0 }}"},
    ]
    console = await serve({"broken": broken}, flows={"main": {"sequence": steps}})
    run = await console.ask("go")
    await console.post("answer", run=run.run_id, question=run.questions[0].id, text="yes")
    run = await console.coordinator.outcome(run.run_id)
    expected = {
        "main/0/broken": [("agent_failed", "was retried")],
        "main/0/broken#2": [("agent_failed", "a fallback took over")],
        "main/1/1/broken": [("agent_failed", "did not end the run")],
        "main/3": [("bad_flow", "a fallback took over"), ("bad_flow", "ended the run")],
    }
    for view in ({}, {"only": "failed"}):
        page = await console.run_page(run, **view)
        assert marked(page, *expected) == expected
        assert blamed(page) == ["main/3"]
    assert texts(page, "kind") == ["sequence", "parallel"]
    assert texts(page, "who") == ["broken", "broken attempt 2", "broken"]


async def test_an_older_run_is_marked_from_its_error(serve):
    flows = {"main": {"map": "broken", "over": "[1, 2]", "need": "all", "limit": 1}}
    console = await serve({"broken": broken}, flows=flows)
    run = await console.ask("go")
    newer = [STEP_FAILED.name, ENDED_BY.name, FELL_BACK.name]
    events = [event for _, event in await console.coordinator.store.events.read(run.run_id)]
    older = [event for event in events if not (isinstance(event, ev.Decided) and event.what in newer)]
    assert len(older) < len(events)
    assert failed_steps(RunState(run.run_id, older)) == failed_steps(RunState(run.run_id, events))


async def test_paging_drops_nothing(serve, monkeypatch):
    monkeypatch.setattr(flow_pages, "ROWS_A_PAGE", 20)
    route = {"route": ["echo"], "by": [{"to": "echo"}]}
    each = {"sequence": [route, {"question": "Which?", "when": "index == 23"}, "echo"]}
    steps = [route, {"map": each, "over": "range(25) | list"}, "broken"]
    console = await serve({"broken": broken}, flows={"main": {"sequence": steps}})
    run = await console.ask("go")
    pages = [await console.run_page(run, page=number) for number in (1, 2, 3, 4)]

    calls = {path for page in pages for path in page.xpath("//*[@class='inside']/p/code/text()")}
    assert calls == {step.path for step in run.steps}
    for page in pages:
        assert page.get_element_by_id(anchor("main/0")).find_class("why")
        assert texts(page, "unreached")[-1] == "broken"
    for item in range(25):
        assert any(page.xpath(f"//li[@id='{anchor(f'main/1/{item}/0')}']/p[@class='why']") for page in pages)
    assert "Question" in texts(pages[3], "who")
    assert texts(pages[1], "elsewhere")[0] == "6 earlier"


@pytest.mark.parametrize("encode", [lambda reason: reason, json.dumps])
async def test_reasons_read_as_text(serve, encode):
    reason = encode({"because": ["It can sum", "it is free"], "urgent": True})

    def boss(job):
        if job.data["role"] == "handoff":
            return {"handoff": "said", "reason": reason}
        if job.data["role"] == "router":
            return {"agents": ["said"], "reason": reason}
        if job.data["replies"]:
            return {"answer": "Done."}
        return {"calls": [{"agent": "said", "instruction": "Add <b>up</b>"}], "reason": reason}

    steps = [{"supervise": ["said"], "by": "boss"}, {"route": ["said"], "by": "boss"}, {"handoff": ["boss", "said"]}]
    console = await serve({"boss": boss, "said": lambda job: "7"}, flows={"main": {"sequence": steps}})
    run = await console.ask("go")
    page = await console.run_page(run)

    text = "because: It can sum; it is free; urgent: yes"
    assert [routing.reason for routing in run.routing] == [text] * 3
    choices = ["Instructed said.", "Chose said by agent.", "Passed to said."]
    assert texts(page, "why") == [f"{choice} {text}" for choice in choices]
    assert texts(page, "said") == ["Add <b>up</b>", text, "Done.", "said", text, "said", text]


async def test_an_approver_is_not_told_what_an_absorbed_error_quotes(serve):
    steps = [{"map": "echo", "over": "'the secret'", "fallback": "echo"}, {"approve": "Go on?", "by": ["ben"]}]
    tokens = {name: f"token-of-{name}-0123456789" for name in ("ann", "ben")}
    console = await serve(flows={"main": {"sequence": steps}}, auth={"tokens": tokens})
    console.http.headers["Authorization"] = f"Bearer {tokens['ann']}"
    run = await console.ask("go")
    assert "the secret" in texts(await console.run_page(run), "failure")[0]
    console.http.headers["Authorization"] = f"Bearer {tokens['ben']}"
    page = await console.run_page(run)
    assert marked(page, "main/0") == {"main/0": [("bad_flow", "a fallback took over")]}
    assert "the secret" not in words(page)


async def test_a_step_that_is_refused_is_marked(serve):
    flows = {
        "main": {"sequence": ["echo", "echo"], "budget": {"calls": 1}},
        "closed": {"sequence": ["echo"], "users": ["ben"]},
        "open": {"parallel": ["echo", "closed"]},
    }
    tokens = {name: f"token-of-{name}-0123456789" for name in ("ann", "ben")}
    console = await serve(flows=flows, auth={"tokens": tokens})
    console.http.headers["Authorization"] = f"Bearer {tokens['ann']}"
    for to, path, mark in [
        ("main", "main/1/echo", ("over_budget", "ended the run")),
        ("open", "open/1/closed", ("unauthorized", "did not end the run")),
    ]:
        page = await console.run_page(await console.ask("go", to=to))
        assert marked(page, path) == {path: [mark]}
        assert blamed(page) == [path]


async def test_a_gap_and_its_row_say_the_items_index_and_place(serve):
    def picky(job):
        if job.text in ("0", "11", "21"):
            raise AgentError("No.")
        return "Fine."

    console = await serve({"picky": picky}, flows={"main": {"map": "picky", "over": "range(22) | list"}})
    run = await console.ask("go")
    items = ["item 0 (1st)", "item 11 (12th)", "item 21 (22nd)"]
    assert run.gaps == [f"Step main lacks {item}, which failed." for item in items]
    rows = (await console.run_page(run, only="failed")).find_class("who")
    assert [row.find_class("tag")[0].text for row in rows] == items
