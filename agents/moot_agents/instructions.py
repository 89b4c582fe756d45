"""`{{ shared.KEY }}` in a model agent's instructions. They are no template: all else in them stays as typed."""

import json
import re
from typing import Any

from moot_core.shared_state import KEY, State

_PLACEHOLDER = re.compile(rf"\{{\{{\s*shared\.({KEY.pattern})((?:\.\w+)*)\s*\}}\}}")


def keys_in(instructions: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for key, _ in _PLACEHOLDER.findall(instructions)))


def filled_in(instructions: str, shared: State) -> str:
    """In one pass, so that a placeholder inside a value stays text."""
    return _PLACEHOLDER.sub(lambda found: _text_at(shared.get(found[1]), found[2]), instructions)


def _text_at(value: Any, path: str) -> str:
    for name in path.split(".")[1:]:
        value = value.get(name) if isinstance(value, dict) else None
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
