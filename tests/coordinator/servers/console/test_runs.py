"""Lists of runs, retries and threads."""

import asyncio

import pytest

from moot import Question
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.team_client import Request
from moot_core import Reply

USERS = {"tokens": {"ann": "ann-token-0123456789", "bob": "bob-token-0123456789"}}
FLOWS = {
    "main": "echo",
    "both": {"parallel": ["echo", "broken"]},
    "endless": {"loop": "echo", "until": "false", "max": 2},
    "meanwhile": {"parallel": ["asker", "stuck"]},
}


def broken(job):
    raise ValueError("Out of order.")


def asker(job):
    return Question("Which order?") if job.answer is None else f"Refunded {job.answer}"


async def stuck(job):
    await asyncio.Event().wait()


def misleading(job):
    return Reply("Done.", data={"gaps": ["in the data only"]})


AGENTS = {each.__name__: each for each in (broken, asker, stuck, misleading)}


def rows(page):
    """Each listed run's label, by its request."""
    return {
        row.findtext(".//a"): row.find_class("status")[0].text_content() for row in page.xpath("//*[@id='runs']/li")
    }


def has(page, element_id):
    return page.get_element_by_id(element_id, None) is not None


def linked(page, text):
    return [link.rpartition("/")[2] for link in page.xpath("//a[text()=$text]/@href", text=text)]


async def retried(console, run):
    response = await console.post("retry", run=run.run_id)
    assert response.status_code == 303, response.text
    return await console.coordinator.outcome(response.headers["location"].rpartition("/")[2])


async def forget_summaries(console):
    """As if an older Moot had stored the runs."""
    await console.coordinator.store._sql.execute("DELETE FROM summaries", {})


@pytest.mark.parametrize("is_older", [False, True], ids=["summarised", "older"])
async def test_each_filter_finds_just_the_runs_with_its_label(serve, either_store, is_older):
    console = await serve(AGENTS, flows=FLOWS)
    team = console.coordinator
    for to in ("misleading", "both", "broken", "asker"):
        await console.ask(to, to=to)
    await team.cancel((await console.ask("dropped", to="asker")).run_id)
    await team.start(Request("stuck", "stuck", "line"))
    await team.start(Request("behind", "echo", "line"))
    asking = await team.start(Request("meanwhile", "meanwhile"))
    while not await team.store.runs.count(RunQuery(1, ids=[asking], asking=True)):
        await asyncio.sleep(0.01)
    expected = {
        "misleading": "Completed",
        "both": "Partial",
        "broken": "Failed",
        "asker": "Needs an answer",
        "dropped": "Canceled",
        "stuck": "Working",
        "behind": "Queued",
        "meanwhile": "Needs an answer",
    }

    page = await console.page("/console/runs")
    assert rows(page) == expected
    options = {option.text: option.get("value") for option in page.xpath("//option[@value!='']")}
    assert set(options) == {*expected.values(), "Canceling"}
    for label, value in options.items():
        if is_older:
            await forget_summaries(console)
        found = rows(await console.page("/console/runs", status=value))
        assert found == {request: label for request in expected if expected[request] == label}
    for summary in await team.run_summaries(20):
        shown = (await console.run_page(summary)).get_element_by_id("status")
        assert shown.text_content().strip() == expected[summary.request]


async def test_a_list_reads_a_journal_only_once_and_only_if_its_summary_is_missing(serve, either_store, monkeypatch):
    console = await serve(AGENTS, flows=FLOWS)
    events, read = console.coordinator.store.events, []
    runs = [await console.ask(to, to=to) for to in ("echo", "asker")]
    real_read = events.read_many
    monkeypatch.setattr(events, "read_many", lambda ids, files: read.extend(ids) or real_read(ids, files=files))
    monkeypatch.setattr(events, "read", None)

    stored = await console.coordinator.run_summaries(20)
    assert rows(await console.page("/")) == rows(await console.page("/console/runs")) != {}
    assert not read
    await forget_summaries(console)
    assert await console.coordinator.run_summaries(20) == await console.coordinator.run_summaries(20) == stored
    assert sorted(read) == sorted(run.run_id for run in runs)


