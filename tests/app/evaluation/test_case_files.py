"""Reading files of cases, and putting one more into them."""

import json
import random
import re

import pytest

from moot import TeamError
from moot.evaluation.case_file import parse_cases, read_cases
from moot.evaluation.case_writing import with_case

FIRST = "cases:\n  - {request: first, expect: {contains: a}}\n"
PIECES = [
    *"ab é😀\n\t\r:#-'\"\\{[,&*!|>%@`\x00\x1b\x85\xa0\u2028\ufeff",
    *["007", "1.10", "no", "true", "null", "~", "2026-01-31", "<<", "=", "...", "---", ": ", " #", "${HOME}", "\n\n"],
]


def read(folder, text, name="cases.yaml"):
    (folder / name).write_text(text)
    return read_cases(folder / name)


def test_text_stays_as_it_was_typed_and_data_is_json(tmp_path):
    text = """cases:
      - name: 1.0
        request: 2026-01-31
        answers: [007, no, 1.10, true, 0x1F, ""]
        data: {total: 1.10, paid: true, note: null, contains: 3}
        expect: {contains: 30, not_contains: [False, 1e3], max_cost: 0, data: {n: 7}, agents: []}
    """
    [case] = read(tmp_path, text)
    assert (case.title, case.request) == ("1.0", "2026-01-31")
    assert case.answers == ("007", "no", "1.10", "true", "0x1F", "")
    assert case.data == {"total": 1.1, "paid": True, "note": None, "contains": 3}
    assert (case.expect.contains, case.expect.not_contains) == (("30",), ("False", "1e3"))
    assert (case.expect.max_cost, case.expect.data, case.expect.agents) == (0, {"n": 7}, ())


def test_numbers_in_json_lines_stay_as_typed_where_they_are_text(tmp_path):
    line = '{"request": "a", "answers": [1.10, 1e3], "data": [1.10], "expect": {"contains": 4.50, "max_cost": 0.10}}'
    [case] = read(tmp_path, line, "cases.jsonl")
    assert (case.answers, case.expect.contains) == (("1.10", "1e3"), ("4.50",))
    assert (case.data, case.expect.max_cost) == ([1.1], 0.1)


def test_a_conversation_takes_the_cases_recipient_and_expectation(tmp_path):
    [case] = read(tmp_path, "cases:\n- {turns: [hi, {request: bye, to: [b, c]}], to: a, expect: {contains: x}}")
    first, last = case.conversation
    assert (first.as_request().to, first.expect) == ("a", None)
    assert [step.agent for step in last.as_request().to] == ["b", "c"]
    assert last.expect.contains == ("x",)


def test_files_start_from_the_cases_file(tmp_path):
    (tmp_path / "orders.csv").write_text("a,b")
    [case] = read(tmp_path, "cases:\n- {files: orders.csv, expect: {contains: x}}")
    assert [(file.name, file.media_type, file.read()) for file in case.files] == [("orders.csv", "text/csv", b"a,b")]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"expcet": {}}, "Did you mean 'expect'?"),
        ({"expect": {"contain": "a"}}, "Did you mean 'contains'?"),
        ({}, "expects nothing"),
        ({"expect": None}, "expects nothing"),
        ({"expect": {}}, "expects nothing"),
        *[({"expect": {key: []}}, "could not fail") for key in ("contains", "not_contains", "matches")],
        *[({"expect": {key: None}}, "could not fail") for key in ("agents", "status", "max_cost", "judge", "data")],
        ({"expect": {"data": {}}}, "could not fail"),
        ({"expect": {"contains": ["a", " "]}}, "this is empty"),
        *[({"expect": {"matches": each}}, "matches every answer") for each in ("", ".*", "refund|", "^.*", "^")],
        ({"expect": {"matches": "(a"}}, "not a regular expression"),
        ({"expect": {"judge": {"by": "critic", "rubric": ""}}}, "this is empty"),
        ({"expect": {"status": "done"}}, "'completed'"),
        ({"approve": [""], "expect": {"contains": "a"}}, "this is empty"),
        ({"approve": " ", "expect": {"contains": "a"}}, "this is empty"),
        ({"files": ["gone.csv"], "expect": {"contains": "a"}}, "there is no file"),
        ({"name": "first", "expect": {"contains": "a"}}, "also called 'first'"),
        ({"request": " ", "expect": {"contains": "a"}}, "nothing to ask"),
        ({"turns": ["a"], "expect": {"contains": "a"}}, "cannot stand beside `turns`"),
    ],
)
def test_a_bad_case_is_an_error_at_its_line(tmp_path, case, message):
    line = json.dumps({"request": "second", **case})
    files = {
        "cases.yaml": f"{FIRST}  - {line}\n",
        "cases.jsonl": f'{{"request": "first", "expect": {{"contains": "a"}}}}\n\n{line}\n',
    }
    for name, text in files.items():
        with pytest.raises(TeamError, match=rf"{name}:3: .*{re.escape(message)}"):
            read(tmp_path, text, name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.yaml", "# None yet\n", "has no cases"),
        ("c.yaml", "- request: a\n", "c.yaml:1: the file should start with `cases:`"),
        ("c.yaml", f"{FIRST}  - request: b\n    expect:\n      contanis: a\n", "c.yaml:5: "),
        ("c.yaml", f"{FIRST}  - request: b\n    approve:\n      -\n    expect: {{contains: a}}", "c.yaml:5: "),
        ("c.jsonl", '{"request": "a",\n', "c.jsonl:1: this line is not JSON"),
        ("c.jsonl", '{"expect": {}, "expect": {}}', "given twice"),
        ("c.jsonl", '{"request": "\\ud83d", "expect": {"contains": "a"}}', "c.jsonl:1: "),
    ],
)
def test_a_bad_file_says_what_is_wrong(tmp_path, name, text, message):
    with pytest.raises(TeamError, match=message):
        read(tmp_path, text, name)


