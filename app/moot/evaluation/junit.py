"""An evaluation as JUnit XML, which CI services show as tests."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from moot.evaluation.results import Attempt, CaseResult, Evaluation

# What XML 1.0 cannot hold even as a reference.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Jenkins and GitLab publish the file that such a line of output names.
_ATTACHMENT = "[[ATTACHMENT|"


def as_junit(evaluation: Evaluation) -> str:
    """To be written as UTF-8. A case is one test, however often it was tried."""
    totals = {
        "tests": str(len(evaluation.cases)),
        "failures": str(evaluation.failed),
        "errors": "0",
        "time": f"{evaluation.seconds:.3f}",
    }
    root = Element("testsuites", totals, name="moot eval")
    suite = SubElement(root, "testsuite", totals, name=evaluation.file, skipped="0")
    suite.extend(_test(case, evaluation.file) for case in evaluation.cases)
    indent(root)
    xml = _FORBIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml.replace(_ATTACHMENT, "[ [ATTACHMENT|")}\n'


def _test(case: CaseResult, file: str) -> Element:
    test = Element("testcase", name=case.name, classname=file, time=f"{case.seconds:.3f}")
    failures = [failure for attempt in case.attempts for failure in attempt.failures]
    if failures:
        message = str(failures[0])
        if len(case.attempts) > 1:
            message = f"Passed {case.passes} of {len(case.attempts)} times. {message}"
        element = SubElement(test, "failure", message=message, type=failures[0].check)
        element.text = "\n".join(dict.fromkeys(map(str, failures)))
    SubElement(test, "system-out").text = "\n\n".join(map(_account, case.attempts))
    return test


def _account(attempt: Attempt) -> str:
    runs, agents = ", ".join(attempt.runs) or "none", ", ".join(attempt.agents) or "none"
    return f"Runs: {runs}\nAgents: {agents}\nCost: ${attempt.cost:.4f}\nAnswer: {attempt.answer}"
