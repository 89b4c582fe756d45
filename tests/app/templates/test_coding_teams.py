"""The panel, debate and best-of templates, with scripted ACP agents."""

import shlex
import sys

import pytest

pytestmark = pytest.mark.slow

TESTS = f"{shlex.quote(sys.executable)} -B -c 'from shop import total; assert total == 4, f\"Got {{total}}\"'"


def writes(text):
    return [{"write": "shop.py", "text": text}, {"say": "Done."}]


@pytest.fixture
def shop(project):
    project.git("init")
    project.commit(shop="total = 3\n")
    return project


async def test_a_panel_gives_each_answer_and_then_a_comparison_by_the_first_that_works(shop):
    shop.init("panel", claude=[{"fail": "Out of credit"}], codex=[], gemini="Use a queue.")
    async with shop.team() as team:
        run = await team.ask("Queue or lock?")
    answers, _, comparison = run.answer.partition("Heard: Compare these answers")
    assert "Out of credit" in answers
    for part in (answers, comparison):
        assert "## codex\n\nHeard: Queue or lock?\n\n## gemini\n\nUse a queue." in part
    assert [len(prompts) for prompts in shop.prompts("codex")] == [1, 1]


@pytest.mark.parametrize(("last_word", "turns"), [("**AGREED**", 2), ("I have not AGREED", 6)])
async def test_a_debate_goes_on_until_all_agree_and_ends_in_a_verdict(shop, last_word, turns):
    shop.init("debate", claude="A queue.\nAGREED", codex=f"A lock.\n{last_word}")
    async with shop.team() as team:
        run = await team.ask("Queue or lock?")
    assert [step.agent for step in run.steps] == ["claude", "codex"] * (turns // 2) + ["claude"]
    assert "Queue or lock?" in shop.prompts("codex")[0][0] and "claude: A queue." in shop.prompts("codex")[0][0]
    [verdict] = shop.prompts("claude")[-1]
    assert "Judge this debate" in verdict and "codex: A lock." in verdict


@pytest.mark.parametrize(
    ("judge", "best"), [("It explains itself.\n**Best: 2**", "claude"), ([{"fail": "Out of credit"}], "codex")]
)
async def test_best_of_names_a_patch_that_passes_and_its_command_applies_it(shop, moot, judge, best):
    fixes = {"claude": "total = 2 + 2  # Two pairs.\n", "codex": "total = 4\n", "gemini": "total = 5\n"}
    shop.init("best-of", TESTS, judge=judge, **{name: writes(text) for name, text in fixes.items()})
    async with shop.team() as team:
        run = await team.ask("Make the total 4")
    assert run.answer.startswith(f"The best patch is {best}'s."), run.answer
    assert "The tests fail, with exit code 1" in run.answer and "Got 5" in run.answer
    [[shown]] = shop.prompts("judge")
    assert "+total = 4" in shown and "Two pairs" in shown and "total = 5" not in shown
    assert (shop.work / "shop.py").read_text() == "total = 3\n"
    moot.run(*run.data["command"].split()[1:], cwd=shop.work)
    assert (shop.work / "shop.py").read_text() == fixes[best]


async def test_best_of_names_no_patch_that_is_empty_or_whose_author_failed(shop):
    shop.init("best-of", "exit 0", claude="Looks fine to me.", codex=[*writes("total = 4\n"), {"fail": "No credit"}])
    async with shop.team() as team:
        run = await team.ask("Make the total 4")
    assert run.data == {"best": None} and run.answer.startswith("No patch passes the tests.")
    assert "It changed nothing." in run.answer and "No credit" in run.answer
    assert shop.prompts("judge") == []


async def test_best_of_leaves_what_the_tests_write_out_of_a_patch(shop, moot):
    tests = "echo ok > report.txt; echo '# tested' >> shop.py"
    shop.init("best-of", tests, claude="Looks fine to me.", codex=writes("total = 4\n"))
    async with shop.team() as team:
        run = await team.ask("Make the total 4")
    assert [patch.name for patch in run.patches] == [run.data["best"]] == ["codex"]
    moot.run(*run.data["command"].split()[1:], cwd=shop.work)
    assert (shop.work / "shop.py").read_text() == "total = 4\n" and not (shop.work / "report.txt").exists()
