import asyncio

import httpx
import pytest

from moot import Question
from moot_coordinator.servers.console import flow_pages
from moot_coordinator.servers.console.pages import paging
from moot_core import AgentError, Reply, Usage

pytestmark = pytest.mark.usefixtures("either_store")


def words(element):
    return " ".join(element.text_content().split())


def texts(page, name):
    return [words(each) for each in page.find_class(name)]


def listed(page):
    return [words(link) for link in page.xpath("//ol[@id='runs']//a")]


def asker(job):
    return Question("Which order?") if job.answer is None else f"Refunded {job.answer}"


async def test_a_run_shows_its_flow_why_each_agent_was_chosen_and_what_it_cost(serve):
    def writer(job):
        return Reply("A **bold** draft", usage=Usage(1200, 0.0125))

    route = {"route": ["writer", "echo"], "by": [{"when": "'poem' in input", "to": "writer"}]}
    console = await serve({"writer": writer}, flows={"main": {"sequence": [route, {"loop": "echo", "max": 2}]}})
    page = await console.run_page(await console.ask("a poem\r\nabout tides"))

    assert texts(page, "kind") == ["sequence", "route", "loop"]
    assert texts(page, "who") == ["writer", "echo turn 0 (1st)", "echo turn 1 (2nd)"]
    assert texts(page, "why")[0].startswith("Chose writer by rules.")
    first = page.find_class("inside")[0]
    assert first.find_class("verbatim")[0].text == "a poem\nabout tides"
    assert first.xpath(".//strong/text()") == ["bold"]
    assert "1,200 tokens $0.0125" in words(first)
    assert page.xpath("//dl//dd/text()")[1:] == ["3", "1,200", "$0.0125"]
    starts = [float(x.rstrip("%")) for x in page.xpath("//rect[@class='is-working']/@x")]
    assert len(starts) == 3 and starts == sorted(starts) and starts[0] < starts[-1] <= 99


async def test_every_kind_of_step_is_drawn_with_each_of_its_calls(serve):
    def boss(job):
        done = "echo-said" in job.text
        return {"answer": "done"} if done else {"calls": [{"agent": "said", "instruction": "go"}], "reason": "Its job."}

    def broken(job):
        raise AgentError("No luck.")

    steps = [
        {"parallel": ["echo", "inner"], "merge": "said"},
        {"map": "echo", "over": "[1, 2]"},
        {"states": {"open": {"do": "echo", "next": [{"to": "shut"}]}, "shut": {}}},
        {"converse": ["echo", "said"], "max": 2},
        {"handoff": ["said", "echo"]},
        {"call": "broken", "fallback": "echo"},
        {"supervise": ["said"], "by": "boss", "input": "work"},
        "broken",
        "echo",
    ]
    agents = {"boss": boss, "broken": broken, "said": lambda job: "echo-said"}
    console = await serve(agents, flows={"main": {"sequence": steps}, "inner": {"sequence": ["said"]}})
    run = await console.ask("go")
    page = await console.run_page(run)

    assert sorted(page.xpath("//*[@class='inside']/p/code/text()")) == sorted(step.path for step in run.steps)
    kinds = ["sequence", "parallel", "sequence", "map", "states", "converse", "handoff", "supervise"]
    assert texts(page, "kind") == kinds
    assert {"merges", "item 1 (2nd)", "state open", "state shut", "fallback", "decides"} <= set(texts(page, "tag"))
    assert texts(page, "why") == ["Instructed said. Its job."]
    assert texts(page, "unreached") == ["echo not run"]
    assert "No luck." in words(page.get_element_by_id("answer"))
    assert len(ids := page.xpath("//@id")) == len(set(ids))


async def test_the_inbox_holds_open_questions_even_while_their_run_works_on(serve):
    async def slow(job):
        await asyncio.Event().wait()

    flows = {"main": {"approve": "Send \u202e{{ input }}?"}, "both": {"parallel": ["asker", "slow"]}}
    console = await serve({"asker": asker, "slow": slow}, flows=flows)
    await console.ask("nothing to ask", to="echo")
    approval = await console.ask("[this](https://example.invalid)")
    working = (await console.post("ask", text="refund", to="both")).headers["location"].rpartition("/")[2]
    while not (await console.coordinator.get(working)).questions:
        await asyncio.sleep(0.01)

    page = await console.page("/console/inbox")
    assert texts(page, "count") == ["2"]
    assert texts(page, "verbatim") == ["Send \\u202e[this](https://example.invalid)?"]
    question, approve = (dict(form.form_values()) for form in page.forms)
    assert (await console.post("answer", **question | {"text": " "})).status_code == 400
    assert (await console.post("answer", **question | {"text": "A-17"})).headers["location"] == "../console/inbox"
    late = await console.post("answer", **question | {"text": "my second thoughts"})
    assert late.status_code == 409 and "my second thoughts" in late.text
    await console.post("answer", **approve, text="yes")
    assert (await console.coordinator.outcome(approval.run_id)).status == "completed"
    page = await console.page("/console/inbox")
    assert texts(page, "empty") == ["Nothing is waiting for you."] and not texts(page, "count")


