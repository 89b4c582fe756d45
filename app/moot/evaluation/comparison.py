"""What got better or worse since an earlier `moot eval --json`. Cases are matched by name."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from pydantic import ValidationError

from moot.evaluation.results import CaseResult, Evaluation
from moot.teamfile.errors import TeamError
from moot.teamfile.yaml_file import read_text


def read_evaluation(path: Path) -> Evaluation:
    """Raises TeamError."""
    text = read_text(path, "the earlier result").text
    if not text.strip():
        raise TeamError(
            f"{path} is empty, so there is nothing to compare with. If this command ends in `> {path}`, the shell "
            "emptied it before Moot began. Save a result without --against, and write later ones to another file."
        )
    not_a_result = TeamError(f"{path} is no earlier result. Save one with `moot eval CASES --json > FILE`.")
    try:
        evaluation = Evaluation.model_validate_json(text)
    except ValidationError as error:
        raise not_a_result from error
    if not all(case.attempts for case in evaluation.cases):
        raise not_a_result
    return evaluation


def compare(before: Evaluation, after: Evaluation) -> list[str]:
    """Lines to print. A case is better if a greater share of its attempts passed."""
    earlier = {case.name: case for case in before.cases}
    later = {case.name: case for case in after.cases}
    pairs = [(earlier[name], case) for name, case in later.items() if name in earlier]
    changes = {
        "worse": [_change(old, new) for old, new in pairs if _pass_rate(new) < _pass_rate(old)],
        "better": [_change(old, new) for old, new in pairs if _pass_rate(new) > _pass_rate(old)],
        "new": [f"{_name(case)} ({_verdict(case)})" for name, case in later.items() if name not in earlier],
        "gone": [f"{_name(case)} ({_verdict(case)})" for name, case in earlier.items() if name not in later],
    }
    unchanged = len(pairs) - len(changes["worse"]) - len(changes["better"])
    counts = [f"{len(cases)} {kind}" for kind, cases in changes.items()]
    lines = [f"Since the earlier result: {', '.join(counts)}, {unchanged} the same."]
    lines += [f"  {kind + ':':<8}{case}" for kind, cases in changes.items() for case in cases]
    if pairs:
        lines.append(f"For the cases in both: {_spending(pairs)}.")
    return lines


def _pass_rate(case: CaseResult) -> Fraction:
    return Fraction(case.passes, len(case.attempts))


def _name(case: CaseResult) -> str:
    return " ".join(case.name.split())


def _verdict(case: CaseResult) -> str:
    if len(case.attempts) > 1:
        return f"passed {case.passes} of {len(case.attempts)}"
    return "passed" if case.passed else "failed"


def _change(old: CaseResult, new: CaseResult) -> str:
    return f"{_name(new)} ({_verdict(old)}, now {_verdict(new)}; {_spending([(old, new)])})"


def _spending(pairs: Sequence[tuple[CaseResult, CaseResult]]) -> str:
    """Of one attempt at each case, so that results with a different `--repeat` can be compared."""
    sides = list(zip(*pairs, strict=True))
    old_cost, new_cost = (sum(case.cost / len(case.attempts) for case in side) for side in sides)
    old_time, new_time = (sum(case.seconds / len(case.attempts) for case in side) for side in sides)
    return f"cost ${old_cost:.4f} -> ${new_cost:.4f}, time {old_time:.2f} s -> {new_time:.2f} s"
