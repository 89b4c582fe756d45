"""A `.env` gives every setting as it was meant, or says which line is wrong."""

import httpx
import pytest

from moot import Team, TeamError

TEAM = 'agents: {echo: {replies: ["<${WORD}>"]}}\nflows: {main: echo}'


@pytest.mark.parametrize(
    "lines",
    [
        'MOOT_TOKEN="hush',
        "A='hush\nMOOT_TOKEN='hush'",
        'A="hush\nMOOT_TOKEN=hush\nB=5"',
        'A="hush\nANN_TOKEN=hush\n# 5"',
        'MOOT_TOKEN="hush"hush',
        "MOOT_TOKEN: hush",
        "MOOT_TOKEN:hush==",
        "MOOT_TOKEN hush",
        "set MOOT_TOKEN=hush",
        '$env:MOOT_TOKEN="hush"',
        "\u200bMOOT_TOKEN=hush",
        "hush",
        "export A=1 MOOT_TOKEN=hush",
        "A=1MOOT_TOKEN=hush",
        "MOOT_TOKEN=${hush}",
        "MOOT_TOKEN=$hush",
        "MOOT_TOKEN=$(cat hush)",
    ],
)
def test_a_line_that_would_lose_a_setting_is_named_and_not_quoted(moot, lines):
    file = moot.write(".env", f"WORD=a\r\n\r\n\r\n{lines}\n")
    with pytest.raises(TeamError) as raised:
        Team.load(moot.write("moot.yaml", TEAM))
    assert str(raised.value).startswith(f"{file}:4: ")
    assert "hush" not in str(raised.value)


def test_a_file_with_a_nul_is_refused_as_not_text(moot):
    file = moot.write(".env", "WORD=a\nA=hush\0\n")
    with pytest.raises(TeamError) as raised:
        Team.load(moot.write("moot.yaml", TEAM))
    assert str(raised.value).startswith(f"{file} is not text") and "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("WORD='pa${x}ss'", "pa${x}ss"),
        ("x=1\nexport WORD = 'pa${x}ss' # ${y}", "pa${x}ss"),
        ("x='${y}'\nWORD=\"pa${x}ss${z:-!}\"\nexport WORD", "pa${y}ss!"),
        ("WORD=it's $5", "it's $5"),
        ('WORD="-----BEGIN-----\nQUJD\nQUI=\n-----END-----"', "-----BEGIN-----\nQUJD\nQUI=\n-----END-----"),
    ],
)
@pytest.mark.quick_cases(2)
def test_a_value_is_read_as_it_was_meant(moot, lines, value):
    moot.write(".env", lines)
    assert Team.load(moot.write("moot.yaml", TEAM)).ask_sync("hi").answer == f"<{value}>"


def test_a_link_that_leads_nowhere_is_not_an_empty_file(moot):
    (moot.folder / ".env").symlink_to("unmounted/secrets")
    with pytest.raises(TeamError, match=r"Cannot read .*\.env"):
        Team.load(moot.write("moot.yaml", "name: a"))


@pytest.mark.slow
def test_a_server_neither_starts_open_nor_reloads_a_broken_file(moot):
    moot.write("moot.yaml", TEAM)
    moot.write(".env", "WORD=old\nMOOT_TOKEN='hush\n")
    assert ".env:2: " in moot.run("up", "--port", 0, code=2).stderr
    moot.write(".env", "WORD=old\nMOOT_TOKEN=hush\n")
    up = moot.serve("up")
    moot.write(".env", "WORD=new\nMOOT_TOKEN='hush\n")
    up.says(r"\.env:2: .*\n.*unchanged")
    assert httpx.get(f"{up.url}/tasks").status_code == 401
    assert Team.connect(up.url, token="hush").ask_sync("hi").answer == "<old>"