async def test_a_summary_is_not_trusted_once_an_older_coordinator_has_moved_the_run(serve, either_store, monkeypatch):
    console = await serve(AGENTS, flows=FLOWS | {"main": {"sequence": ["asker", "both"]}})
    team = console.coordinator
    run = await console.ask("refund")
    stop = team.store.events.stop
    monkeypatch.setattr(team.store.events, "stop", lambda *arguments: stop(*arguments[:5]))
    await team.answer(run.run_id, "A-17")
    await team.outcome(run.run_id)
    assert rows(await console.page("/console/runs", status="partial")) == {"refund": "Partial"}
    assert await team.prune(float(2**40)) == 1
    assert not await team.store._sql.read("SELECT * FROM summaries", {})


async def test_retry_is_offered_only_where_it_would_do_something(serve):
    console = await serve(AGENTS, flows=FLOWS)
    for to, is_offered in {"echo": False, "endless": False, "asker": False, "both": True, "broken": True}.items():
        run = await console.ask("hello", to=to)
        assert has(await console.run_page(run), "retry") == is_offered, to
        assert (await console.post("retry", run=run.run_id)).status_code == (303 if is_offered else 409), to

    failed = await console.ask("hello", to="broken", thread="chat")
    await console.ask("hello", to="asker", thread="chat")
    assert "waits for an answer" in (await console.run_page(failed)).get_element_by_id("no-retry").text


async def test_tries_link_both_ways_and_only_the_last_is_retried(serve):
    console = await serve(AGENTS, flows=FLOWS)
    first = await console.ask("hello", to="broken")
    second = await retried(console, first)
    assert (await retried(console, first)).run_id == second.run_id
    third = await retried(console, second)
    pages = [await console.run_page(run) for run in (first, second, third)]
    assert [has(page, "retry") for page in pages] == [False, False, True]
    assert [linked(page, "Earlier try") for page in pages] == [[], [first.run_id], [second.run_id]]
    assert [linked(page, "Open the latest try") for page in pages] == [[third.run_id], [third.run_id], []]
    assert linked(pages[0], "Next try") == [second.run_id]
    thread = await console.page(f"/console/threads/{first.run_id}")
    assert linked(thread, "Open the run") == [third.run_id]


async def test_an_approver_sees_only_their_part_of_a_thread_and_cannot_carry_it_on(serve):
    flows = {"main": "echo", "pay": {"sequence": [{"approve": "Pay?", "by": "bob"}, "broken"]}}
    console = await serve(AGENTS, flows=flows, auth=USERS)

    def sign_in(name):
        console.http.headers["Authorization"] = f"Bearer {USERS['tokens'][name]}"

    sign_in("ann")
    private = await console.ask("my secret", thread="chat")
    paying = await console.ask("pay up", to="pay", thread="chat")
    sign_in("bob")
    await console.ask("same name", thread="chat")
    await console.post("answer", run=paying.run_id, text="yes")
    await console.coordinator.outcome(paying.run_id)
    thread = await console.page(f"/console/threads/{paying.run_id}")
    assert linked(thread, "Open the run") == [paying.run_id]
    assert not has(thread, "follow") and not has(await console.run_page(paying), "retry")
    assert (await console.post("retry", run=paying.run_id)).status_code == 403
    assert (await console.post("ask", follows=paying.run_id, text="more")).status_code == 403
    await console.page(f"/console/threads/{private.run_id}", 404)


async def test_search_finds_a_thread_by_its_name_or_id(serve, either_store):
    console = await serve()
    unnamed = await console.ask("alone")
    named = [await console.ask(text, thread="Ärger/Billing <b>") for text in ("one", "two")]
    for words, run in {"billing": named[1], "Ärger/Bill": named[1], unnamed.thread: unnamed}.items():
        (link,) = (await console.page("/console/runs", q=words)).xpath("//*[@id='threads']//a")
        assert (link.text, link.get("href").rpartition("/")[2]) == (run.thread, run.run_id)
    assert list(rows(await console.page("/console/runs", q="billing one"))) == ["one"]


async def test_a_long_thread_comes_in_pages_and_takes_no_follow_up_while_it_waits(serve, monkeypatch):
    monkeypatch.setattr("moot_coordinator.servers.console.pages.thread._TURNS_A_PAGE", 2)
    console = await serve(AGENTS)
    ids = [(await console.ask("hello", to=to, thread="chat")).run_id for to in ("echo", "echo", "asker")]
    page = await console.page(f"/console/threads/{ids[0]}")
    assert linked(page, "Open the run") == ids[1:] and page.find_class("question")
    assert linked(await console.page(f"/console/threads/{ids[0]}", before=ids[1]), "Open the run") == ids[:1]
    refused = await console.post("ask", follows=ids[0], text="my next words")
    assert refused.status_code == 409 and "my next words" in refused.text
