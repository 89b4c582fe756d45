"""`question` steps, and what counts as a yes."""

from moot import AgentError, Ask, Question, Team
from tests.support.actors import actor, says, wraps

PLAN = {"question": "Which plan? {{ input }}", "choices": ["basic", "pro"]}


async def reply_to(team, answer):
    run = await team.answer((await team.ask("x")).run_id, answer)
    return run.answer if run.status == "completed" else None


async def test_a_flow_branches_on_the_answer():
    rules = [{"when": "plan == 'pro'", "to": "sales"}, {"to": "shop"}]
    steps = [Ask(**PLAN, as_="plan"), {"route": ["sales", "shop"], "by": rules}]
    async with Team({"sales": wraps("sales"), "shop": wraps("shop")}, {"main": {"sequence": steps}}) as team:
        [question] = (await team.ask("For ten")).questions
        assert (question.kind, question.text, question.choices) == ("question", "Which plan? For ten", ["basic", "pro"])
        assert [await reply_to(team, answer) for answer in ("pro", "basic")] == ["sales(pro)", "shop(basic)"]


async def test_with_no_choices_the_reply_is_the_answer_as_typed():
    async with Team({"a": wraps("a")}, {"main": {"question": "Why?"}}) as team:
        assert await reply_to(team, " Yes. {{ 7*7 }}") == " Yes. {{ 7*7 }}"


async def test_an_answer_may_be_typed_loosely_but_must_mean_one_choice(tmp_path):
    flow = "{question: 'Which?', choices: [1, 1.10, yes, true, MB, Mb, Pro plan, Café, etc., '!']}"
    (tmp_path / "moot.yaml").write_text(f"agents: {{a: {{replies: [x]}}}}\nflows:\n  main: {flow}\n")
    meanings = {
        "1.": "1",
        "1.10": "1.10",
        "1.1": None,
        "YES!": "yes",
        "True": "true",
        "Mb.": "Mb",
        "mb": None,
        " pro\u00a0 PLAN.\n": "Pro plan",
        "cafe\u0301": "Café",
        "etc": "etc.",
        "pro": None,
        "": None,
    }
    async with Team.load(tmp_path / "moot.yaml") as team:
        assert {answer: await reply_to(team, answer) for answer in meanings} == meanings


async def test_a_wrong_answer_is_asked_again_with_the_reason_across_restarts(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))
    async with Team({"a": wraps("a")}, {"main": PLAN}) as team:
        run = await team.ask("x")
    for wrong in ("gold", "silver"):
        async with Team({"a": wraps("a")}, {"main": "a"}) as team:
            run = await team.answer(run.run_id, wrong)
        [question] = run.questions
        assert question.text == f"{wrong!r} is not one of the choices.\n\nWhich plan? x"
        assert question.choices == ["basic", "pro"]
    async with Team({"a": wraps("a")}, {"main": "a"}) as team:
        assert (await team.answer(run.run_id, "pro")).answer == "pro"


async def test_each_item_of_a_map_has_its_own_question():
    async with Team({"a": wraps("a")}, {"main": {"map": PLAN, "over": ["Ann", "Bob"], "merge": "json"}}) as team:
        run = await team.ask("x")
        ids = {question.text[-3:]: question.id for question in run.questions}
        await team.answer(run.run_id, "pro", question_id=ids["Bob"])
        assert (await team.answer(run.run_id, "basic", question_id=ids["Ann"])).data == ["basic", "pro"]


async def test_a_retry_keeps_the_answer_unless_the_question_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_STORE", str(tmp_path / "runs.db"))
    bill = says(AgentError("down"))
    async with Team({"bill": bill}, {"main": {"sequence": [PLAN, "bill"]}}) as team:
        run = await team.answer((await team.ask("x")).run_id, "gold")
        run = await team.answer(run.run_id, "Pro")
        for _ in range(2):
            run = await team.retry(run.run_id)
        assert (run.status, bill.heard) == ("failed", ["pro"] * 3)
    async with Team({"bill": bill}, {"main": {"sequence": [PLAN | {"choices": ["pro", "max"]}, "bill"]}}) as team:
        assert (await team.retry(run.run_id)).questions[0].choices == ["pro", "max"]


async def test_only_a_plain_yes_approves():
    answers = dict.fromkeys(("Yes.", "yes!", " Y ", "YES!!", "Approve."), "x")
    answers |= dict.fromkeys(("yes, but only half", "yes?", "yes...", "yes. no", "yesterday", "no.", "!", ""))
    async with Team({"a": wraps("a")}, {"main": {"approve": "Go?"}}) as team:
        assert {answer: await reply_to(team, answer) for answer in answers} == answers


async def test_an_agent_that_asks_for_approval_is_told_a_plain_yes():
    agent = actor(lambda job: Question("Go?", "approval") if job.answer is None else job.answer)
    async with Team({"a": agent}) as team:
        assert [await reply_to(team, answer) for answer in ("Yes.", "Yes, half.")] == ["yes", "Yes, half."]
