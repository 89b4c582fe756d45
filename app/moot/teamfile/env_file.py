"""Reading a `.env`. A line that would lose a setting is an error, and no error quotes the file."""

import os
import re
from collections.abc import Mapping
from io import StringIO
from pathlib import Path

from dotenv.parser import Binding, parse_stream
from dotenv.variables import Variable, parse_variables

from moot.teamfile.errors import TeamError
from moot_core.decoding import NOT_TEXT, decode_text

_NAME = re.compile(r"[\w.-]+")
_OPENING_QUOTE = re.compile(r"""[^=]*=\s*(['"]?)""")
_OWN_SETTING = re.compile(r"MOOT_[A-Z_]+\s*=")
# Not the last line of a key in base64, which has nothing after its `=`.
_SETTING_LINE = re.compile(r"\n\s*(export\s+)?[A-Z][A-Z0-9_]*[ \t]*=[ \t]*[^=\s'\"]")
_SHELL_CODE = re.compile(r"\$[(A-Za-z_]|`")


def read_env_file(path: Path) -> dict[str, str]:
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise TeamError(f"Cannot read {path}: {error.strerror}. Check that you may read it.") from error
    if text is None:
        raise TeamError(f"{path} {NOT_TEXT}. Save it as UTF-8.")
    values: dict[str, str] = {}
    for binding in parse_stream(StringIO(text, newline=None)):
        try:
            values |= _setting_of(binding, {**os.environ, **values})
        except ValueError as error:
            raise TeamError(f"{path}:{_line_of(binding)}: {error}") from error
    return values


def _line_of(binding: Binding) -> int:
    """The parser counts the blank lines before a setting as part of it."""
    text = binding.original.string
    return binding.original.line + text.removesuffix(text.lstrip()).count("\n")


def _setting_of(binding: Binding, known: Mapping[str, str]) -> dict[str, str]:
    name, value, text = binding.key, binding.value, binding.original.string.strip()
    if binding.error:
        raise ValueError(
            "this is not NAME=value. Check that it has an =, and that any quote closes at the value's end."
        )
    if name is None or (value is None and name in known):  # A comment, or a shell's `export NAME`.
        return {}
    opening = _OPENING_QUOTE.match(text)
    if value is None or opening is None or not _NAME.fullmatch(name):
        raise ValueError("this is not NAME=value. Write it so, or start the line with # to leave it out.")
    quote = opening[1]
    if _holds_a_setting(name, text):
        raise ValueError("the quote that opens here takes in a later setting. Close it, or write line breaks as \\n.")
    if not quote and _OWN_SETTING.search(value):
        raise ValueError("this line holds two settings. Give each a line of its own, or put the value in quotes.")
    if quote == "'":
        return {name: value}
    if name.startswith("MOOT_") and _SHELL_CODE.match(value):
        raise ValueError("no shell reads this file. Write the value itself or ${NAME}, or put text in single quotes.")
    return {name: _expanded(value, known)}


def _holds_a_setting(name: str, text: str) -> bool:
    """The parser lets a quote that was left open run on to the next quote in the file."""
    if _OWN_SETTING.search(text.partition("\n")[2]):
        return True
    return name != "MOOT_AGENT_URLS" and bool(_SETTING_LINE.search(text))


def _expanded(value: str, known: Mapping[str, str]) -> str:
    parts = list(parse_variables(value))
    if any(isinstance(part, Variable) and part.default is None and part.name not in known for part in parts):
        raise ValueError("a ${NAME} here is not set. Set it, write ${NAME:-default}, or put text in single quotes.")
    return "".join(part.resolve(known) for part in parts)
