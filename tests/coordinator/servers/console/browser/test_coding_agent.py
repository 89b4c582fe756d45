"""A coding agent's run in Chromium."""

from urllib.parse import urljoin

import pytest

from tests.support.acp_agent import command, script

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

MARKUP = "<img src=x>"


async def test_its_calls_appear_as_they_happen_and_stay_and_its_edit_is_a_diff(serve, page, tmp_path):
    (tmp_path / "moot.yaml").write_text("all:\n-- old\n")
    coder = {"acp": command(), "access": "edit", "allow": ["false", "true"]}
    console = await serve({"coder": coder}, flows={"main": {"parallel": ["coder", "echo"]}})
    edit = {"edit": "moot.yaml", "text": f"all:\n++ {MARKUP}\n"}
    steps = script({"run": "false"}, edit, {"run": "true"}, {"sleep": 600})
    await page.goto(urljoin(console.url, (await console.post("ask", text=steps)).headers["location"]))
    asked = page.locator(".question .diff")
    await asked.wait_for()
    assert await asked.locator("del, ins").all_text_contents() == ["--- old\n", f"+++ {MARKUP}\n"]
    run = await console.coordinator.outcome(page.url.rpartition("/")[2])
    assert await asked.text_content() == run.questions[0].text + "\n"
    await page.get_by_role("button", name="Approve").click()
    lines = page.locator(".tool-calls li")
    await lines.get_by_text("true").wait_for()
    await console.coordinator.cancel(run.run_id)
    await page.reload()
    assert await lines.all_text_contents() == ["false", "Failed: false", "Edit moot.yaml", "true"]

    for width, is_stacked in ((1280, False), (390, True)):
        await page.set_viewport_size({"width": width, "height": 800})
        first, second = [await card.bounding_box() for card in await page.locator(".fan-out > ul > li").all()]
        assert (first["x"] == second["x"], first["y"] == second["y"]) == (is_stacked, not is_stacked)
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
