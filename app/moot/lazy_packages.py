"""Importing a package's modules without its `__init__.py`, where that only gathers names from all of them."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from threading import get_ident
from typing import Any


def defer_mcp_extras() -> None:
    """The SDK's client and its high-level server."""
    defer_init("mcp")
    defer_init("mcp.server")


def defer_a2a_extras() -> None:
    """The SDK's client and its default request handlers, which bring SQLAlchemy and two HTTP libraries."""
    defer_init("a2a.client")
    defer_init("a2a.server.request_handlers")


def defer_init(name: str) -> None:
    """The `__init__.py` runs when one of its names is first asked for. A parent package must be deferred first."""
    if name in sys.modules:
        return
    spec = find_spec(name)
    if spec is None or spec.loader is None:
        return
    loader, package = spec.loader, module_from_spec(spec)

    # Threads that ask at once each run the file. Python's locks on its imports put them in order.
    running_in: set[int] = set()

    def load_name(attribute: str) -> Any:
        if find_spec(f"{name}.{attribute}"):
            return import_module(f"{name}.{attribute}")
        if get_ident() in running_in:
            raise AttributeError(attribute)
        running_in.add(get_ident())
        try:
            loader.exec_module(package)
        finally:
            running_in.remove(get_ident())
        package.__dict__.pop("__getattr__", None)
        return getattr(package, attribute)

    package.__dict__["__getattr__"] = load_name
    sys.modules[name] = package
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
