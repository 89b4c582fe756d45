"""Several people and the same questions: late answers, forms sent twice, and approvals that nobody can give."""

import asyncio
import re

import pytest

from moot_coordinator.access.approvers import why_nobody_can_approve
from moot_coordinator.access.config import Auth
from moot_coordinator.journal.store import RunQuery
from moot_coordinator.team_client import Request
from moot_core.errors import Refusal
from moot_core.users import User

TOKENS = {name: f"{name}-token" for name in ("ana", "ben", "cy")}
AUTH = {"tokens": TOKENS, "groups": {"leads": ["ana", "ben"], "solo": ["cy"]}}
ANA, BEN, CY = (Auth.model_validate(AUTH).user(name) for name in TOKENS)
PAY = {"approve": "Pay?", "by": ["leads", "ana"]}
TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC"


def act_as(console, user):
    console.http.headers["Authorization"] = f"Bearer {TOKENS[user.name]}"


async def ask(console, text="go", to=None, user=CY):
    team = console.coordinator
    return await team.outcome(await team.start(Request(text, to), user), user)


@pytest.mark.parametrize(("first", "verdict"), [("yes", "approved"), ("no", "rejected")])
async def test_a_late_answer_is_told_who_was_first(serve, first, verdict):
    console = await serve(auth=AUTH, flows={"main": PAY})
    run = await ask(console)
    question = run.questions[0].id
    await console.coordinator.answer(run.run_id, first, question, ANA)
    [answer] = (await console.coordinator.outcome(run.run_id)).answers
    assert (answer.verdict, answer.user, answer.text) == (verdict, "ana", first)

    act_as(console, BEN)
    for response in (
        await console.post("answer", run=run.run_id, question=question, text="yes"),
        await console.http.post("/api/answer", json={"run_id": run.run_id, "text": "no"}),
    ):
        assert response.status_code == 409
        assert re.search(f"already {verdict} by ana at {TIME}. Your answer was not used", response.text)
    history = (await console.run_page(run)).get_element_by_id("answers").text_content()
    assert re.search(f"{verdict.capitalize()} by ana at {TIME}", history)


async def test_a_late_answer_is_told_why_the_question_went(serve):
    asked = asyncio.Event()

    async def stuck(job):
        await asyncio.Event().wait()

    async def winner(job):
        await asked.wait()
        return "won"

    flows = {
        "main": PAY,
        "timed": {"parallel": [PAY, "stuck"], "timeout": 0.5},
        "raced": {"parallel": [PAY, "winner"], "race": True},
    }
    console = await serve({"stuck": stuck, "winner": winner}, auth=AUTH, flows=flows)
    team = console.coordinator
    canceled = await team.cancel((await ask(console)).run_id, CY)
    timed = await ask(console, to="timed")
    async for event in team.watch(await team.start(Request("go", "raced"), CY)):
        if event.type == "question":
            asked.set()
    for run, words in [(canceled, "already canceled by cy"), (timed, "timed out"), (event.run, "already withdrawn")]:
        with pytest.raises(Refusal, match=f"{words} at {TIME}"):
            await team.answer(run.run_id, "yes", user=ANA)


async def test_a_form_that_is_sent_twice_acts_once(serve):
    console = await serve(flows={"main": {"sequence": [{"approve": "One?"}, {"approve": "Two?"}]}})

    async def twice(verb, **form):
        responses = await asyncio.gather(*(console.post(verb, **form) for _ in range(2)))
        responses.append(await console.post(verb, **form))
        [(status, place)] = {(each.status_code, each.headers.get("location")) for each in responses}
        assert status == 303
        return await console.coordinator.outcome(place.rpartition("/")[2])

    key = (await console.page("/")).get_element_by_id("ask").fields["key"]
    run = await twice("ask", key=key, text="go")
    assert (await twice("ask", key=key, text="changed")).run_id != run.run_id
    assert len(await console.coordinator.runs(9)) == 2
    card = dict((await console.run_page(run)).find_class("question")[0].fields)
    assert [each.text for each in (await twice("answer", **card, text="yes")).questions] == ["Two?"]
    assert (await console.post("answer", **card, text="no")).status_code == 409
    assert (await twice("cancel", run=run.run_id)).status == "canceled"
    assert (await twice("retry", run=run.run_id)).retry_of == run.run_id


