"""A flow that can be known to be wrong is refused when its file loads, with its line."""

import pytest

from moot import Team, TeamError

# Each is the last step of `main`. Its last line is the one at fault.
STEPS = {
    "writter": "unknown agent or flow 'writter'. Did you mean 'writer'?",
    "main": "this is a cycle: main -> main",
    "call: a\nfallback: main": "this is a cycle",
    "paralel: [a]": "Did you mean 'parallel'?",
    "{call: a, loop: a}": "one kind, but this has call and loop",
    "[a, writer]": "a step is the name of an agent or flow",
    "call: a\nretrys: 1": "unknown key 'retrys'. Did you mean 'retries'?",
    "call: a\ninput: '{{ request'": "is not valid Jinja",
    "call: a\noutput: '{{ input | uper }}'": "uper",
    "call: a\noutput: '{% if a %}{{ a | uper }}{% endif %}'": "unknown filter 'uper'. Did you mean 'upper'?",
    "call: a\noutput: '{{ [1, 2] | random }}'": "random",
    "call: a\ninstructions: '{% include \"x\" %}'": "cannot read another file",
    "call: a\nwhen: a = 1": "is not a valid Jinja expression",
    "call: a\nwhen: input is matches('(')": "is not a regular expression",
    "call: a\nas: input": "templates already have",
    "call: a\nfollowup: a": "followup goes on a whole flow",
    "sequence: []": "at least 1 item",
    "parallel: [a, writer]\nneed: 3": "need is 3, but there are only 2 branches",
    "parallel: [a]\nneed: most": "need is a whole number from 1 up, or `all`",
    "parallel: [a]\nmerge: voting": "unknown agent 'voting'. Did you mean 'vote'?",
    "parallel: [a]\nmerge: other": "only an agent can decide or merge",
    "map: a": "over: this key is required",
    "route: a": "route is `all`, or a list of names",
    "route: all\nneed: 2": "this route picks at most 1",
    "route: all\nby: round_robin": "Did you mean 'round-robin'?",
    "route: all\nby: []": "at least one rule",
    "route: all\nby: least-busy\nunsure: a": "unsure goes only with routing by skills",
    "route: [a]\nby:\n- {to: a, when: 'true'}\n- {to: writer}": "unknown name for this route 'writer'",
    "route: all\ndefault: nobody": "unknown agent or flow 'nobody'",
    "loop: a\nmax: 0": "greater than 0",
    "states:\n  one: {do: a}\nstart: on": "unknown state 'on'. Did you mean 'one'?",
    "states:\n  one:\n    next:\n    - to: two": "unknown state 'two'",
    "supervise: [a]": "by: this key is required",
    "by: a\nsupervise: []": "there is nobody to supervise",
    "handoff:\n- a\n- nobody": "unknown agent or flow 'nobody'",
    "converse: [a]": "at least 2 items",
    **{f"{kind}: a": "this is `all`, or a list" for kind in ("parallel", "handoff", "converse")},
    "by: a\nsupervise: everyone": "this is `all`, or a list",
    "parallel:\n- a\n- {call: a, retrys: 1}": "Did you mean 'retries'?",
    "handoff: [a, all]": "write it alone and with no brackets",
    "question: ' '": "the question is empty",
    "question: '{{ input'": "is not valid Jinja",
    "question: Which?\nchoices: []": "at least 1 item",
    "question: Which?\nchoices: a, b": "list",
    "question: Which?\nchoices:\n- 1\n- '1'": "'1' is among the choices twice",
    "question: Which?\nchoices:\n- a\n- ''": "one line of text",
    "question: Which?\nchoices:\n- a\n- '{{ a }}'": "not a template",
}
HEAD = "agents:\n  a: {replies: [x]}\n  writer: {replies: [x]}\nflows:\n  other: a\n"


def refusal(tmp_path, text):
    (path := tmp_path / "moot.yaml").write_text(text)
    with pytest.raises(TeamError) as caught:
        Team.load(path)
    assert str(caught.value).startswith(f"{path}:{len(text.splitlines())}: ")
    return str(caught.value)


@pytest.mark.parametrize("step", STEPS)
def test_a_wrong_step_is_refused(step, tmp_path):
    indented = step.replace("\n", "\n      ")
    assert STEPS[step] in refusal(tmp_path, f"{HEAD}  main:\n    sequence:\n    - a\n    - {indented}\n")


@pytest.mark.parametrize(
    ("flows", "why"),
    [
        *((f"{name}: a", "is reserved") for name in ("all", "input", "vote", "ask", "get_run")),
        ("writer: a", "already taken by agents.writer"),
        ("my-flow: a\n  my_flow: a", "already taken by flows.my-flow"),
        ("1st: a", "cannot be a name"),
        ("one: {loop: two}\n  two: {route: [a, one]}", "this is a cycle: one -> two -> one"),
    ],
)
def test_a_wrong_name_or_a_cycle_of_flows_is_refused(flows, why, tmp_path):
    assert why in refusal(tmp_path, f"{HEAD}  {flows}\n")
