"""Importing quickly, for the commands that somebody waits on."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make little garbage, and what they do make lasts, so no later collection need walk it either."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def schemas_deferred() -> Iterator[None]:
    """A model or adapter that is defined in here builds its validator when it is first used.

    The MCP SDK alone defines over 500, of which a session uses a few. pydantic has no such switch for others' code.
    """
    from pydantic import BaseModel, TypeAdapter

    usual = getattr(TypeAdapter, "_defer_build", False)
    TypeAdapter._defer_build = True  # type: ignore[assignment, method-assign]
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        TypeAdapter._defer_build = usual  # type: ignore[assignment, method-assign]
        del BaseModel.model_config["defer_build"]


def import_aiohttp_without_authorities() -> None:
    """It reads all the system's certificates twice, for defaults that none of Moot's sessions use.

    Those defaults may then trust nobody, so this is not for a process that runs a user's Python.
    """
    usual = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
    finally:
        if usual is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = usual


@contextmanager
def quick_imports() -> Iterator[None]:
    with collector_paused(), schemas_deferred():
        import_aiohttp_without_authorities()
        yield