async def test_a_maps_questions_name_their_items_and_the_badge_counts_them(serve):
    rooms = {"map": {"map": PAY, "over": "item.split()"}, "over": "['lamp <b>', 'desk']"}
    console = await serve(auth=AUTH, flows={"main": rooms, "own": {"question": "Which?"}})
    run = await ask(console)
    await ask(console, to="own")
    await ask(console, user=ANA)
    about = [
        "item 0 (1st) “lamp” of item 0 (1st) “lamp <b>”",
        "item 1 (2nd) “<b>” of item 0 (1st) “lamp <b>”",
        "item 0 (1st) “desk” of item 1 (2nd) “desk”",
    ]
    assert sorted(each.about for each in run.questions) == sorted(about)
    for user, count in [(CY, 1), (BEN, 6), (ANA, 3)]:
        act_as(console, user)
        inbox = await console.page("/console/inbox")
        assert int(inbox.find_class("count")[0].text) == len(inbox.find_class("question")) == count
    assert sorted(inbox.xpath("//h2//bdi/text()")) == sorted(about)
    await console.coordinator.cancel(run.run_id)
    assert not (await console.page("/console/inbox")).find_class("count")
    assert await console.coordinator.store.questions.count_open(User("")) == 0


async def test_an_approval_that_nobody_can_give_says_so_until_somebody_can(serve):
    console = await serve(auth=AUTH, flows={"main": {"approve": "Pay?", "by": "solo"}})
    run = await ask(console)
    warning = run.questions[0].warning
    assert "only approver is cy" in warning and "auth.groups.solo" in warning
    act_as(console, CY)
    assert warning in (await console.run_page(run)).find_class("question")[0].text_content()
    console.coordinator.settings.auth.groups["solo"] = ("cy", "ben")
    assert "Nobody can" not in (await console.run_page(run)).text_content()


def test_approvers_may_have_left_or_be_known_only_to_a_provider():
    by_file = Auth.model_validate(AUTH)
    by_provider = Auth.model_validate({"oidc": {"issuer": "https://example.com", "audience": "moot"}})
    assert "no such user now" in why_nobody_can_approve(["dee"], "cy", by_file)
    assert "no such user now" in why_nobody_can_approve(["dee"], "cy", None)
    assert "Cancel the run" in why_nobody_can_approve(["cy"], "cy", by_provider)
    assert not why_nobody_can_approve(["dee"], "cy", by_provider)
    assert not why_nobody_can_approve(["dee", "leads"], "ana", by_file)


async def test_an_approver_who_teaches_is_shown_no_steps_input(serve):
    route = {"route": "all", "default": "echo", "input": "the private words"}
    flows = {"main": {"sequence": [route, PAY]}}
    agents = {"echo": {"replies": ["Done"], "description": "Does it."}}
    console = await serve(agents, auth=AUTH | {"teachers": ["ana", "cy"]}, flows=flows)
    run = await ask(console)
    for user, is_shown in [(CY, True), (ANA, False)]:
        act_as(console, user)
        teaching = (await console.run_page(run)).find_class("teach")
        assert any("private words" in each.text_content() for each in teaching) == is_shown
        [found] = await console.coordinator.find(RunQuery(9, user))
        assert any("private words" in call.calling.text for call in found.calls.values()) == is_shown


async def test_signing_out_ends_a_runs_event_stream(serve, monkeypatch):
    async def chatty(job):
        while True:
            job.progress("still here")
            await asyncio.sleep(0.02)

    monkeypatch.setattr("moot_coordinator.servers.console.sign_in._RECHECK_SECONDS", 0)
    console = await serve({"chatty": chatty}, auth=AUTH)
    run_id = await console.coordinator.start(Request("go", "chatty"), CY)
    await console.post("sign-in", token=TOKENS["cy"])
    async with console.http.stream("GET", f"/console/runs/{run_id}/events") as response:
        lines = response.aiter_lines()
        while "still here" not in await anext(lines):
            pass
        await console.post("sign-out")
        async with asyncio.timeout(30):
            assert not [line async for line in lines if "ended" in line]
    assert (await console.coordinator.get(run_id)).status == "working"
