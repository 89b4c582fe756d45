"""Who may teach through a server, and the console's "Should have gone to"."""

import json

import pytest

from moot import Lesson, Refusal, Team

AUTH = {
    "tokens": {name: f"secret-of-{name}" for name in ("ana", "ben", "cy")},
    "groups": {"leads": ["cy"]},
    "teachers": ["ana", "leads"],
}


def other(job):
    """Takes the rest."""
    return "other"


async def test_the_page_teaches_the_text_that_was_routed_and_offers_that_routes_agents(serve):
    main = {"route": ["echo", "other"], "input": "Ticket: {{ input }}"}
    console = await serve(
        {"other": other, "third": other}, flows={"main": main, "turns": {"route": "all", "by": "round-robin"}}
    )
    run = await console.ask("<i>hello</i>")
    (form,) = (await console.run_page(run)).xpath("//details[contains(@class, 'teach')]/form")
    assert form.xpath(".//button/@value") == ["echo", "other", ""]
    assert "Ticket: <i>hello</i>" in form.text_content()

    assert (await console.post("teach", **form.fields, agent="other")).status_code == 303
    assert await console.coordinator.lessons() == [Lesson("Ticket: <i>hello</i>", ("other",))]
    assert (await console.ask("<i>hello</i>")).answer == "other"
    assert (await console.post("teach", **form.fields)).status_code == 400
    await console.post("teach", **form.fields, agent="")
    assert "taught: nobody" in (await console.run_page(run)).text_content()

    by_turns = await console.ask("hello", to="turns")
    assert "Should have gone" not in (await console.run_page(by_turns)).text_content()
    assert (await console.post("teach", run=by_turns.run_id, path="turns", agent="echo")).status_code == 400


async def test_only_teachers_may_teach_forget_or_list_and_the_audit_names_them(serve):
    console = await serve({"other": other}, token="secret-of-nobody", flows={"main": {"route": "all"}}, auth=AUTH)
    for name in ("ana", "cy"):
        async with Team.connect(console.url, token=f"secret-of-{name}") as team:
            await team.teach("My salary is late", "other")
            await team.teach("gone", [])
            await team.forget("gone")
            assert await team.lessons() == [Lesson("My salary is late", ("other",))]
    for name in ("ben", "nobody"):
        async with Team.connect(console.url, token=f"secret-of-{name}") as team:
            for attempt in (team.teach("hello", "echo"), team.forget("My salary is late"), team.lessons()):
                with pytest.raises(Refusal, match=r"auth\.teachers"):
                    await attempt
            assert "salary" not in str(await team.find("My pay is late"))
            assert "salary" not in str((await team.ask("My pay is late")).routing)

    for name, status in (("ben", 403), ("ana", 303)):
        console.http.headers["Authorization"] = f"Bearer secret-of-{name}"
        run = await console.ask("hello")
        assert ("Should have gone" in (await console.run_page(run)).text_content()) == (name == "ana")
        assert (await console.post("teach", run=run.run_id, path="main", agent="echo")).status_code == status

    lines = [json.loads(entry.line) async for entry in console.coordinator.store.audit.pruned_entries()]
    assert [(line["user"], line["event"], line["request"], line["agents"]) for line in lines[-4:]] == [
        ("cy", "taught", "My salary is late", ["other"]),
        ("cy", "taught", "gone", []),
        ("cy", "forgot", "gone", None),
        ("ana", "taught", "hello", ["echo"]),
    ]
