"""The built-in agents read what is attached, in its request and in the rest of its thread."""

import pytest

from moot import File, Team
from moot_core import Reply
from tests.support.openai_server import in_process  # noqa: F401

pytestmark = pytest.mark.usefixtures("in_process")

BUILTINS = {name: {"builtin": name} for name in ("code", "docs", "security", "analyst")}
SCRIPT = File.of("src/app.py", "# Müller\ndef parse_order(text):\n    return eval(text)\n".encode())
ORDERS = File.of("orders.csv", b"item,amount\na,10\nb,25\n")
TOTAL = "SELECT sum(amount) AS total FROM 'orders.csv'"


@pytest.fixture
def team_of(tmp_path):
    workspace = tmp_path / "project"
    (workspace / "src").mkdir(parents=True)
    (workspace / "src/app.py").write_text("import pickle\n\n\n\ndef parse_order(raw):\n    return pickle.loads(raw)\n")
    (workspace / "login.py").write_text("def log_in(user):\n    return user\n")
    (workspace / "guide.md").write_text("# Delivery\n\nDelivery takes nine days.\n")
    (workspace / "orders.csv").write_text("item,amount\nz,7777\n")

    def make(agents=None, **settings):
        return Team(agents=BUILTINS | (agents or {}), workspace=workspace, **settings)

    return make


async def test_each_reads_the_attachment_and_not_the_projects_file_of_that_name(team_of):
    guide = File.of("guide.md", "# Delivery\r\n\r\nDelivery takes two days, for £3.\r\n".encode("utf-16"))
    async with team_of() as team:
        scan = await team.ask("Is this safe?", to="security", files=[SCRIPT])
        found = await team.ask("Where is parse_order defined?", to="code", files=[SCRIPT])
        quoted = await team.ask("How long does delivery take?", to="docs", files=[guide])
    assert scan.answer.startswith("Read the attached `src/app.py`, and not the project.")
    assert "src/app.py:3" in scan.answer
    assert "pickle.loads" not in scan.answer
    assert "src/app.py:2" in found.answer
    assert "two days, for £3" in quoted.answer
    assert "nine" not in quoted.answer


async def test_another_agent_has_it_after_a_restart_and_the_project_can_still_be_asked_about(team_of):
    async with team_of() as team:
        await team.ask("Where is parse_order?", to="code", files=[SCRIPT], thread="t")
    async with team_of() as team:
        follow_up = await team.ask("Is it safe?", to="security", thread="t")
        project = await team.ask("Where is parse_order in the project?", to="code", thread="t")
        named = await team.ask("What is in login.py?", to="code", thread="t")
        other_thread = await team.ask("Is it safe?", to="security", thread="u")
    assert "src/app.py:3" in follow_up.answer
    assert project.answer.startswith("Read the project, and not the attached `src/app.py`.")
    assert "src/app.py:5" in project.answer
    assert "login.py:1" in named.answer
    assert "src/app.py:6" in other_thread.answer
    assert "attached" not in other_thread.answer


@pytest.mark.slow
async def test_the_analyst_keeps_the_latest_table_of_a_name_even_from_a_request_that_failed(team_of):
    async with team_of() as team:
        failed = await team.ask("SELECT nonsense FROM 'orders.csv'", to="analyst", files=[ORDERS], thread="t")
        assert failed.status == "failed"
        assert "| 35 |" in (await team.ask(TOTAL, to="analyst", thread="t")).answer
        delivery = await team.ask("How long does delivery take?", to="docs", thread="t")
        assert "nine days" in delivery.answer
        await team.ask("orders", to="docs", files=[File.of("orders.csv", b"item,amount\na,41\n")], thread="t")
        assert "| 41 |" in (await team.ask(TOTAL, to="analyst", thread="t")).answer
        project = await team.ask("Describe orders.csv in the project", to="analyst", thread="t")
        assert "7777" in project.answer.replace(",", "")


