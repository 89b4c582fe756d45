"""What a run's page shows beside its flow: replies side by side, patches, tool calls and shared state."""

import asyncio
import json

import pytest

from moot import AgentError, Reply
from tests.support.repository import Shell, make_repository, sh

AUTH = {"tokens": {name: f"secret-of-{name}" for name in ("ana", "ben")}}
MARKUP = "<img src=x>"


def says(text):
    return lambda job: text


def broken(job):
    raise AgentError("Out of ink.")


async def never(job):
    await asyncio.Event().wait()


def words(element):
    return " ".join(element.text_content().split())


def headings(page):
    return [words(each) for each in page.xpath("//*[@id='replies']//li/h4")]


def sign_in(console, name):
    console.http.headers["Authorization"] = f"Bearer secret-of-{name}"


async def ask_as(console, name, text, **form):
    sign_in(console, name)
    return await console.ask(text, **form)


FAN_OUTS = [
    ({"parallel": ["yes", "broken", "no"]}, ["yes Replied", "broken Failed", "no Replied"]),
    ({"parallel": ["never", "yes"], "race": True}, ["never Lost", "yes Won"]),
    ({"parallel": ["no", "yes", "aye"], "merge": "vote"}, ["no Replied", "yes Won", "aye Won"]),
    ({"parallel": ["no", "yes"], "merge": "vote"}, ["no Replied", "yes Replied"]),
    (
        {"parallel": [{"call": "no", "output": "yes"}, "no", "yes"], "merge": "vote"},
        ["no Replied"] * 2 + ["yes Replied"],
    ),
    (
        {
            "route": ["yes", "no"],
            "by": [{"when": "true", "to": "no"}, {"when": "true", "to": "yes"}],
            "top": 2,
            "merge": "aye",
        },
        ["no Replied", "yes Replied"],
    ),
    (
        {"parallel": [{"call": "broken", "fallback": "no"}, {"call": "yes", "output": "{{ 1 / 0 }}"}]},
        ["broken Replied", "yes Failed"],
    ),
    (
        {"parallel": [{"sequence": ["yes", {"approve": "Sure?"}], "as": "careful"}, "no"]},
        ["careful Needs an answer", "no Replied"],
    ),
    (
        {"parallel": [{"parallel": ["yes", "broken"]}, "no"]},
        ["parallel 0 Replied", "no Replied", "yes Replied", "broken Failed"],
    ),
    ({"sequence": ["yes", "no"]}, []),
]


@pytest.mark.slow
async def test_a_fan_out_says_who_replied_failed_and_won(serve):
    agents = {"yes": says("Yes"), "aye": says("yes "), "no": says("No"), "broken": broken, "never": never}
    flows = {f"flow{number}": flow for number, (flow, _) in enumerate(FAN_OUTS)}
    console = await serve(agents, flows=flows | {"main": "echo"})
    for name, (flow, expected) in zip(flows, FAN_OUTS, strict=True):
        assert headings(await console.run_page(await console.ask("Well?", to=name))) == expected, flow


@pytest.mark.slow
async def test_a_wide_fan_out_over_all_is_cut_short_but_keeps_its_failure(serve):
    agents = {f"a{number:02}": says(MARKUP) for number in range(13)} | {"broken": broken}
    console = await serve(agents, flows={"main": {"parallel": "all"}})
    page = await console.run_page(await console.ask("Well?"))
    replies = page.get_element_by_id("replies")
    assert len(headings(page)) == 12
    for part in ("14 of 15 replied, 1 failed", "Out of ink.", MARKUP):
        assert part in words(replies)
    assert not replies.xpath(".//img")


