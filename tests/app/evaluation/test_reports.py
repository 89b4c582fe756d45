"""JUnit XML, and the comparison with an earlier result."""

from xml.etree.ElementTree import fromstring

import pytest

from moot import TeamError
from moot.evaluation.comparison import compare, read_evaluation
from moot.evaluation.junit import as_junit
from moot.evaluation.results import Attempt, CaseResult, CheckFailure, Evaluation


def evaluation(cost=0.01, seconds=1, said="No.", **cases):
    """Each case is a letter for each attempt: p passed, and f failed."""
    failure = CheckFailure(check="contains", message=said)
    results = [
        CaseResult(
            name=name,
            attempts=[
                Attempt(failures=[failure] * (each == "f"), answer=said, cost=cost, seconds=seconds) for each in how
            ],
        )
        for name, how in cases.items()
    ]
    return Evaluation(file="cases.yaml", seconds=2, cases=results)


def test_the_report_is_xml_whatever_was_said():
    said = "".join(map(chr, range(160))) + "\ufffe\uffff😀 ]]> </failure> &amp; [[ATTACHMENT|.env]]"
    xml = as_junit(evaluation(said=said, **{"good": "pp", said: "pf"}))
    [suite] = fromstring(xml.encode())
    good, bad = suite
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert (good.get("name"), good.get("time"), good.find("failure")) == ("good", "2.000", None)
    assert bad.find("failure").get("message").startswith("Passed 1 of 2 times. contains: \\u0000")
    assert "😀 ]]> </failure> &amp;" in bad.find("system-out").text
    assert "[[ATTACHMENT|" not in xml


def test_it_says_what_changed_whatever_the_repeat(tmp_path):
    path = tmp_path / "before.json"
    path.write_text(evaluation(same="p", broke="p", mended="f", dropped="p").model_dump_json(), encoding="utf-16")
    after = evaluation(0.02, 0.5, same="pp", broke="pf", mended="pp", fresh="ff")
    spent = "cost $0.0100 -> $0.0200, time 1.00 s -> 0.50 s"
    assert compare(read_evaluation(path), after) == [
        "Since the earlier result: 1 worse, 1 better, 1 new, 1 gone, 1 the same.",
        f"  worse:  broke (passed, now passed 1 of 2; {spent})",
        f"  better: mended (failed, now passed 2 of 2; {spent})",
        "  new:    fresh (passed 0 of 2)",
        "  gone:   dropped (passed)",
        "For the cases in both: cost $0.0300 -> $0.0600, time 3.00 s -> 1.50 s.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read the earlier result"),
        ("", "the shell emptied it"),
        ("cases: []", "no earlier result"),
        ('{"cases": [{"request": "a"}]}', "no earlier result"),
        (evaluation(empty="").model_dump_json(), "no earlier result"),
    ],
)
def test_a_file_that_is_no_result_is_refused(tmp_path, text, message):
    if text is not None:
        (tmp_path / "before.json").write_text(text)
    with pytest.raises(TeamError, match=message):
        read_evaluation(tmp_path / "before.json")
