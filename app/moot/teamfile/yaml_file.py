"""Reading YAML 1.2 that people write, so that every error gives its file and line."""

import re
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from moot.teamfile.errors import TeamError, explain
from moot_core.config import Place
from moot_core.decoding import NOT_TEXT, Decoded, decode

T = TypeVar("T")

_NO_BREAK_SPACE = re.compile(r"(?m)(^ *|[:,-] ?)\xa0")
_TAG = "tag:yaml.org,2002:"
MOST_VALUES = 200_000
_HINTS = {
    "\\t": "Indent with spaces, not tabs.",
    "mapping values are not allowed": "Check the indentation, and put text that holds a colon in quotes.",
    "'`'": "Remove the Markdown fence, or put that text in quotes.",
    "duplicate key": "Remove or rename one of them.",
}


class Scalars(Enum):
    """How the plain values in a part of the file are read."""

    YAML = auto()
    TEXT = auto()
    JSON = auto()  # Numbers are numbers, whatever their key.


# How to read a node, given how what holds it is read, and its key there.
ScalarRule = Callable[[Node, Scalars, str | None], Scalars]


def read_text(path: Path, what: str) -> Decoded:
    try:
        decoded = decode(path.read_bytes())
    except OSError as error:
        raise TeamError(f"Cannot read {what} {path}: {error.strerror}. Check the path.") from error
    if decoded is None:
        raise TeamError(f"{path} {NOT_TEXT}. Save it as UTF-8.")
    return decoded


def parse_yaml(content: str, path: Path, scalars_in: ScalarRule, validate: Callable[[Any], T]) -> T:
    """`validate` gets the document, and may raise ValidationError."""
    try:
        return _parse(content, path, scalars_in, validate)
    except TeamError as error:
        # It looks like a space but is not one to YAML, so the error that it causes seems to be about something else.
        space = _NO_BREAK_SPACE.search(content)
        if not space:
            raise
        line = content.count("\n", 0, space.start()) + 1
        raise TeamError(f"{error}\n{path}:{line}: this line has a no-break space. Retype its spaces.") from error


def _parse(content: str, path: Path, scalars_in: ScalarRule, validate: Callable[[Any], T]) -> T:
    yaml = YAML(typ="safe", pure=True)
    try:
        root = yaml.compose(content)
        _prepare(root, path, scalars_in)
        document = yaml.constructor.construct_document(root) if root else None
    except MarkedYAMLError as error:
        raise TeamError(_syntax(error, path)) from error
    except YAMLError as error:
        raise TeamError(
            f"{path} is not text that YAML allows: {str(error).splitlines()[0]}. Save it as UTF-8."
        ) from error
    except RecursionError as error:
        raise TeamError(f"{path} is nested too deeply. Give the inner flows names of their own.") from error
    try:
        return validate(document)
    except ValidationError as error:
        raise explain(error, lambda place: f"{path}:{_line(root, place)}: ") from error


def _syntax(error: MarkedYAMLError, path: Path) -> str:
    """Never quotes the file, which may hold a secret."""
    problem = re.sub(r" with value .*", "", str(error.problem), flags=re.DOTALL)
    mark, opened = error.problem_mark or error.context_mark, error.context_mark
    hint = next(
        (hint for sign, hint in _HINTS.items() if sign in problem), "Check the quotes, brackets and indentation."
    )
    if opened and opened.line != mark.line:
        problem += f", {error.context} that begins on line {opened.line + 1}"
    return f"{path}:{mark.line + 1}: {problem}. {hint}"


def _prepare(root: Node | None, path: Path, scalars_in: ScalarRule) -> None:
    """Keeps text as it was typed, and catches what YAML accepts but nobody means."""
    pending: list[tuple[Any, Scalars]] = [(root, Scalars.YAML)]
    for _ in range(MOST_VALUES):
        if not pending:
            return
        node, scalars = pending.pop()
        if isinstance(node, ScalarNode):
            _prepare_scalar(node, scalars, path)
        elif isinstance(node, SequenceNode):
            pending += [(item, scalars_in(item, scalars, None)) for item in node.value]
        elif isinstance(node, MappingNode):
            for key, value in node.value:
                if not isinstance(key, ScalarNode):
                    raise TeamError(f'{path}:{key.start_mark.line + 1}: put a template in quotes: "{{{{ request }}}}".')
                pending += [(key, Scalars.TEXT), (value, scalars_in(value, scalars, key.value))]
    raise TeamError(
        f"{path} has over {MOST_VALUES:,} values once its aliases are filled in. Does an anchor contain itself?"
    )


def _prepare_scalar(node: ScalarNode, scalars: Scalars, path: Path) -> None:
    try:  # JSON writes an emoji as two escapes, which YAML leaves as two halves.
        node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError as error:
        raise TeamError(f"{path}:{node.start_mark.line + 1}: a \\u escape here is half of a character.") from error
    kind = str(node.tag).removeprefix(_TAG)
    if kind in ("timestamp", "value") or (scalars is Scalars.TEXT and kind in ("int", "float", "bool")):
        node.tag = f"{_TAG}str"


def _line(node: Any, place: Place) -> int:
    """Of the deepest part of the place that is in the file."""
    line = node.start_mark.line if node else 0
    for part in place:
        if isinstance(node, MappingNode):
            key, node = next(((key, value) for key, value in node.value if key.value == str(part)), (None, None))
        elif isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
            key = node = node.value[part]
        else:
            break
        if key:
            line = key.start_mark.line
    return int(line) + 1
