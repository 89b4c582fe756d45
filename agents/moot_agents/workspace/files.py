"""The folder in which agents work: which files it holds, and which of them may be read.

Nothing here runs git or anything else, so listing a stranger's repository is safe.
"""

import os
import re
import stat
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from moot_agents.workspace import secret_files
from moot_agents.workspace.attached import is_attachments
from moot_agents.workspace.credential_files import holds_credentials
from moot_core import AgentError
from moot_core.decoding import Decoded, decode, decode_text

MAX_TEXT_BYTES = 1_000_000

LeftOut = Literal["ignored", "dependencies", "caches", "links", "unreadable"]

_VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})
_DEPENDENCIES = frozenset({"node_modules", "bower_components", "__pypackages__"})
_CACHES = frozenset(
    {"__pycache__", ".cache", ".gradle", ".mypy_cache", ".next", ".nox", ".pytest_cache", ".ruff_cache", ".tox"}
)


@dataclass(frozen=True, order=True)
class Entry:
    """A regular file. `path` is relative to the workspace, with forward slashes."""

    path: str
    size: int
    mtime_ns: int
    # Tells of an edit that kept the size and put the old time back, as `cp -p` and `rsync -t` can.
    ctime_ns: int = 0


@dataclass(frozen=True)
class Listing:
    """What a workspace holds, sorted by path.

    `private` are the credential files, ignored by git or not, which only the secret scan may read. `left_out` counts
    the other files and folders by reason. A folder counts once, whatever it holds.
    """

    files: list[Entry] = field(default_factory=list)
    private: list[Entry] = field(default_factory=list)
    left_out: Counter[LeftOut] = field(default_factory=Counter)


