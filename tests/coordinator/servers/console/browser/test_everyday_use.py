"""The keyboard, live updates, files, other origins and small screens."""

import asyncio
from urllib.parse import urljoin

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from moot import Question
from moot_core import File, Reply

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


def asker(job):
    return Question("Which order?") if job.answer is None else f"Refunded {job.answer}"


async def test_by_keyboard_alone_a_person_signs_in_asks_approves_and_reads_a_call(serve, page):
    console = await serve(token="s3cret", flows={"main": {"sequence": ["echo", {"approve": "Send it?"}]}})

    async def press_on(selector):
        await page.wait_for_selector(selector)
        for _ in range(30):
            await page.keyboard.press("Tab")
            if await page.locator(f"{selector}:focus").count():
                return await page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {selector}")

    await page.goto(console.url)
    await page.wait_for_selector("#token:focus")
    await page.keyboard.type("s3cret\n")
    await page.wait_for_selector("textarea:focus")
    await page.wait_for_load_state()
    assert await page.evaluate("document.cookie") == ""
    await page.keyboard.press("Control+Enter")
    await page.get_by_role("alert").get_by_text("The request is empty").wait_for()
    await page.keyboard.type("**one**\ntwo")
    await page.keyboard.press("Control+Enter")
    await press_on("button[value=yes]")
    await page.wait_for_selector("#answer strong")
    await press_on(".call summary")
    assert await page.locator(".call[open] .verbatim").inner_text() == "**one**\ntwo"


async def test_live_updates_leave_typing_focus_and_open_calls_alone(serve, page):
    release = asyncio.Event()

    async def slow(job):
        while not release.is_set():
            job.progress("reading <b>files</b>")
            await asyncio.sleep(0.05)
        return "slow is done"

    flows = {"main": {"parallel": [{"sequence": ["slow", "echo", {"approve": "And this?"}]}, "asker"]}}
    console = await serve({"slow": slow, "asker": asker}, flows=flows)
    await page.goto(urljoin(console.url, (await console.post("ask", text="go")).headers["location"]))
    await page.get_by_text("reading <b>files</b>").wait_for()
    await page.locator("summary", has_text="slow").click()
    await page.get_by_label("Your answer").fill("A-7")
    await page.keyboard.press("ArrowLeft")

    release.set()
    await page.get_by_role("button", name="Approve").wait_for()
    assert "slow is done" in await page.locator(".call[open]").inner_text()
    await page.keyboard.type("1")
    await page.get_by_role("button", name="Approve").click()
    await page.get_by_text("Approved").first.wait_for()
    await page.get_by_role("button", name="Answer").click()
    await page.locator("#answer").get_by_text("Refunded A-17").wait_for()

    patched = await page.locator("#panes").text_content()
    await page.reload()
    assert await page.locator("#panes").text_content() == patched


async def test_a_draft_outlives_its_question_and_a_lost_server_is_reported(serve, page):
    console = await serve({"asker": asker})
    await page.goto(f"{console.url}/console/inbox")
    run = await console.ask("refund", to="asker")
    await page.get_by_label("Your answer").fill("half a thought")
    await console.coordinator.cancel(run.run_id)
    await page.get_by_text("Canceled at").first.wait_for()
    assert await page.get_by_label("Your answer").input_value() == "half a thought"
    await page.context.set_offline(True)
    await page.get_by_text("The server does not answer").wait_for()
    await page.context.set_offline(False)
    await page.wait_for_selector("#notice:empty", state="attached")


async def test_a_chart_is_shown_but_no_file_runs_its_script(serve, page):
    script = "<script>localStorage.ran = 1</script>"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">{script}</svg>'
    files = [File.of("chart.svg", svg.encode()), File.of("page.html", script.encode())]
    console = await serve({"maker": lambda job: Reply(script, files=files)})
    await page.goto(f"{console.url}/console/runs/{(await console.ask('go', to='maker')).run_id}")
    assert await page.locator("#answer img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 40
    for file in files:
        async with page.expect_download() as download:
            await page.locator("#answer").get_by_role("link", name=file.name).evaluate("a => { location = a.href }")
        assert (await download.value).suggested_filename == file.name
    assert await page.evaluate("localStorage.length") == 0


async def test_a_page_on_another_port_can_neither_post_to_the_console_nor_frame_it(serve, page):
    console = await serve(token="s3cret")
    await page.goto(console.url)
    await page.locator("#token").fill("s3cret")
    await page.get_by_role("button").click()
    await page.get_by_text("Ask the team").wait_for()

    async def neighbour(request):
        form = f'<form method=post action="{console.url}/console/ask"><button name=text value=hi>Go</button></form>'
        return web.Response(text=f'<iframe src="{console.url}"></iframe>{form}', content_type="text/html")

    async with RawTestServer(neighbour) as server:
        await page.goto(str(server.make_url("/")))
        await page.get_by_role("button").click()
        await page.get_by_text("Only the console's own pages").wait_for()
    assert "frame-ancestors" in page.complaints.pop()
    assert await console.coordinator.runs(1) == []


async def test_every_page_fits_a_phone_and_follows_light_and_dark(serve, page):
    nested = {"sequence": [{"loop": {"parallel": ["echo", "asker"]}, "max": 1}]}
    console = await serve({"asker": asker}, flows={"main": nested})
    run = await console.ask(f"{'long' * 60}\n\n```\n{'wide ' * 60}\n```\n\n{'|cell' * 30}|\n{'|-' * 30}|")
    await page.set_viewport_size({"width": 320, "height": 640})
    for path in ("/", "/console/runs", "/console/inbox", "/console/agents", f"/console/runs/{run.run_id}"):
        await page.goto(console.url + path)
        await page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") == 320, path
    reds = []
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        reds.append(await page.evaluate(r"+getComputedStyle(document.body).backgroundColor.match(/\d+/)"))
    assert reds[0] > 200 and reds[1] < 50


async def test_a_wrong_route_is_corrected_on_the_runs_page(serve, page):
    console = await serve({"asker": asker}, flows={"main": {"route": "all"}})
    run = await console.ask("Where is <b>my</b> parcel?")
    await page.goto(f"{console.url}/console/runs/{run.run_id}")
    await page.get_by_text("Should have gone to").click()
    await page.get_by_role("button", name="asker").click()
    await page.get_by_text("taught: asker").wait_for()
    again = await console.ask("Where is <b>my</b> parcel?")
    assert again.routing[0].reason == "A lesson sends this request to asker."