@pytest.mark.parametrize("pattern", ["^$", r"\A\s*\Z", "^(?!.*sorry)", "^.*$"])
def test_a_pattern_that_matches_an_empty_answer_may_still_fail(tmp_path, pattern):
    [case] = read(tmp_path, json.dumps({"request": "a", "expect": {"matches": pattern}}), "cases.jsonl")
    assert case.expect.matches == (pattern,)


@pytest.mark.parametrize(
    "layout",
    [
        "",
        "# Ours",
        "cases:  # Ours\n",
        "cases: []  # Ours\n",
        "cases:\n- request: first  # Ours\n  expect: {contains: a}",
        "---\r\ncases:\r\n    -   request: first\r\n        expect: {contains: a}\r\n# Ours\r\n...\r\n",
        "cases: &all\n  # Ours\n  - &one {request: first, expect: {contains: a}}\n  - {<<: *one, name: other}\n",
        "cases: [\n  {request: first, expect: {contains: a}},  # Ours\n]\n",
        '{"cases": []}  # Ours',
    ],
)
def test_adding_keeps_what_is_there(tmp_path, layout):
    path = tmp_path / "cases.yaml"
    text = with_case(layout, path, {"request": "new", "expect": {"agents": ["a"]}}, only_ascii=False)
    *old, new = parse_cases(text, path)
    assert (old, new.request) == (parse_cases(layout, path), "new")
    assert text.count("# Ours") == layout.count("# Ours")
    assert ("\r\n" in layout) == (text.count("\n") == text.count("\r\n") > 0)


@pytest.mark.parametrize("name", ["cases.yaml", "cases.jsonl"])
def test_any_text_comes_back_as_it_was_written(tmp_path, name):
    draw = random.Random(18)

    def text():
        return "".join(draw.choices(PIECES, k=draw.randint(0, 4)))

    for _ in range(150):
        data = {text(): [text(), draw.choice([1e20, 0.1, 7, True, None])]}
        entry = {"request": f"{text()}a{text()}", "answers": [text(), text()], "data": data}
        entry["expect"] = {"status": "failed"}
        [case] = parse_cases(with_case("", tmp_path / name, entry, only_ascii=draw.random() < 0.3), tmp_path / name)
        assert (case.request, list(case.answers), case.data) == (entry["request"], entry["answers"], data)


def test_a_damaged_file_is_read_or_refused_by_name(tmp_path):
    draw = random.Random(18)
    whole = f"{FIRST}  - turns: [a, {{request: b, answers: [1], files: []}}]\n    expect: {{matches: a+, data: [1]}}\n"
    refused = []
    for _ in range(200):
        at = draw.randrange(len(whole))
        damaged = whole[:at] + draw.choice(PIECES) + whole[at + draw.randint(0, 6) :]
        try:
            cases = parse_cases(damaged, tmp_path / "c.yaml")
        except TeamError as error:
            refused.append(str(error))
        else:
            assert all(any(turn.expect for turn in case.conversation) for case in cases)
    assert refused
    assert all("c.yaml" in message for message in refused)