async def test_no_other_kind_of_agent_has_it_nor_one_behind_a_step_that_rewrites(team_of):
    agents = {
        "redact": {"python": lambda job: Reply("Is it safe?")},
        "lister": {"python": lambda job: f"{len(job.files)} files"},
    }
    async with team_of(agents, flows={"guarded": {"sequence": ["redact", "security"]}}) as team:
        await team.ask("Where is parse_order?", to="code", files=[SCRIPT], thread="t")
        behind = await team.ask("Is it safe?", to="guarded", thread="t")
        other_kind = await team.ask("And you?", to="lister", thread="t")
        await team.ask("Is it safe?", to="guarded", files=[SCRIPT], thread="u")
        shielded = await team.ask("Is it safe?", to="security", thread="u")
    assert other_kind.answer == "0 files"
    for run in (behind, shielded):
        assert "src/app.py:6" in run.answer
        assert "attached" not in run.answer


async def test_a_models_tools_read_the_attachment_in_a_follow_up_too(team_of):
    results = []
    replies = [{"tool": "read_file", "arguments": {"path": "src/app.py"}}, "Done."] * 3
    hooks = {"after_tool": lambda job, name, result: results.append(result)}
    async with team_of({"code": {"builtin": "code", "hooks": hooks}}, model={"replies": replies}) as team:
        first = await team.ask("Explain this", to="code", files=[SCRIPT], thread="t")
        await team.ask("And its last line?", to="code", thread="t")
        await team.ask("And the project's?", to="code", thread="t")
    assert first.answer == "Read the attached `src/app.py`, and not the project.\n\nDone."
    assert ["Müller" in result for result in results] == [True, True, False]


async def test_no_name_leads_out_of_the_folder_or_hides_another_file(team_of):
    files = [File.of("../../node_modules/a.py", b"eval(input())\n"), File.of(".gitignore", b"*\n")]
    async with team_of() as team:
        scan = await team.ask("Is this safe?", to="security", files=files)
        twice = await team.ask("Is this safe?", to="security", files=[SCRIPT, File.of(SCRIPT.name, b"x = 1\n")])
        image = await team.ask("Where is log_in?", to="code", files=[File.of("a.png", b"\x89PNG\0")])
    assert "node_modules/a.py:1" in scan.answer
    assert "Two attachments have the name 'app.py'" in twice.error.message
    assert image.answer.startswith("Read the project, and not the attached `a.png`.")


async def test_a_secret_that_was_masked_when_an_assistant_attached_the_file_is_still_reported(team_of, tmp_path):
    (tmp_path / "project/app.ini").write_text("db_password = Xk29vLq81Zp\n")
    async with team_of() as team:
        scan = await team.ask("Any secrets?", to="security", files=[File.of("app.ini", b"db_password = ****\n")])
    assert "app.ini:1" in scan.answer
    assert "Xk29vLq81Zp" not in scan.answer


@pytest.mark.slow
async def test_an_attachment_that_no_longer_fits_is_asked_for_and_not_taken_from_the_project(team_of):
    orders = File.of("orders.csv", b"item,amount\n" + b"a,1\n" * 10_000)
    script = File.of("src/app.py", b"x = 1\n" * 7_000)
    later = File.of("later.csv", b"item,cost\n" + b"a,2\n" * 10_000)
    async with team_of(limits={"request_bytes": 100_000}) as team:
        for file in (orders, script, later):
            await team.ask("Where is x?", to="code", files=[file], thread="t")
        total = await team.ask(TOTAL, to="analyst", thread="t")
        scan = await team.ask("Is it safe?", to="security", thread="t")
        kept = await team.ask("What is the total cost?", to="analyst", thread="t")
        project = await team.ask("Is the project safe?", to="security", thread="t")
    assert "'orders.csv' no longer fits" in total.error.message
    assert "'src/app.py' no longer fits" in scan.error.message
    assert "Too large to keep with it: `orders.csv`." in kept.answer
    assert "20000" in kept.answer.replace(",", "")
    assert "src/app.py:6" in project.answer


@pytest.mark.slow
async def test_excels_unicode_text_goes_to_the_analyst(tmp_path):
    export = File.of("export.txt", "item\tamount\r\ncafé\t£10\r\nb\t£25\r\n".encode("utf-16"))
    async with Team(workspace=tmp_path) as team:
        assert "| 35 |" in (await team.ask("What is the sum of amount?", files=[export])).answer


@pytest.mark.slow
async def test_long_ids_are_counted_in_words(tmp_path):
    ids = File.of("t.json", b'[{"id": 12345678901234567890123}, {"id": 12345678901234567890124}]')
    async with Team(workspace=tmp_path) as team:
        assert "| 2 |" in (await team.ask("How many different ids are there?", files=[ids])).answer
