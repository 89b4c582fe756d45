"""Building pydantic's deferred validators in a template, so that no fork builds its own.

A build reads objects all over the heap, and Python writes to each object that it reads. So a fork would copy megabytes.
"""

from pydantic import BaseModel

from moot_core.config import Strict
from moot_core.hints import Hints


def build_validators() -> None:
    _build_subclasses(Strict)
    Hints.read()


def _build_subclasses(base: type[BaseModel]) -> None:
    for model in base.__subclasses__():
        model.model_rebuild(raise_errors=False)
        _build_subclasses(model)
