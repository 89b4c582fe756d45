"""MOOT_AGENT_URLS: a local agent of the team file that a `moot agent` serves already."""

import pytest

from tests.support.openai_server import ScriptedModel, call

TEAM = """
    agents:
      Where_am-I: {command: [pwd], description: Says where it works.}
      secret: {replies: [hush], internal: true}
    flows:
      main: {sequence: [secret, Where_am-I]}
"""


def test_it_is_called_there_and_keeps_its_rules(moot, tmp_path):
    moot.write("moot.yaml", TEAM)
    (there := tmp_path / "there").mkdir()
    agent = moot.serve("agent", "Where_am-I", "--workspace", there, env={"MOOT_TOKEN": "for-agents"})
    env = {"MOOT_AGENT_URLS": f"Where_am-I={agent.url} secret={agent.url}", "MOOT_AGENT_TOKEN": "for-agents"}
    assert [step["text"] for step in moot.json("ask", "hi", env=env)["steps"]] == [str(there)] * 2
    assert "Unknown agent" in moot.run("ask", "hi", "--to", "secret", env=env, code=2).stderr


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"MOOT_AGENT_URLS": "secret"}, "NAME=URL"),
        ({"MOOT_AGENT_URLS": "sekret=http://127.0.0.1:1"}, "'sekret', which is not a local agent"),
        ({"MOOT_AGENT_URLS": "secret=http://127.0.0.1:1", "MOOT_AGENT_TOKEN": "a", "MOOT_TOKEN": "a"}, "must differ"),
        ({"MOOT_AGENT_URLS": "secret=http://127.0.0.1:1", "MOOT_AGENT_TOKENS": "sekret=a"}, "NAME=TOKEN"),
        ({"MOOT_AGENT_URLS": "secret=http://127.0.0.1:1", "MOOT_AGENT_TOKENS": "/no/such"}, "Cannot read /no/such"),
        (
            {"MOOT_AGENT_URLS": "secret=http://127.0.0.1:1", "MOOT_AGENT_TOKEN": "a", "MOOT_AGENT_TOKENS": "secret=a"},
            "must differ",
        ),
    ],
)
@pytest.mark.quick_cases(1)
def test_a_wrong_setting_is_named(moot, env, said):
    moot.write("moot.yaml", TEAM)
    assert said in moot.run("ask", "hi", env=env, code=2).stderr


def test_an_empty_token_file_never_leaves_an_agent_open(moot):
    assert "holds no token" in moot.run("agent", "docs", "--token-file", moot.write("token", " \n"), code=2).stderr


@pytest.mark.slow
def test_a_model_agent_still_calls_its_colleagues_and_spawns_workers(moot):
    moot.write(
        "moot.yaml",
        """
        agents:
          boss: {instructions: Lead., tools: [calculate, {agent: clerk}]}
          clerk: {replies: [filed], internal: true}
        flows:
          main: {supervise: [clerk], by: boss, spawn: 1}
        """,
    )
    with ScriptedModel() as model:
        env = model.environment | {"MOOT_AGENT_URLS": f"boss={moot.serve('agent', 'boss', env=model.environment).url}"}
        env["OPENAI_BASE_URL"] = ""  # So a boss in the coordinator's own process would have no model.
        model.script(call("clerk", instruction="File it."), "Done.")
        assert moot.json("ask", "hi", "--to", "boss", env=env)["answer"] == "Done."
        assert model.seen[-1].results == ["filed"]

        spawn = {"agent": "adder", "instruction": "Add.", "instructions": "You add.", "tools": ["calculate"]}
        model.script({"calls": [spawn], "reason": "Sums."}, {"answer": "4"}, to="Lead.")
        model.script("4", to="You add.")
        assert moot.json("ask", "2 + 2", env=env)["answer"] == "4"
        assert list(model.seen_by("You add.")[0].tools) == ["calculate"]
