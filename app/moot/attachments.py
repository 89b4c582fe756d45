"""A file of the workspace that an assistant attaches to its request, read as an agent's `read_file` would read it."""

import mimetypes

from moot.teamfile.paths import TeamPaths
from moot_core import AgentError, File
from moot_core.errors import Refusal


def attachment(paths: TeamPaths, path: str) -> File:
    """Raises Refusal. Secrets in the file are masked."""
    # Most servers are never given a file, and need not load the rules for one when they start.
    from moot_agents.tools.files import read_masked
    from moot_agents.workspace.files import Workspace

    workspace = Workspace(paths.workspace, paths.home)
    try:
        text = read_masked(workspace, path)
        target = workspace.resolve(path)
    except AgentError as error:
        raise Refusal(str(error)) from error
    name = target.relative_to(workspace.root).as_posix()
    return File.of(name, text.encode(), _media_type(name))


def _media_type(name: str) -> str:
    """Always one of text. Python's own table, since in a system's TypeScript is video or a translation file."""
    guess = mimetypes.MimeTypes().guess_type(name)[0] or ""
    if guess.startswith("text/") or guess == "application/json":
        return guess
    return "text/plain"
