"""A Python function where a step takes the name of an agent that decides or merges.

To a flow it is only a name. Whoever puts the team together serves the function as an agent under that name.
"""

from collections.abc import Callable
from typing import Annotated, Any, Self, TypeVar

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from moot_core import Job

T = TypeVar("T")
StepFunction = Callable[[Job], Any]


class FunctionName(str):
    """The name of the agent that is to serve `function`."""

    function: StepFunction

    @classmethod
    def of(cls, function: StepFunction, name: str) -> Self:
        named = cls(name)
        named.function = function
        return named


def _name_if_function(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, FunctionName):
        return value
    if callable(value):
        return FunctionName.of(value, "function")
    return validate(value)


OrFunction = Annotated[T, WrapValidator(_name_if_function)]
