"""Reading, writing and listing the workspace's files."""

import os
import stat
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from moot_agents.processes.threads import in_thread
from moot_agents.tools.catalog import NoOptions, Tool
from moot_agents.tools.paging import page
from moot_agents.workspace.credential_files import is_private_key
from moot_agents.workspace.files import MAX_TEXT_BYTES, Entry, Workspace, credentials_refused
from moot_agents.workspace.masking import MASK, mask
from moot_agents.workspace.rewriting import saved_like
from moot_agents.workspace.unmasking import with_secrets_kept
from moot_core import AgentError, File, Reply
from moot_core.decoding import NOT_TEXT
from moot_core.files import write_atomically

_MOST_LISTED = 300


def make_read_file(options: NoOptions, workspace: Path) -> Tool:
    async def read_file(path: str, offset: int = 0) -> Reply:
        """Read a text file in the workspace. Secrets in it are shown as ****.

        Args:
            path: Relative to the workspace, such as "src/app.py".
            offset: The character to start at, to read on after a cut.
        """
        text = await in_thread(read_masked, Workspace(workspace), path)
        return Reply(page(text, offset) or "[Nothing: the file ends here.]")

    return read_file


def make_write_file(options: NoOptions, workspace: Path) -> Tool:
    async def write_file(path: str, content: str) -> Reply:
        """Save a text file in the workspace, replacing any file of that name. The user gets a copy.

        Args:
            path: Relative to the workspace, such as "reports/summary.md". Missing folders are made.
            content: The whole text of the file. A line with **** that you leave as you read it keeps its secret.
        """
        encoded = content.encode(errors="replace")
        if len(encoded) > MAX_TEXT_BYTES:
            raise AgentError(f"The content is over {MAX_TEXT_BYTES:,} bytes. Split it into several files.")
        name = await in_thread(_write, Workspace(workspace), path, encoded.decode())
        return Reply(f"Saved {name} ({len(encoded):,} bytes).", files=[File.of(name, encoded)])

    return write_file


def make_list_files(options: NoOptions, workspace: Path) -> Tool:
    async def list_files(path: str = ".", pattern: str = "", offset: int = 0) -> Reply:
        """List the files in a folder of the workspace and below it, with their sizes. What git ignores is left out.

        Args:
            path: The folder, relative to the workspace.
            pattern: Only files whose name or path matches this, such as "*.py".
            offset: The character to start at, to read on after a cut.
        """
        return Reply(page(await in_thread(_list, Workspace(workspace), path, pattern), offset))

    return list_files


def save(workspace: Workspace, path: str, content: bytes) -> str:
    """Returns the path within the workspace. A failed write leaves the old file whole."""
    target = workspace.resolve(path)
    try:
        if path.endswith("/") or target == workspace.root or (target.exists() and not target.is_file()):
            raise AgentError(f"{path!r} is a folder or a special file. Give a file's name, such as notes.md.")
        if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
            raise AgentError(f"{path} is read-only. Choose another path.")
        write_atomically(target, content, durable=False)
    except (FileExistsError, NotADirectoryError) as error:
        raise AgentError(f"Cannot write {path}: one of its folders is a file. Choose another path.") from error
    except OSError as error:
        raise AgentError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    return target.relative_to(workspace.root).as_posix()


def _write(workspace: Workspace, path: str, content: str) -> str:
    name = workspace.resolve(path).relative_to(workspace.root).as_posix()
    old = workspace.read_as_saved(Entry(name, 0, 0))
    if old is None:
        if MASK in content and os.path.lexists(workspace.root / name):
            raise AgentError(f"{path} cannot be read whole, so {MASK} might replace a secret. Choose another path.")
        return save(workspace, path, content.encode())
    if is_private_key(old.text):
        raise credentials_refused(path)
    content = with_secrets_kept(content, old.text.replace("\r\n", "\n"), name)
    return save(workspace, path, saved_like(old, content, path))


def read_masked(workspace: Workspace, path: str) -> str:
    target = workspace.resolve(path)
    try:
        status = target.stat()
    except OSError as error:
        raise AgentError(f"Cannot read {path}: {error.strerror}. Check the path, or list the files.") from error
    if stat.S_ISDIR(status.st_mode):
        raise AgentError(f"{path!r} is a folder. Name a file in it.")
    if status.st_size > MAX_TEXT_BYTES:
        raise AgentError(f"{path} is over {MAX_TEXT_BYTES:,} bytes, too large to read. If it holds data, query it.")
    name = target.relative_to(workspace.root).as_posix()
    text = workspace.read_text(Entry(name, status.st_size, status.st_mtime_ns))
    if text is None:
        raise AgentError(f"{path} {NOT_TEXT}, or may not be read. Choose another file.")
    if is_private_key(text):
        raise credentials_refused(path)
    return mask(text, name)


def _list(workspace: Workspace, path: str, pattern: str) -> str:
    folder = workspace.resolve(path)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for an overlong name)
        raise AgentError(f'{path!r} is not a folder. List "." to see what there is; a glob goes in `pattern`.')
    prefix = "".join(f"{part}/" for part in folder.relative_to(workspace.root).parts)
    entries = [entry for entry in workspace.scan().files if entry.path.startswith(prefix)]
    if pattern:
        globs = {pattern.removeprefix("./"), pattern.removeprefix("./").replace("**/", "")}
        entries = [each for each in entries if any(fnmatchcase(f"/{each.path}", f"*/{glob}") for glob in globs)]
    if not entries:
        matching = f" match {pattern}" if pattern else ""
        return f"No files{matching} in {prefix or 'the workspace'}, but for ignored ones."
    lines = []
    if len(entries) > _MOST_LISTED and not pattern:
        below = Counter(top for top, slash, _ in (each.path[len(prefix) :].partition("/") for each in entries) if slash)
        lines = [f"{prefix}{name}/ ({count:,} files; list it to see them)" for name, count in below.items()]
        entries = [entry for entry in entries if "/" not in entry.path[len(prefix) :]]
    listing = "\n".join([*lines, *(f"{entry.path} ({entry.size:,} bytes)" for entry in entries)])
    return listing.encode(errors="replace").decode()
