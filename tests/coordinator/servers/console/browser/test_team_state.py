"""`moot up` in Chromium, while its files are edited and its agents are unwell."""

import asyncio
import json

import httpx
import pytest

from tests.support.fake import Fake, Http

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

TOKENS = {"ada": "token-of-ada", "bo": "token-of-bo"}


@pytest.fixture
def agents():
    with (
        Fake(intercept=lambda request: None if request.operation == "card" else Http(401)) as guarded,
        Fake() as live,
        Fake(listening=False) as dead,
    ):
        yield {
            "guarded": guarded.url,
            "pair": {"url": [live.url, dead.url]},
            "script": {"command": ["no-such-program"], "description": "Runs a script."},
            "payroll": {"replies": ["Paid"], "users": ["ada"], "description": "Pays the staff."},
        }


async def test_pages_say_which_edits_are_not_in_force_and_which_agents_are_down(moot, agents, page):
    from playwright.async_api import expect

    team = {"agents": agents, "auth": {"tokens": TOKENS, "admins": "ada"}, "examples": "lessons.jsonl"}
    moot.write("lessons.jsonl", "")
    moot.write("moot.yaml", json.dumps(team))
    server = await asyncio.to_thread(moot.serve, "up", env={"KEY": "s3cret-value"})
    banner, wait = page.locator("#unapplied"), {"timeout": 30_000}

    def seen_by_bo(path):
        return httpx.get(server.url + path, headers={"Authorization": "Bearer token-of-bo"}, trust_env=False).text

    await page.set_extra_http_headers({"Authorization": "Bearer token-of-ada"})
    await page.goto(f"{server.url}/console/agents")
    await expect(page.locator("#agent-guarded")).to_contain_text("HTTP 401", **wait)
    await expect(page.locator("#agent-pair .status")).to_have_text(["1 of 2 down", "Up", "Down"], **wait)
    await expect(page.locator("#agent-script .error")).to_contain_text("no-such-program")
    assert 'moot_agent_up{agent="guarded"} 0' in seen_by_bo("/metrics")
    assert 'moot_agent_replicas_down{agent="pair"} 1' in seen_by_bo("/metrics")
    listing = await asyncio.to_thread(moot.run, "agents", "--server", server.url, env={"MOOT_TOKEN": "token-of-bo"})
    assert "up, 1 of 2 replicas down" in listing.stdout
    assert f"pair at {agents['pair']['url'][1]} is down. Nothing answers" in listing.stderr

    await page.goto(f"{server.url}/console/runs?q=words")  # The rest of this page does not update itself.
    await expect(banner).to_be_empty()
    payroll = agents["payroll"] | {"users": ["${KEY}"]}
    moot.write("moot.yaml", json.dumps(team | {"agents": agents | {"payroll": payroll}}))
    await expect(banner).to_contain_text("agents.payroll.users", **wait)
    await expect(banner).to_contain_text("${KEY}")
    assert "s3cret" not in await page.content()
    for path in ("/", "/console/runs", "/console/inbox", "/console/agents", "/console/banner", "/console/none"):
        shown = seen_by_bo(path)
        assert "The team file was refused" in shown and "payroll" not in shown
    assert 'moot_edit_unapplied{cause="team_file"} 1' in seen_by_bo("/metrics")

    await page.goto(server.url)
    moot.write("moot.yaml", json.dumps(team | {"limits": {"steps": 5}}))
    moot.write("lessons.jsonl", "not JSON")
    await expect(page.locator("#unapplied-restart")).to_contain_text("Restart to change limits.", **wait)
    await expect(page.locator("#unapplied-examples")).to_contain_text("lessons.jsonl:1", **wait)
    await expect(page.locator("#unapplied-team_file")).to_have_count(0)
    await expect(page.locator("#member-guarded .status")).to_have_text("Down")

    moot.write("moot.yaml", json.dumps(team | {"examples": "later.jsonl"}))
    await expect(page.locator("#unapplied-team_file")).to_contain_text("later.jsonl", **wait)
    moot.write("later.jsonl", "")  # The team file is not saved again.
    await expect(banner).to_be_empty(**wait)
    assert 'moot_edit_unapplied{cause="team_file"} 0' in seen_by_bo("/metrics")
