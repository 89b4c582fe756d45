"""The `moot` command. Each command imports what it needs in its body, so `moot --help` loads no SDK."""

from moot.cli import asking, listing, routing, servers
from moot.cli.app import app

__all__ = ["asking", "listing", "main", "routing", "servers"]


def main() -> None:
    app(prog_name="moot")
