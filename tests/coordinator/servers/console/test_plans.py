"""A plan that a caller made, in the console."""

from moot_coordinator.flows.plan import PlanStep
from moot_coordinator.team_client import Request


async def test_a_plan_is_shown_by_stage_and_a_follow_up_has_the_same_plan(serve):
    console = await serve()
    steps = [PlanStep("echo", "One"), PlanStep("echo", "Two"), PlanStep("echo", "<b>Three</b>", stage=2)]
    run = await console.coordinator.outcome(await console.coordinator.start(Request("Go", steps)))
    page = await console.run_page(run)
    assert page.text_content().count("parallel") == 2
    assert not page.xpath("//b[text()='Three']")

    form = dict(page.get_element_by_id("follow").fields) | {"text": "Again"}
    await console.post("ask", **form)
    (latest,) = await console.coordinator.run_summaries(1)
    again = await console.coordinator.outcome(latest.run_id)
    assert again.thread == run.thread
    assert again.answer == run.answer.replace("Go", "Again")
