"""What the commands share: their common options, their event loop, and their exit codes."""

import functools
import inspect
import os
import sys
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from moot.importing import quick_imports
from moot.logs import configure_logging, harmless
from moot.teamfile.errors import TeamError

if TYPE_CHECKING:
    from moot.teamfile.paths import TeamPaths
    from moot.teamfile.team import TeamSpec
    from moot_coordinator.team_client import TeamClient

Command = TypeVar("Command", bound=Callable[..., Coroutine[Any, Any, int]])

OK, FAILED, BAD_USAGE, WAITING = 0, 1, 2, 3

app = typer.Typer(
    no_args_is_help=True,
    add_completion=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

_COMMON: dict[str, tuple[Any, Any]] = {
    "team": (Annotated[Path | None, typer.Option(metavar="FILE", help="The team file.")], None),
    "workspace": (Annotated[Path | None, typer.Option(metavar="DIR", help="Where tools and commands work.")], None),
    "server": (Annotated[str | None, typer.Option(metavar="URL", help="Act on a running `moot up`.")], None),
    "json": (Annotated[bool, typer.Option("--json", help="Print JSON.")], False),
    "verbose": (Annotated[bool, typer.Option("--verbose", "-v", help="Log more, to stderr.")], False),
}


@dataclass(frozen=True)
class Options:
    team: Path | None = None
    workspace: Path | None = None
    server: str | None = None
    json: bool = False
    verbose: bool = False

    def paths(self, *, look_here: bool = True) -> "TeamPaths":
        from moot.teamfile.paths import TeamPaths
        from moot_core.http import network

        file = self.team
        if file is None and look_here:
            file = self._found_team()
        paths = TeamPaths.of(file, self.workspace)
        network.adopt(paths.environment)
        return paths

    def _found_team(self) -> Path | None:
        from moot.cli.trust_prompt import require_trust
        from moot.teamfile.trust import TEAM_FILE

        if not os.path.lexists(TEAM_FILE):
            return None
        if self.server and not os.path.lexists(".env"):  # A server has its own team, so nothing here would be read.
            return None
        require_trust(Path.cwd())
        return TEAM_FILE

    def load(self, *, look_here: bool = True) -> tuple["TeamSpec", "TeamPaths"]:
        from moot.teamfile.reading import read_team
        from moot.teamfile.team import TeamSpec

        paths = self.paths(look_here=look_here)
        if not paths.file:
            return TeamSpec(), paths
        return read_team(paths.file, paths.environment), paths

    def require_team_file(self) -> None:
        if self.server:
            raise TeamError("This command reads the team file itself, so it takes no --server.")

    def require_store(self, command_name: str) -> None:
        if self.server:
            raise TeamError(f"`moot {command_name}` works on the store itself. Run it on the server, without --server.")

    @asynccontextmanager
    async def client(self) -> AsyncIterator["TeamClient"]:
        if self.server:
            with quick_imports():
                from moot.remote_team import connected

            async with connected(self.server, self.paths().setting("TOKEN")) as server:
                yield server
        else:
            with quick_imports():
                from moot.assembly import assembled

            async with assembled(*self.load()) as assembly:
                yield assembly.coordinator


def one_of(metavar: str, names: Collection[str]) -> Any:
    """An argument whose help and completion list the names."""
    return typer.Argument(metavar=metavar, help=f"One of {', '.join(names)}.", autocompletion=lambda: list(names))


@contextmanager
def reporting_errors() -> Iterator[None]:
    """For a command that has no event loop, and so is not registered by `command`."""
    try:
        yield
    except TeamError as error:
        print(harmless(str(error)), file=sys.stderr)
        raise typer.Exit(BAD_USAGE) from error


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"moot {version('agentmoot')}")
        raise typer.Exit


@app.callback()
def _moot(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Makes separate A2A agents one team.

    The team is --team FILE, else moot.yaml in this folder once you trust it, else the four built-in agents.
    """


def command(*, serves: bool = False, name: str | None = None) -> Callable[[Command], Command]:
    """Registers `async def name(options, ...) -> exit code`, with the common options after its own."""
    common = {key: spec for key, spec in _COMMON.items() if not (serves and key in ("server", "json"))}

    def register(function: Command) -> Command:
        @functools.wraps(function)
        def invoke(**arguments: Any) -> None:
            options = Options(**{name: arguments.pop(name) for name in common})
            raise typer.Exit(_run(function(options, **arguments), options))

        parameters = list(inspect.signature(function).parameters.values())[1:]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, (annotation, default) in common.items()
        ]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name)(invoke)
        return function

    return register


def _run(work: Coroutine[Any, Any, int], options: Options) -> int:
    import uvloop

    from moot.trace_export import exporting
    from moot_core import AgentError
    from moot_core.errors import Refusal, StoreError
    from moot_core.http.address import ListenError

    configure_logging(verbose=options.verbose)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        with exporting("moot"):
            code = uvloop.run(work)
        sys.stdout.flush()
        return code
    except (TeamError, ListenError, AgentError, Refusal, StoreError) as error:
        print(harmless(str(error)), file=sys.stderr)
        refused = isinstance(error, StoreError) or (isinstance(error, Refusal) and error.kind != "invalid")
        return FAILED if refused else BAD_USAGE
    except BrokenPipeError:  # As in `moot runs | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except KeyboardInterrupt:
        return FAILED
