"""Importing a package's modules without its `__init__.py`, where that only gathers names from all of them."""

import sys
from importlib.util import find_spec, module_from_spec
from typing import Any


def defer_init(name: str) -> None:
    """The `__init__.py` runs when one of its names is first asked for. A parent package must be deferred first."""
    if name in sys.modules:
        return
    spec = find_spec(name)
    if spec is None or spec.loader is None:
        return
    loader, package = spec.loader, module_from_spec(spec)

    def load_name(attribute: str) -> Any:
        if find_spec(f"{name}.{attribute}"):  # `from package import module` asks for it before importing it.
            raise AttributeError(attribute)
        del package.__dict__["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    package.__dict__["__getattr__"] = load_name
    sys.modules[name] = package
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
