"""Templates and conditions, as steps use them.

`rendering` does the work. It is imported when the first template is read, since many teams have none and Jinja is slow
to load.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from moot_coordinator.flows.scope import Scope
from moot_coordinator.flows.template_text import FlowError, lone_expression, structured, transcript
from moot_core import Content, Failure

__all__ = ["Expression", "FlowError", "Template", "holds", "items", "names_after", "render", "structured", "transcript"]


def _as_expression(value: Any) -> Any:
    """People write a condition bare or in braces, and YAML reads `true` or `[a, b]` as values."""
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    return lone_expression(value) or value


def _check_template(source: str) -> str:
    from moot_coordinator.flows import rendering

    return rendering.check_template(source)


def _check_expression(source: str) -> str:
    from moot_coordinator.flows import rendering

    return rendering.check_expression(source)


Template = Annotated[str, AfterValidator(_check_template)]
Expression = Annotated[str, BeforeValidator(_as_expression), AfterValidator(_check_expression)]


def names_after(failure: Failure, scope: Scope) -> Mapping[str, Any]:
    from moot_coordinator.flows import rendering

    return rendering.names_after(failure, scope)


async def render(source: str, scope: Scope, content: Content) -> Content:
    from moot_coordinator.flows import rendering

    return await rendering.render(source, scope, content)


async def holds(source: str, scope: Scope, content: Content) -> bool:
    from moot_coordinator.flows import rendering

    return await rendering.holds(source, scope, content)


async def items(source: str, scope: Scope, content: Content) -> list[Any]:
    from moot_coordinator.flows import rendering

    return await rendering.items(source, scope, content)
