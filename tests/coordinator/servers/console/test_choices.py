"""A `question` step's choices, in the console, over A2A and through a nested team."""

from moot import Team

CHOICES = ["basic", 'pro "<b>plus</b>"']
FLOWS = {"main": {"question": "Which plan?", "choices": CHOICES}}


async def test_choices_are_buttons_and_the_outline_shows_each_answer(serve):
    console = await serve(flows=FLOWS)
    run = await console.ask("x")
    for page in (await console.run_page(run), await console.page("/console/inbox")):
        buttons = page.xpath("//form[contains(@class, 'question')]//button")
        assert [(button.get("value"), button.text) for button in buttons] == [(each, each) for each in CHOICES]
    for answer in ("gold", CHOICES[1]):
        await console.post("answer", run=run.run_id, text=answer)
        run = await console.coordinator.outcome(run.run_id)
    assert run.answer == CHOICES[1]
    [step] = (await console.run_page(run)).xpath("//details[@class='call']")
    assert step.xpath("summary//b/text()") == ["Answered"]
    assert "'gold' is not one of the choices." in step.text_content()


async def test_an_a2a_caller_gets_the_choices_as_text_and_as_data(serve):
    console = await serve(flows=FLOWS)
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "x"}]}
    request = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    response = await console.http.post("/", json=request, headers={"A2A-Version": "1.0"})
    status = response.json()["result"]["task"]["status"]
    text, data = status["message"]["parts"]
    assert (status["state"], text["text"]) == (
        "TASK_STATE_INPUT_REQUIRED",
        f"Which plan?\nChoices: basic | {CHOICES[1]}",
    )
    assert data["data"]["questions"][0]["choices"] == CHOICES


async def test_choices_come_up_through_a_nested_team(serve):
    console = await serve(flows=FLOWS)
    async with Team({"inner": console.url}) as team:
        run = await team.ask("x")
        assert [(each.text, each.choices) for each in run.questions] == [("Which plan?", CHOICES)]
        run = await team.answer(run.run_id, "gold")
        assert "not one of" in run.questions[0].text and run.questions[0].choices == CHOICES
        assert (await team.answer(run.run_id, "Basic.")).answer == "basic"
