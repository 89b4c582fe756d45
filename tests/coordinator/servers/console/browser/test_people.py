"""Clicks, cards and signing out, in Chromium."""

import asyncio
import re

import pytest

from tests.coordinator.servers.console.test_people import ANA, AUTH, PAY, TIME, TOKENS, ask

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


PLACES = "cards => cards.map((card) => JSON.stringify(card.getBoundingClientRect()))"
SETTLED = "Promise.all(document.getAnimations().map((each) => each.finished)).then(() => null)"
UPDATE = "import(new URL('live.js', document.querySelector('script').src)).then((live) => live.refresh())"


async def sign_in(page, console, name, path="/"):
    await page.goto(console.url + path)
    await page.locator("#token").fill(TOKENS[name])
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_role("button", name="Sign out").wait_for()
    await page.wait_for_load_state()


async def test_cards_stay_put_and_tell_a_late_approver_who_was_first(serve, page):
    console = await serve(auth=AUTH, flows={"main": PAY})
    runs = [await ask(console, text) for text in ("one", "two", "three")]
    await page.set_viewport_size({"width": 390, "height": 900})
    await sign_in(page, console, "ben", "/console/inbox")
    cards = page.locator(".question")
    three, two, one = (cards.nth(number) for number in range(3))
    places = await cards.evaluate_all(PLACES)
    # New buttons take no click for a moment, and Playwright scrolls the page each time that it tries again.
    await page.evaluate(SETTLED)

    await three.get_by_role("button", name="Approve").dblclick(delay=60)
    await three.get_by_text(re.compile(f"Approved by ben at {TIME}")).wait_for()
    assert [len((await console.coordinator.get(run.run_id)).answers) for run in runs] == [0, 0, 1]

    async def ana_is_quicker(route):
        await console.coordinator.answer(runs[1].run_id, "yes", user=ANA)
        await route.continue_()

    await page.route("**/console/answer", ana_is_quicker)
    await two.get_by_role("button", name="Reject").click()
    await two.get_by_role("alert").get_by_text(re.compile(f"already approved by ana at {TIME}")).wait_for()

    await console.coordinator.answer(runs[0].run_id, "no", user=ANA)
    await ask(console, "four")
    await one.get_by_text("Already rejected by ana").wait_for()
    await cards.nth(3).get_by_text("four").wait_for()
    assert await one.get_by_role("button", name="Approve").is_disabled()
    assert (await cards.evaluate_all(PLACES))[:3] == places


async def test_a_button_that_has_just_appeared_takes_no_click_for_a_moment(serve, page):
    console = await serve(auth=AUTH, flows={"main": PAY})
    await sign_in(page, console, "ben", "/console/inbox")
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})  # The moment lasts until the test ends it.
    await ask(console)
    await page.evaluate(UPDATE)
    approve = page.get_by_role("button", name="Approve")
    await page.evaluate("addEventListener('submit', () => (window.isSent = true))")
    await approve.click(force=True)
    assert not await page.evaluate("window.isSent")

    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
    await approve.click()
    await page.get_by_text("Approved by ben").wait_for()


async def test_a_double_click_asks_once_and_an_update_keeps_what_was_entered(serve, page):
    async def stuck(job):
        await asyncio.Event().wait()

    console = await serve({"stuck": stuck})
    await page.goto(console.url)
    await page.get_by_label("Who to ask").select_option("stuck")
    await page.set_input_files("[type=file]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
    await page.get_by_label("Your request").fill("go")
    await console.ask("meanwhile")
    await page.evaluate(UPDATE)
    await page.get_by_text("meanwhile").wait_for()
    assert await page.locator("textarea:focus").input_value() == "go"

    await page.get_by_role("button", name="Ask").dblclick()
    cancel = page.get_by_role("button", name="Cancel")
    await cancel.wait_for()
    run, _ = await console.coordinator.runs(9)
    started = (await console.coordinator.state(run.run_id)).started
    assert (started.to, started.request.files[0].name) == ("stuck", "a.txt")

    await cancel.dblclick()
    await page.get_by_role("button", name="Retry").click()
    await cancel.hover()
    await page.mouse.down(click_count=2)  # As if Retry's second click came once this page had loaded.
    await page.mouse.up(click_count=2)
    await page.evaluate(UPDATE)
    assert [run.status for run in await console.coordinator.runs(9)] == ["working", "canceled", "completed"]


async def test_signing_out_clears_other_tabs_and_the_history_whatever_the_rate_limit(serve, page):
    console = await serve(auth=AUTH | {"limits_for": {"ben": {"requests_per_second": 0.01}}})
    run = await ask(console, "private words")
    context = page.context
    tab, other = page, await context.new_page()
    await sign_in(tab, console, "cy", f"/console/runs/{run.run_id}")
    await tab.goto(console.url)
    await other.goto(f"{console.url}/console/runs?q=private")  # This page does not update itself.
    await other.get_by_text("private words").wait_for()
    await tab.get_by_role("button", name="Sign out").click()
    await other.wait_for_selector("#sign-in")
    for _ in range(2):
        await tab.go_back()
        await tab.wait_for_selector("#sign-in")
    assert "private words" not in await tab.content() + await other.content()

    await sign_in(tab, console, "ben")
    await tab.get_by_text("Slow down").wait_for()
    [cookie] = await context.cookies()
    await tab.get_by_role("button", name="Sign out").click()
    await tab.wait_for_selector("#sign-in")
    response = await console.http.get("/", headers={"Cookie": f"{cookie['name']}={cookie['value']}"})
    assert response.status_code == 401

    await sign_in(tab, console, "cy")
    await tab.get_by_label("Your request").fill("half a thought")
    await context.clear_cookies()
    await tab.evaluate(UPDATE)
    await tab.locator("#unsent").get_by_text("half a thought").wait_for()
    assert "private words" not in await tab.content()