class Workspace:
    """Lists and reads the files under `root`. It keeps no state, so threads may share one."""

    def __init__(self, root: Path, home: Path | str | None = None) -> None:
        """`home` is off limits. It defaults to MOOT_HOME, which every agent's process is given."""
        self.root = Path(os.path.realpath(root))
        home = home or os.environ.get("MOOT_HOME")
        self._home = Path(home).expanduser() if home else None

    def scan(self) -> Listing:
        """The files as they are now. A link is never listed: its target is either listed already, or off limits."""
        if not self.root.is_dir():
            raise AgentError(f"The workspace {self.root} is not a folder. Name one with --workspace.")
        if is_attachments(self.root):
            return self._every_file()
        listing = Listing()
        home = _identity(self._home)
        named = set(map(secret_files.fold, secret_files.real_paths(self.root)))
        pending = [(str(self.root), "", _inherited_rules(self.root))]
        while pending:
            folder, prefix, rules = pending.pop()
            try:
                with os.scandir(folder) as found:
                    children = {child.name: child for child in found}
            except OSError:
                listing.left_out["unreadable"] += 1
                continue
            if prefix and ("pyvenv.cfg" in children or "conda-meta" in children):
                listing.left_out["dependencies"] += 1
                continue
            if ".git" in children:
                rules = _Rules().plus(_exclude_file(Path(folder)), below=prefix)
            if ".gitignore" in children:
                rules = rules.plus(Path(folder, ".gitignore"), below=prefix)
            for name, child in children.items():
                if name.casefold() in _VERSION_CONTROL:
                    continue
                try:
                    status = child.stat(follow_symlinks=False)
                except OSError:
                    listing.left_out["unreadable"] += 1
                    continue
                path = prefix + name
                is_folder = stat.S_ISDIR(status.st_mode)
                private = self._is_private(path, is_folder) or secret_files.fold(child.path) in named
                reason = _why_left_out(name, status, home)
                if reason:
                    listing.left_out[reason] += 1
                elif not private and rules.ignore(path, is_folder):
                    listing.left_out["ignored"] += 1
                elif is_folder:
                    pending.append((child.path, path + "/", rules))
                else:
                    entries = listing.private if private else listing.files
                    entries.append(Entry(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        listing.files.sort(key=lambda entry: entry.path)
        listing.private.sort(key=lambda entry: entry.path)
        return listing

    def resolve(self, relative: str) -> Path:
        """The real path of a file or folder that an agent may use. It need not exist yet."""
        try:
            path = Path(os.path.realpath(self.root / relative))
        except ValueError as error:
            raise AgentError(f"{relative!r} is not a valid path. Give one relative to the workspace.") from error
        if not path.is_relative_to(self.root):
            raise AgentError(f"{relative} leads outside the workspace. Give a path inside it.")
        parts = path.relative_to(self.root).parts
        typed: tuple[str, ...] = ()
        if not Path(relative).is_absolute():
            typed = Path(os.path.relpath(self.root / relative, self.root)).parts
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for an overlong name)
        if any(self._is_private("/".join(each), is_folder) for each in (parts, typed)):
            raise credentials_refused(relative)
        if secret_files.is_named(self.root, path):
            raise credentials_refused(relative)
        for part in (*parts, *typed):
            if part.casefold() in _VERSION_CONTROL:
                raise AgentError(f"{relative} is off limits, because {part} is version control's. Choose another file.")
        if self._in_home(parts):
            raise AgentError(f"{relative} is off limits, because it is in MOOT_HOME. Choose another file.")
        return path

    def read_text(self, entry: Entry) -> str | None:
        """The text of a listed file, or None if it is binary, over 1 MB or unreadable.

        Windows line ends become `\\n`. Use `split("\\n")` for lines: `splitlines` also breaks at form feeds.
        """
        decoded = self.read_as_saved(entry)
        return decoded.text.replace("\r\n", "\n") if decoded else None

    def read_as_saved(self, entry: Entry) -> Decoded | None:
        """As `read_text`, with the file's own line ends and its encoding."""
        if entry.size > MAX_TEXT_BYTES:
            return None
        content = _read(self.root / entry.path)
        return None if content is None else decode(content)

    def _every_file(self) -> Listing:
        """The user chose each attachment, so no rule leaves one out."""
        listing = Listing()
        for file in sorted(filter(Path.is_file, self.root.rglob("*")), key=str):
            path, status = file.relative_to(self.root).as_posix(), file.stat()
            entries = listing.private if holds_credentials(path) else listing.files
            entries.append(Entry(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return listing

    def _is_private(self, path: str, is_folder: bool) -> bool:
        # The workspace may itself be a folder such as ~/.aws. One called `.env-tools` or `secrets` is a project.
        above = ""
        if self.root.name.casefold() in (".aws", ".ssh", ".kube", ".gnupg", ".docker", ".config"):
            above = self.root.name
        return holds_credentials(f"{above}/{path}", is_folder=is_folder)

    def _in_home(self, parts: tuple[str, ...]) -> bool:
        if self._home is None:
            return False
        # By identity where the folder exists, which no spelling can get round, and by name where it does not yet.
        identity, name = _identity(self._home), os.path.realpath(self._home).casefold()
        folders = (self.root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1))
        return any(str(each).casefold() == name or (identity and _identity(each) == identity) for each in folders)


def credentials_refused(path: str) -> AgentError:
    return AgentError(f"{path} is off limits, because such files hold secrets. Choose another file.")


def _why_left_out(name: str, status: os.stat_result, home: tuple[int, int] | None) -> LeftOut | None:
    if stat.S_ISREG(status.st_mode):
        return None
    if stat.S_ISLNK(status.st_mode):
        return "links"
    if not stat.S_ISDIR(status.st_mode):
        return "unreadable"
    if name in _DEPENDENCIES:
        return "dependencies"
    if name in _CACHES or (status.st_dev, status.st_ino) == home:
        return "caches"
    return None


def _identity(path: Path | None) -> tuple[int, int] | None:
    if path is not None:
        with suppress(OSError):
            status = path.stat()
            return status.st_dev, status.st_ino
    return None


def _read(path: Path) -> bytes | None:
    """A small regular file's bytes. It may have become a link or a pipe, or grown, since it was listed."""
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_TEXT_BYTES:
                return None
            return file.read()
    except OSError:
        return None


class _IgnoreFile:
    """The patterns of one ignore file.

    pathspec's own matching lets a pattern for a folder decide for everything below it. Git asks about each level
    apart, so that a deeper file can bring a folder back; hence only pathspec's translation is used.
    """

    def __init__(self, content: bytes) -> None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # Reading a team file needs none.

        self._patterns: list[tuple[re.Pattern[str], bool, bool]] = []
        for line in reversed((decode_text(content) or "").replace("\r\n", "\n").split("\n")):
            folders_only = line.rstrip(" ").endswith("/")
            # Git passes over a malformed pattern in silence.
            with suppress(ValueError, re.error):
                pattern = GitIgnoreSpecPattern(line.rstrip(" ")[:-1] if folders_only else line)
                if pattern.regex is not None:
                    self._patterns.append((pattern.regex, folders_only, bool(pattern.include)))
        self.verdict = lru_cache(maxsize=100_000)(self._verdict)

    def _verdict(self, path: str, is_folder: bool) -> bool | None:
        for regex, folders_only, ignored in self._patterns:
            if folders_only and not is_folder:
                continue
            match = regex.search(path)
            # The named group takes part only when it was a parent folder that matched.
            if match and match.lastgroup is None:
                return ignored
        return None


_parse_ignore_file = lru_cache(maxsize=512)(_IgnoreFile)


@dataclass(frozen=True)
class _Rules:
    """The ignore files in force in one folder, nearest first, each with how to make a path relative to it."""

    files: tuple[tuple[_IgnoreFile, str, int], ...] = ()

    def plus(self, file: Path, *, above: str = "", below: str = "") -> "_Rules":
        """`above` leads from the file's folder down to the workspace; `below` from the workspace down to it."""
        content = _read(file)
        if not content:
            return self
        return _Rules(((_parse_ignore_file(content), above, len(below)), *self.files))

    def ignore(self, path: str, is_folder: bool) -> bool:
        for file, above, below in self.files:
            verdict = file.verdict(above + path[below:], is_folder)
            if verdict is not None:
                return verdict
        return False


def _exclude_file(top: Path) -> Path:
    """In a worktree or submodule `.git` is a file that names the real folder."""
    folder = top / ".git"
    pointer = _read(folder)
    if pointer:
        folder = top / os.fsdecode(pointer.replace(b"\0", b"")).removeprefix("gitdir:").strip()
        common = _read(folder / "commondir")
        if common:
            folder /= os.fsdecode(common.replace(b"\0", b"")).strip()
    return folder / "info" / "exclude"


def _inherited_rules(root: Path) -> _Rules:
    """The rules of the repository around the workspace; none if they ignore the workspace, as the user chose it."""
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
    steps = root.relative_to(top).parts
    from_top = _Rules().plus(_exclude_file(top))
    from_root = _Rules().plus(_exclude_file(top), above="".join(f"{step}/" for step in steps))
    for depth in range(len(steps)):
        file = top.joinpath(*steps[:depth], ".gitignore")
        from_top = from_top.plus(file, below="".join(f"{step}/" for step in steps[:depth]))
        if from_top.ignore("/".join(steps[: depth + 1]), is_folder=True):
            return _Rules()
        from_root = from_root.plus(file, above="".join(f"{step}/" for step in steps[depth:]))
    return from_root
