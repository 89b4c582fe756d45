"""A long run's page in Chromium."""

import pytest

from moot_core import AgentError

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

TABLE = f"|{'Month|' * 12}Total|\n|{'-|' * 13}\n|{'1,000|' * 12}12,000|"


def checker(job):
    if job.text == "119":
        raise AgentError("No such order.")
    return "Fine."


async def test_the_error_leads_to_the_item_that_failed_and_a_phone_has_the_answer_first(serve, page):
    from playwright.async_api import expect

    check = {"map": "checker", "over": "range(150) | list", "need": "all", "limit": 1}
    flows = {"main": {"sequence": [{"approve": "Check them?"}, check, "echo"]}}
    console = await serve({"checker": checker, "sums": lambda job: TABLE}, flows=flows)
    run = await console.ask("Check the orders")
    await console.post("answer", run=run.run_id, question=run.questions[0].id, text="yes")
    await console.coordinator.outcome(run.run_id)

    await page.set_viewport_size({"width": 390, "height": 800})
    await page.goto(f"{console.url}/console/runs/{run.run_id}")
    await expect(page.locator("#answer").get_by_text("item 119 (120th): checker: No such order.")).to_be_in_viewport()
    await page.locator("#answer").get_by_role("link", name="main/1/119/checker").click()
    await expect(page.locator(":target")).to_be_in_viewport()
    await expect(page.locator(":target")).to_contain_text("item 119 (120th)")
    await expect(page.locator(":target")).to_contain_text("ended the run")
    await expect(page.locator("#flow .who").first).to_contain_text("Approved")
    await expect(page.locator(".unreached")).to_have_text("echo not run")

    await page.get_by_role("link", name="Failed only").click()
    await expect(page.locator("#flow .who")).to_have_text(["checker item 119 (120th)"])
    await expect(page.locator(".kind")).to_have_text(["sequence", "map"])

    run = await console.ask("Sum them", to="sums")
    await page.goto(f"{console.url}/console/runs/{run.run_id}")
    table = page.locator("#answer").get_by_role("group", name="Table")
    total = table.get_by_role("cell", name="12,000")
    await expect(total).not_to_be_in_viewport()
    assert "gradient" in await table.evaluate("box => getComputedStyle(box).backgroundImage")
    await table.focus()
    for _ in range(30):
        await page.keyboard.press("ArrowRight")
    await expect(total).to_be_in_viewport(ratio=0.9)
