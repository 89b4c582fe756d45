"""MOOT_AGENT_URLS: a local agent of the team file that a `moot agent` serves already."""

import pytest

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
    ],
)
def test_a_wrong_setting_is_named(moot, env, said):
    moot.write("moot.yaml", TEAM)
    assert said in moot.run("ask", "hi", env=env, code=2).stderr
