"""The built-in team, with no team file and no key."""

import asyncio
import json
import subprocess
import sys

import pytest

from benchmarks.plain_agent import PlainAgent
from tests.support.project import QUESTION, write_project


@pytest.fixture(autouse=True)
def project(moot):
    write_project(moot)


def test_a_question_about_the_repository_gets_findings_with_file_and_line(moot):
    done = moot.run("ask", QUESTION)
    assert "shop/auth.py:5" in done.stdout
    assert "shop/auth.py:6" in done.stdout
    assert "cart.py" not in done.stdout
    assert "Chose security" in done.stderr

    (run,) = moot.json("runs")
    assert (run["status"], run["request"], run["partial"]) == ("completed", QUESTION, False)
    assert [(step["path"], step["status"]) for step in run["steps"]] == [("main/security", "completed")]
    assert (run["routing"][0]["strategy"], run["routing"][0]["agents"]) == ("skills", ["security"])
    assert moot.json("show", run["run_id"]) == run


@pytest.mark.slow
def test_a_two_part_question_gets_a_section_from_each_agent(moot):
    run = moot.json("ask", "Where is the function totalPrice defined, and what is the total revenue in sales.csv?")
    assert {step["agent"] for step in run["steps"]} == {"code", "analyst"}
    assert "## code" in run["answer"]
    assert "shop/cart.py:1" in run["answer"]
    assert "42" in run["answer"].partition("## analyst")[2]


@pytest.mark.slow
def test_a_request_that_nobody_fits_says_what_the_team_can_do(moot):
    run = moot.json("ask", "Book me a flight to Paris", code=1)
    assert (run["status"], run["error"]["code"], run["steps"]) == ("failed", "no_agent", [])
    assert all(f"- {name}: " in run["error"]["message"] for name in ("code", "docs", "security", "analyst"))


def test_agents_and_route_start_nobody(moot):
    agents = moot.json("agents")
    assert {agent["name"]: agent["status"] for agent in agents} == dict.fromkeys(
        ("code", "docs", "security", "analyst"), "idle"
    )
    preview = moot.json("route", QUESTION)
    assert preview["agents"] == ["security"]
    assert [each["score"] for each in preview["ranking"]] == sorted(
        (e["score"] for e in preview["ranking"]), reverse=True
    )
    assert not list(moot.folder.glob("**/agents/*.db"))


def test_route_scores_a_file_of_requests_against_a_file_of_cards(moot):
    def card(name, about):
        return {"name": name, "description": about, "skills": [{"id": name, "name": name, "description": about}]}

    moot.write("cards.json", json.dumps([card("weather", "Weather forecasts"), card("bank", "Bank transfers")]))
    lines = [
        {"text": "will it rain today", "agents": ["weather"]},
        {"text": "forecast for Oslo weather", "agents": ["bank"]},
    ]
    moot.write("requests.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)))
    done = moot.run("route", "--cards", "cards.json", "--file", "requests.jsonl")
    assert [json.loads(line)["agents"] for line in done.stdout.splitlines()] == [["weather"], ["weather"]]
    assert "50.0% (1 of 2)" in done.stderr
    assert "bank -> weather: 1" in done.stderr


@pytest.mark.slow
def test_the_workspace_is_the_flag_else_the_ide_s_folder(moot, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    ask = ("ask", "how do I install it", "--to", "docs")
    assert "make install" in moot.run(*ask, cwd=elsewhere, env={"CLAUDE_PROJECT_DIR": str(moot.folder)}).stdout
    flagged = moot.run(*ask, "--workspace", elsewhere, env={"CLAUDE_PROJECT_DIR": str(moot.folder)})
    assert "make install" not in flagged.stdout


def run_and_list_imports(heavy, *arguments):
    code = f"import atexit, sys, moot.cli; atexit.register(lambda: print(set(sys.modules) & {heavy})); moot.cli.main()"
    argv = [sys.executable, "-c", code, *arguments]
    return subprocess.run(argv, input="", capture_output=True, text=True, check=True).stdout


def test_help_loads_no_sdk():
    printed = run_and_list_imports({"a2a", "mcp", "pydantic", "aiohttp", "starlette", "numpy", "jinja2"}, "--help")
    assert "Run a request" in printed
    assert printed.endswith("set()\n")


HEAVY = {"mcp", "a2a", "dbos", "psycopg", "pydantic_ai", "numpy", "rich", "jinja2", "psutil", "pathspec"}
UNUSED = {
    "ctypes",
    "dotenv",
    "moot.cli.runs",
    "moot.evaluation",
    "moot_agents.kinds.acp.known",
    "moot_agents.workspace.files",
    "moot_coordinator.servers.console",
}


def test_an_ide_does_not_wait_for_what_only_other_servers_need():
    unneeded = HEAVY | UNUSED | {"mcp.client", "mcp.server.mcpserver", "httpx2", "filelock"}
    assert run_and_list_imports(unneeded, "mcp") == "{'mcp'}\n"


async def test_asking_a_remote_agent_loads_nothing_that_only_other_teams_need(moot):
    team = moot.folder / "remote.yaml"
    unneeded = HEAVY | UNUSED | {"starlette", "opentelemetry", "charset_normalizer", "html"}
    async with PlainAgent().served() as url:
        team.write_text(f"agents: {{far: '{url}'}}\nflows: {{main: far}}\n")
        printed = await asyncio.to_thread(run_and_list_imports, unneeded, "ask", "it", "--team", team)
    assert printed == "done it\nset()\n"


def test_help_lists_the_commands_in_a_fixed_order():
    listing = run_and_list_imports({"a2a"}, "--help").partition("Commands:")[2]
    names = [line.split()[0] for line in listing.splitlines() if line.startswith("  ")]
    assert " ".join(names) == (
        "ask answer resume retry cancel compose check graph schema agents runs show prune apply route teach eval "
        "up mcp agent init trust connect audit export import"
    )