async def test_a_run_can_be_canceled_and_retried_with_what_succeeded_reused(serve):
    console = await serve({"asker": asker}, flows={"main": {"sequence": ["echo", "asker"]}})
    run = await console.ask("refund")
    assert words((await console.run_page(run)).get_element_by_id("answer")).endswith("from echo: refund")
    assert (await console.post("retry", run=run.run_id)).status_code == 409
    await console.post("cancel", run=run.run_id)
    assert texts(await console.run_page(run), "status") == ["Canceled"]

    link = (await console.post("retry", run=run.run_id)).headers["location"]
    again = await console.coordinator.outcome(link.rpartition("/")[2])
    assert texts(await console.run_page(again), "who") == ["echo reused", "asker"]


async def test_runs_are_searched_and_paged(serve, monkeypatch):
    monkeypatch.setattr(paging, "_RUNS_A_PAGE", 2)
    monkeypatch.setattr("moot_coordinator.journal.store.summaries._SEARCHED_AT_ONCE", 3)
    console = await serve()
    requests = ["Ärger mit Rechnung", "100% sure", "a [b]*?", "rechnung 2", "other", "RECHNUNG 3", "x^y-z", "last"]
    runs = [await console.ask(text) for text in requests]

    async def every_page(**params):
        page, found = await console.page("/console/runs", **params), []
        while True:
            found += listed(page)
            page.make_links_absolute()
            if not (older := page.xpath("//a[@rel='next']/@href")):
                return found
            page = await console.page(older[0])

    assert await every_page() == requests[::-1]
    assert await every_page(q="rechnung") == ["RECHNUNG 3", "rechnung 2", "Ärger mit Rechnung"]
    for query, index in {"rechnung äRGER": 0, "%": 1, "[b]": 2, "*": 2, "?": 2, "^y-": 6, runs[4].run_id: 4}.items():
        assert await every_page(q=query) == [requests[index]], query
    assert await every_page(q="' OR 1 --") == await every_page(status="failed") == []
    assert await every_page(thread=runs[1].thread, status="completed") == ["100% sure"]
    await console.page("/console/runs", 400, status="done")


async def test_long_texts_and_long_runs_come_in_parts_with_nothing_out_of_reach(serve, monkeypatch):
    monkeypatch.setattr(flow_pages, "ROWS_A_PAGE", 2)
    console = await serve(flows={"main": {"loop": "echo", "max": 3}})
    run = await console.ask(long := "word " * 2000 + "end")
    assert texts(await console.run_page(run), "who") == ["echo turn 0 (1st)", "echo turn 1 (2nd)"]
    page = await console.run_page(run, page=2)
    assert texts(page, "who") == ["echo turn 2 (3rd)"]
    page.make_links_absolute()
    links = page.xpath("//a[starts-with(., 'Cut short')]/@href")
    assert [(await console.http.get(link)).text for link in links] == [long] * 3


async def test_agents_are_shown_with_their_skills_and_health(serve, unused_tcp_port):
    skilled = {"python": asker, "skills": [{"name": "Refunds", "examples": ["I want my money back"]}]}
    console = await serve({"asker": skilled, "away": f"http://127.0.0.1:{unused_tcp_port}"})
    await console.ask("wake up")
    page = await console.page("/console/agents")
    assert texts(page, "status") == texts(await console.page("/"), "status")[1:] == ["Up", "Idle", "Down"]
    assert "I want my money back" in words(page.get_element_by_id("agent-asker"))
    assert str(unused_tcp_port) in texts(page, "error")[0]


async def test_what_cannot_be_done_says_why_and_keeps_what_was_typed(serve):
    console = await serve(limits={"request_bytes": 2000})
    refused = await console.post("ask", text="my long request", to="ecko")
    assert refused.status_code == 400 and "echo" in refused.text and "my long request" in refused.text
    large = await console.post("ask", text="x" * 3000)
    assert large.status_code == 413 and "limits.request_bytes" in large.text
    for path in ("/console/runs/r_none", "/console/runs/r_none/events", "/console/none", "/console/static/access.py"):
        assert texts(await console.page(path, 404), "error")


def test_moot_up_serves_the_console_beside_a2a(moot):
    server = moot.serve("up")
    server.says(f"Console +{server.url}/")
    with httpx.Client(base_url=server.url, verify=False, trust_env=False) as http:
        assert "Ask the team" in http.get("/").text
        listing = {"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": {}}
        assert "result" in http.post("/", json=listing, headers={"A2A-Version": "1.0"}).json()
        assert http.get("/tasks", headers={"A2A-Version": "1.0"}).json()["totalSize"] == 0
