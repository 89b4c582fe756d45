"""Reading a file of cases, in YAML or JSON Lines. Every error gives its line."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml.nodes import Node

from moot.evaluation.cases import Case
from moot.teamfile.errors import TeamError, explain
from moot.teamfile.yaml_file import Scalars, parse_yaml, read_text
from moot_core.config import Strict, fault

_NOT_TEXT = {"data", "shared", "max_cost", "stage"}


class _CaseFile(Strict):
    cases: tuple[Case, ...] | None = None


def read_cases(path: Path) -> list[Case]:
    """There is at least one, and no two have the same title. Raises TeamError."""
    cases = parse_cases(read_text(path, "the cases file").text, path)
    if not cases:
        raise TeamError(f"{path} has no cases. Write one, or add a past run with `moot eval {path} --add RUN`.")
    return cases


def is_json_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def parse_cases(content: str, path: Path) -> list[Case]:
    if is_json_lines(path):
        return _parse_json_lines(content, path)
    return parse_yaml(content, path, _scalars_in, lambda document: _validate(document, path.parent))


def _scalars_in(node: Node, outer: Scalars, key: str | None) -> Scalars:
    """All is text as it was typed, such as the answer `007`, except where a number or JSON belongs."""
    if outer is Scalars.JSON or key in _NOT_TEXT:
        return Scalars.JSON
    return Scalars.TEXT


def _validate(document: Any, folder: Path) -> list[Case]:
    if document is not None and not isinstance(document, dict):
        raise fault((), "the file should start with `cases:`, and list the cases under it")
    cases = list(_CaseFile.model_validate(document or {}, context=folder).cases or ())
    repeat = _first_repeat(cases)
    if repeat is not None:
        raise fault(("cases", repeat), _same_title(cases[repeat]))
    return cases


def _parse_json_lines(content: str, path: Path) -> list[Case]:
    # Not splitlines(), which also splits at characters that JSON's strings may hold.
    lines = content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    cases = [_parse_line(line, f"{path}:{number}: ", path.parent) for number, line in numbered]
    repeat = _first_repeat(cases)
    if repeat is not None:
        raise TeamError(f"{path}:{numbered[repeat][0]}: {_same_title(cases[repeat])}.")
    return cases


def _parse_line(line: str, where: str, folder: Path) -> Case:
    try:
        value = _with_numbers(json.loads(line, object_pairs_hook=_without_repeats, parse_float=_Typed), is_json=False)
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError as error:
        raise TeamError(f"{where}a \\u escape here is half of a character.") from error
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise TeamError(f"{where}this line is not JSON: {cause}. Write each case as one object on a line.") from error
    try:
        return Case.model_validate(value, context=folder)
    except ValidationError as error:
        raise explain(error, lambda place: where) from error


class _Typed(str):
    """A number of JSON as it was typed, since the text 4.50 is not 4.5."""


def _with_numbers(value: Any, *, is_json: bool) -> Any:
    if isinstance(value, dict):
        return {key: _with_numbers(item, is_json=is_json or key in _NOT_TEXT) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_numbers(item, is_json=is_json) for item in value]
    if isinstance(value, _Typed):
        return float(value) if is_json else str(value)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `expect` would silently replace the first."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} is given twice")
        mapping[key] = value
    return mapping


def _first_repeat(cases: Sequence[Case]) -> int | None:
    seen = set()
    for index, case in enumerate(cases):
        if case.title in seen:
            return index
        seen.add(case.title)
    return None


def _same_title(case: Case) -> str:
    return f"an earlier case is also called {case.title[:80]!r}. Give this one a `name` of its own"
