"""Team files as people type and save them."""

import textwrap

import pytest

from moot import Team, TeamError

CLEAN = """\
name: café
agents:
  show:
    description: 天气
    command: [printf, "%s|", 1.50, 007, true, no, 2024-01-02, "${WORD}", "${ABSENT:-b}", "$${WORD}"]
flows:
  main: {call: show, output: "{{ input }}${WORD}"}
"""


def load(tmp_path, text):
    (tmp_path / "moot.yaml").write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    return Team.load(tmp_path / "moot.yaml")


@pytest.mark.parametrize(
    "saved",
    [CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), CLEAN.encode("utf-16")],
    ids=["windows", "utf-16"],
)
@pytest.mark.quick_cases(1)
def test_values_stay_as_typed_and_variables_expand_outside_flows(tmp_path, saved):
    (tmp_path / ".env").write_bytes("WORD='a: #é'\r\n".encode("utf-8-sig"))
    assert load(tmp_path, saved).ask_sync("x").answer == "1.50|007|true|no|2024-01-02|a: #é|b|${WORD}|${WORD}"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("name: a\nagnets: {}", 2, "unknown key 'agnets'. Did you mean 'agents'?"),
        (
            "agents:\n  a:\n    url: http://a\n    timout: 3",
            4,
            "agents.a.timout: unknown key 'timout'. Did you mean 'timeout'?",
        ),
        ("agents:\n  a:\n    comand: [ls]", 3, "Did you mean 'command'?"),
        ("agents:\n  a: {builtin: doc}", 2, "Did you mean 'docs'?"),
        ("agents:\n  a: code", 2, "did you mean {builtin: code}?"),
        ("agents:\n  a: {command: ls -l}", 2, "a command is a list"),
        ("agents:\n  a: {command: [cat, {input}]}", 2, 'put "{input}" in quotes'),
        ("agents:\n  a: {command: [ls], url: 'http://a'}", 2, "an agent is of one kind"),
        ("agents:\n  a: {python: my_agents}", 2, "module:function"),
        ("agents:\n  a: {url: 'http://a', timeout: soon}", 2, "this should be a valid number"),
        ("agents:\n  a:\n    url: http://a\n    token: ${ABSENT}", 4, "ABSENT is not set"),
        ("agents:\n  a: http://a\n  a: http://b", 3, "duplicate key"),
        ("agents:\n  a-b: http://a\n  a_b: http://b", 3, "already taken by agents.a-b"),
        ("agents:\n  vote: http://a", 2, "'vote' is reserved"),
        ("agents:\n  2nd: http://a", 2, "Start with a letter"),
        ("agents:\n\ta: http://a", 2, "Indent with spaces"),
        ("description: Does this: and that", 1, "put text that holds a colon in quotes"),
        ("flows:\n  main:\n    sequence:\n      - code\n      - dosc", 5, "Did you mean 'docs'?"),
        ("flows:\n  main:\n    call: code\n    input: {{ request }}", 4, "put a template in quotes"),
        ("flows:\n  a: b\n  b:\n    sequence: [code, a]", 4, "a cycle: a -> b -> a"),
        ("limits:\n  step: 5", 2, "Did you mean 'steps'?"),
        ("name: a\ndescription:\xa0b\nflows: {}", 3, "moot.yaml:2: this line has a no-break space"),
        ("```yaml\nname: a\n```", 1, "Remove the Markdown fence"),
        ("agents:\n  a: {builtin: code, description: Finds, then fixes}", 2, "text that holds a comma in quotes"),
        ('name: "\\ud83d"', 1, "half of a character"),
        ("- a\n- b", 1, "this should be a mapping"),
    ],
)
def test_an_error_gives_file_line_and_cause(tmp_path, text, line, said):
    with pytest.raises(TeamError) as raised:
        load(tmp_path, text)
    assert str(raised.value).startswith(f"{tmp_path / 'moot.yaml'}:{line}: ")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "agents: {a: {url: 'http://a', token: hunter22, token: hunter22}}",
        "agents: {a: {url: 'http://me:hunter22@a'}}",
        'agents: {a: {url: "http://a", token: "hunter22\\nx"}}',
        "agents: {a: {url: 'http://a', token: [hunter22]}}",
    ],
)
def test_an_error_never_quotes_a_secret(tmp_path, text):
    with pytest.raises(TeamError) as raised:
        load(tmp_path, text)
    assert "hunter22" not in str(raised.value)


def test_a_file_that_is_not_text_or_contains_itself_is_refused(tmp_path):
    with pytest.raises(TeamError, match="Save it as UTF-8"):
        load(tmp_path, "name: café".encode("utf-32"))
    with pytest.raises(TeamError, match="anchor"):
        load(tmp_path, "flows: {main: &a {sequence: [*a]}}")


def test_an_agent_that_is_switched_off_needs_no_secrets_and_gets_no_calls(moot, worker):
    moot.write(
        "moot.yaml",
        f"""
        agents:
          off: {{url: "${{ABSENT}}", token: "${{ABSENT}}", enabled: "${{ABSENT:-false}}"}}
          on: {worker.url.removeprefix("http://")}
        flows:
        """,
    )
    run = Team.load(moot.folder / "moot.yaml").ask_sync("x")
    assert ([step.agent for step in run.steps], run.answer) == (["on"], "did x")


def test_numbers_in_a_structured_reply_stay_numbers(tmp_path):
    team = load(tmp_path, "agents: {a: {replies: [{key: 1, env: {n: 2.50}, token: [true]}]}}")
    assert team.ask_sync("x").data == {"key": 1, "env": {"n": 2.5}, "token": [True]}


def test_a_team_file_may_be_json(tmp_path):
    team = load(tmp_path, '{"agents": {"a": {"replies": ["\\ud83d\\ude00"]}}}')
    assert team.ask_sync("x").answer == "\N{GRINNING FACE}"
