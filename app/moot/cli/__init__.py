"""The `moot` command. Each command imports what it needs in its body, so `moot --help` loads no SDK."""

import gc

# `moot --help` lists the commands in the order in which their files are imported.
from moot.cli import (  # noqa: F401  # isort: skip
    ask,
    compose,
    check,
    graph,
    schema,
    agents,
    runs,
    apply,
    route,
    teach,
    eval,
    serve,
    init,
    trust,
    connect,
    audit,
    export,
)
from moot.cli.app import app
from moot.process_settings import tune_process


def main() -> None:
    tune_process()
    try:
        app(prog_name="moot")
    finally:
        gc.freeze()  # Python's last collection would walk every imported module, for nothing.
