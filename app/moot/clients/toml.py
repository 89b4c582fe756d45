"""Setting one value in a TOML file, with its comments and layout kept."""

import re
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """All but the last of `keys` exist."""
    document = tomlkit.parse(text)
    table: Any = document
    inline = False
    for key in keys[:-1]:
        table = table[key]
        inline = inline or isinstance(table, InlineTable)
    if inline and isinstance(value, dict):
        value, items = tomlkit.inline_table(), value
        value.update(items)
    table[keys[-1]] = value
    edited = tomlkit.dumps(document)
    return re.sub(r"\r?\n", "\r\n", edited) if 0 < text.count("\r\n") == text.count("\n") else edited
