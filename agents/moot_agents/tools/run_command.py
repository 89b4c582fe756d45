"""Running the programs that the user listed, with no shell and none of the agent's secrets."""

import asyncio
import os
import re
import shlex
from pathlib import Path

from moot_agents.processes.run import run_program
from moot_agents.processes.threads import in_thread
from moot_agents.tools.catalog import CommandOptions, Tool
from moot_agents.tools.paging import PAGE, clip
from moot_agents.workspace.files import Workspace
from moot_agents.workspace.output_masking import OutputMasker, check_arguments
from moot_core import AgentError, Reply
from moot_core.http import network

_MOST_BYTES = 10_000_000
_QUIETER = "To see them, run it on less or with a quieter option."
# A list of what to keep, because a secret may go by any name.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|NUMERIC|TIME)|TZ|TMPDIR|CI"
    r"|XDG_(CACHE|CONFIG|DATA)_HOME|LD_LIBRARY_PATH"
    r"|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYENV_ROOT|NODE_PATH|GOPATH|GOROOT|(JAVA|CARGO|RUSTUP|GEM)_HOME"
)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[|&;<>`\n]|\$\(")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def make_run_command(options: CommandOptions, workspace: Path) -> Tool:
    allowed = [shlex.split(entry) for entry in options.allow]
    rule = "No command is allowed until the user lists some, as in {tool: run_command, allow: [pytest]}."
    if allowed:
        rule = f"A command must start with one of: {', '.join(f'`{entry}`' for entry in options.allow)}."

    async def run_command(command: str) -> Reply:
        argv = _words(command)
        starts = [start for start in allowed if argv[: len(start)] == start]
        if not starts:
            raise AgentError(f"That command is not allowed. {rule}")
        check_arguments(Workspace(workspace), argv[max(map(len, starts)) :])
        environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        environment |= network.for_programs(os.environ, with_passwords=False)
        try:
            async with asyncio.timeout(options.timeout):
                result = await run_program(argv, "", workspace, environment | options.env, _MOST_BYTES)
        except TimeoutError as error:
            raise AgentError(
                f"It took over {options.timeout:g} s, and was stopped. Run less at once.", code="timeout"
            ) from error
        except AgentError as error:
            if error.failure.code != "too_large":
                raise
            raise AgentError(
                f"It printed over {_MOST_BYTES:,} bytes, and was stopped. Make it print less.", code="too_large"
            ) from error
        parts = [f"Killed by signal {-result.code}." if result.code < 0 else f"Exit code {result.code}."]
        masker = await in_thread(OutputMasker, Workspace(workspace), argv, options.env)
        for name, output, size in (("stdout", result.stdout, PAGE * 3 // 4), ("stderr", result.stderr, PAGE // 4)):
            text = await in_thread(masker.mask, _COLOUR.sub("", output).rstrip())
            if text:
                parts.append(f"{name}:\n{clip(text, _QUIETER, size)}")
        return Reply("\n".join(parts))

    run_command.__doc__ = f"""Run a program in the workspace, and return its exit code and output. {rule}

    Args:
        command: The program and its arguments. There is no shell: no pipes, redirection, variables or wildcards.
    """
    return run_command


def _words(command: str) -> list[str]:
    if "\0" in command:
        raise AgentError("The command holds a NUL character. Take it out.")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise AgentError(f"The command cannot be read: {error}. Close its quotes.") from error
    # As an argument an operator is harmless, but the model would believe that it had worked.
    operator = _OPERATOR.search(_QUOTED.sub("", command.strip()))
    if operator:
        raise AgentError(f"There is no shell, so {operator[0]!r} would not work. Run one program, or quote the text.")
    return words