async def test_a_patch_is_shown_by_file_within_bounds_and_downloads_whole(serve, tmp_path):
    make_repository(tmp_path)
    sh(tmp_path, "printf -- '-- note\\nkept\\n' > c.sql; echo gone > d.txt")
    console = await serve({"sh": Shell().run}, flows={"main": {"call": "sh", "worktree": True}})
    changes = (
        f"mv b.txt 'é \"b\".txt'; printf '++ {MARKUP}\\nkept\\n' > c.sql; printf '\\0\\1' > e.bin; seq 2000 > long; "
        "chmod +x a.txt; rm d.txt"
    )
    run = await console.ask(changes)
    patch = (await console.run_page(run)).get_element_by_id("patches")
    assert [words(each) for each in patch.xpath(".//summary")] == [
        "a.txt now executable",
        "c.sql +1 \N{MINUS SIGN}1",
        "d.txt deleted +0 \N{MINUS SIGN}1",
        "e.bin new binary",
        "long new +2000 \N{MINUS SIGN}0",
        'b.txt → é "b".txt renamed',
    ]
    assert patch.xpath(".//details[2]//*[self::del or self::ins]/text()") == ["--- note\n", f"+++ {MARKUP}\n"]
    assert "1,501 more lines in the download" in words(patch)
    assert patch.xpath(".//pre/text()") == [f"moot apply {run.run_id}"]
    download = await console.http.get(patch.xpath(".//a[@download]/@href")[0])
    assert download.content == run.files[0].read()


async def test_a_change_of_line_ends_shows_but_a_windows_file_is_not_littered(serve, tmp_path):
    make_repository(tmp_path)
    console = await serve({"sh": Shell().run}, flows={"main": {"call": "sh", "worktree": True}})
    page = await console.run_page(await console.ask(r"printf 'one\r\n' > a.txt; printf 'new\r\n' > c.txt"))
    assert page.xpath("//*[@id='patches']//ins/text()") == ["+one\\r\n", "+new\n"]


async def test_a_patch_of_secrets_is_not_shown_and_only_its_owner_downloads_it(serve, tmp_path):
    make_repository(tmp_path)
    flow = {"sequence": [{"call": "sh", "worktree": True}, {"approve": "Keep it?", "by": "ben"}]}
    console = await serve({"sh": Shell().run}, flows={"main": flow}, auth=AUTH)
    run = await ask_as(console, "ana", "echo KEY=$((6 * 7)) > .env")
    page = await console.run_page(run)
    assert "KEY=42" not in words(page)
    (link,) = page.xpath("//*[@id='patches']//a/@href")
    assert "+KEY=42" in (await console.http.get(link)).text
    sign_in(console, "ben")
    assert not (await console.run_page(run)).xpath("//*[@id='patches']//a")
    assert (await console.http.get(link)).status_code == 404
    over_the_api = await console.http.post("/api/patch", json={"run_id": run.run_id, "step": "main/0"})
    assert over_the_api.status_code == 403


async def test_shared_state_shows_what_the_run_changed_and_only_to_the_threads_user(serve):
    def save(job):
        return Reply("Saved.", save=json.loads(job.text))

    flows = {"main": "save", "checked": {"sequence": ["save", {"approve": "Sure?", "by": "ben"}]}}
    console = await serve({"save": save}, flows=flows, auth=AUTH)
    await ask_as(console, "ana", json.dumps({"pin": "pin-4711", "count": 1, "old": "x", "same": 2}), thread="t")
    changes = {"count": True, "old": None, "note": MARKUP, "same": 2}
    run = await ask_as(console, "ana", json.dumps(changes), thread="t", to="checked")
    shared = (await console.run_page(run)).get_element_by_id("shared")
    assert [words(row) for row in shared.xpath(".//dl/div")] == [
        "count changed true was1",
        f'note new "{MARKUP}"',
        'old removed was"x"',
        'pin "pin-4711"',
        "same 2",
    ]
    (link,) = shared.xpath(".//a/@href")
    assert (await console.http.get(link)).json()["pin"] == "pin-4711"
    assert "pin-4711" in words((await console.page(f"/console/threads/{run.run_id}")).get_element_by_id("shared"))

    sign_in(console, "ben")
    assert "pin-4711" not in words(await console.run_page(run))
    assert "pin-4711" not in (await console.http.get(f"/console/threads/{run.run_id}")).text
    assert (await console.http.get(link)).status_code == 403
