"""The Ask box and a thread's page, in Chromium."""

from dataclasses import replace

import pytest

from moot_coordinator.team_client import Request

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


NOTE = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"paid"}


def clerk(job):
    return f"The clerk has {[file.name for file in job.files]}"


async def test_the_ask_box_keeps_its_recipient_text_and_files_as_the_team_changes(serve, page):
    console = await serve({"clerk": clerk, "porter": clerk}, flows={"main": "echo", "first": "echo", "second": "clerk"})
    team = console.coordinator
    settings = team.settings

    def keep_flows(*names):
        team.settings = replace(settings, flows={name: settings.flows[name] for name in ("main", *names)})

    await page.goto(console.url)
    await page.select_option("select", "second")
    await page.fill("textarea", "File this")
    await page.set_input_files("[type=file]", NOTE)
    keep_flows("second")
    await page.wait_for_selector("option:text-is('first')", state="detached")
    assert await page.input_value("select") == "second"

    keep_flows("first")
    await page.wait_for_selector("option:text-is('first')", state="attached")
    assert await page.input_value("select") == "second"
    await page.click("#ask button")
    await page.get_by_role("alert").get_by_text("second").wait_for()
    assert not await team.runs(1)

    await page.select_option("select", "porter")
    await page.click("#ask button")
    await page.get_by_text("The clerk has ['note.txt']").first.wait_for(state="attached")
    (run,) = await team.run_summaries(5)
    assert (run.to, run.request) == ("porter", "File this")


async def test_a_thread_is_found_read_and_followed_up_with_a_file_to_the_same_recipient(serve, page):
    console = await serve({"clerk": clerk})
    await console.ask("<b>First</b>", to="clerk", thread="billing")
    await page.goto(f"{console.url}/console/runs?q=billing")
    await page.click("#threads a")
    await page.fill("#follow textarea", "Third")
    await page.set_input_files("#follow [type=file]", NOTE)
    await console.coordinator.start(Request("Second", "echo", "billing"))
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await page.wait_for_selector(".asked >> text=Second")
    await page.click("#follow button")
    await page.get_by_text("The clerk has ['note.txt']").wait_for()
    assert await page.locator(".asked .verbatim").all_inner_texts() == ["<b>First</b>", "Second", "Third"]
    assert await page.input_value("#follow textarea") == await page.input_value("#follow [type=file]") == ""


async def test_retry_leads_to_the_new_try_and_is_then_gone_from_both(serve, page):
    outcomes = iter([False, True])

    def till(job):
        if not next(outcomes):
            raise ValueError("Shut.")
        return "Paid"

    console = await serve({"till": till})
    failed = await console.ask("bill", to="till")
    await page.goto(f"{console.url}/console/runs/{failed.run_id}")
    await page.click("#retry button")
    await page.wait_for_selector("#status >> text=Completed")
    assert not await page.locator("#retry").count()
    await page.click("text=Earlier try")
    await page.wait_for_selector("#retried >> text=Completed")
    assert not await page.locator("#retry").count()
