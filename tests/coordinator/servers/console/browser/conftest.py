"""The browser belongs to one event loop, so every test and fixture here runs in the session's."""

import pytest_asyncio

from tests.support.consoles import consoles
from tests.support.programs import program

ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"]


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def browser():
    chromium = program("chromium")
    from playwright.async_api import async_playwright  # Slow to import, and most runs of the suite skip these tests.

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=ONLY_LOOPBACK)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def serve(tmp_path):
    async with consoles(tmp_path) as start:
        yield start


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser, serve):
    """It has its own cookies. A complaint of the browser, such as a breach of the page's policy, fails the test."""
    async with await browser.new_context() as context:
        page, complaints = await context.new_page(), []
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: "Failed to load resource" in said.text or complaints.append(said.text))
        page.complaints = complaints
        yield page
    assert not complaints
