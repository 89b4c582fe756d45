"""The data files that a request may use, and the names by which it may call them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from moot_agents.builtin.markup import code, some
from moot_agents.workspace.attached import no_longer_held
from moot_agents.workspace.files import Workspace
from moot_core import AgentError, File
from moot_core.decoding import HEADER_BYTES, NOT_TEXT, decode_text, is_unicode_table
from moot_core.hints import LEFT_OUT

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_FILE_NAME = re.compile(rf"""(?i)[^\s'"`(),;]+(?:{"|".join(map(re.escape, SUFFIXES))})(?!\.?\w)""")
_SETTINGS = re.compile(r"(?:^|/)(?:\.|(?:package|composer|[tj]sconfig)[\w.-]*\.json$)")


@dataclass(frozen=True)
class Source:
    """`name` is what the user calls the file, and `path` is where its bytes are.

    The `view` "all" keeps the rows that are totals, and "text" gives every cell as it is written.
    """

    name: str
    path: Path
    sheet: str | None = None
    view: str | None = None

    @property
    def address(self) -> str:
        """What a query calls the file or sheet."""
        return f"{self.name}#{self.sheet}" if self.sheet else self.name

    def read_text(self) -> str:
        text = decode_text(self.path.read_bytes())
        if text is None:
            raise AgentError(f"{code(self.name)} {NOT_TEXT}. Save it again as UTF-8.")
        return text


class Sources:
    """The workspace's data files, and attachments, which win when a name fits both."""

    def __init__(self, root: Path, attached: dict[str, str]) -> None:
        self._workspace = Workspace(root)
        self.attached = {name: Source(name, Path(path)) for name, path in attached.items() if path != LEFT_OUT}
        self._left_out = [name for name in attached if name not in self.attached]
        self.listed = {
            entry.path: entry.size
            for entry in self._workspace.scan().files
            if _holds_data(root / entry.path) and not _SETTINGS.search(entry.path)
        }

    def find(self, name: str) -> Source:
        """The file with this path, file name or stem. `book.xlsx#Costs` is a sheet, and `sales.csv?all` a view."""
        viewed = re.fullmatch(r"(.+)\?(all|text)", name)
        if viewed:
            return replace(self.find(viewed[1]), view=viewed[2])
        sheet = re.fullmatch(r"(?i)(.+\.xlsx)#(.+)", name)
        if sheet:
            return replace(self.find(sheet[1]), sheet=sheet[2])
        if "://" in name:
            raise AgentError(f"{code(name)} is a URL, and only local files are read. Save it in the workspace first.")
        attached = _fitting(name, [*self.attached, *self._left_out])
        if attached and _only(name, attached) in self._left_out:
            raise no_longer_held(attached[0])
        if attached:
            return self.attached[attached[0]]
        # Data is often git-ignored, so an exact path is honoured even when the file is not listed.
        path = self._workspace.resolve(name)
        if name.lower().endswith((*SUFFIXES, ".txt")) and _is_file(path) and _holds_data(path):
            return Source(name, path)
        listed = _fitting(name, list(self.listed))
        if listed:
            return Source(_only(name, listed), self._workspace.resolve(listed[0]))
        if "*" in name:
            raise AgentError(f"{code(name)} is a pattern. Name each file, and join them with UNION ALL BY NAME.")
        known = [*self.attached, *self.listed]
        advice = "Put one in the workspace, or attach it."
        if known:
            advice = f"Use one of {some(known, limit=10)}."
        raise AgentError(f"{code(name)} is not a CSV, TSV, JSON, Parquet or xlsx file in the workspace. {advice}")

    def named_in(self, request: str) -> list[Source]:
        """The files that a request in plain words names, by file name or else by stem; otherwise the attachments."""
        known = [*self.attached, *self.listed]
        names = []
        for name in sorted({*known, *(PurePosixPath(name).name for name in known)}, key=len, reverse=True):
            if name in request:
                pattern = rf"(?<![\w./-]){re.escape(name)}(?:#(?:[^'\"`\n]+(?=['\"`])|[\w-]+))?(?!\.?\w)"
                names += re.findall(pattern, request)
                request = re.sub(pattern, " ", request)
        names += _FILE_NAME.findall(request)
        if not names and not self.attached:
            words = f"_{_identifier(request)}_"
            stems = {PurePosixPath(name).stem for name in known} - {"data", "file", "files"}
            names = sorted(stem for stem in stems if len(stem) > 2 and f"_{_identifier(stem)}_" in words)
        return list(dict.fromkeys(map(self.find, names))) or list(self.attached.values())


def save_attachments(files: Sequence[File], folder: Path) -> dict[str, str]:
    """Writes the attached data files under names of our own, and gives each one's path."""
    saved = {}
    for index, file in enumerate(files):
        suffix = PurePosixPath(file.name).suffix.lower()
        if not is_data_file(file):
            continue
        if file.name in saved:
            raise AgentError(f"Two attachments are called {code(file.name)}. Rename one of them.")
        if file.uri == LEFT_OUT:
            saved[file.name] = LEFT_OUT
            continue
        path = folder / f"attached-{index}{suffix}"
        try:
            path.write_bytes(file.read())
        except ValueError as error:
            raise AgentError(f"{code(file.name)} is a link or is damaged. Attach the file's bytes.") from error
        saved[file.name] = str(path)
    return saved


def is_data_file(file: File) -> bool:
    if file.name.lower().endswith(".txt"):
        return file.uri == LEFT_OUT or (file.base64 is not None and is_unicode_table(file.read()))
    return file.name.lower().endswith(SUFFIXES)


def _holds_data(path: Path) -> bool:
    if path.suffix.lower() == ".txt":
        with suppress(OSError), path.open("rb") as file:
            return is_unicode_table(file.read(HEADER_BYTES))
    return path.suffix.lower() in SUFFIXES


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _fitting(name: str, paths: list[str]) -> list[str]:
    if name in paths:
        return [name]
    by_ending = [path for path in paths if f"/{path}".casefold().endswith(f"/{name}".casefold())]
    return by_ending or [path for path in paths if _identifier(PurePosixPath(path).stem) == _identifier(name)]


def _only(name: str, paths: list[str]) -> str:
    if len(paths) > 1:
        raise AgentError(f"{code(name)} could be {some(paths)}. Give the whole path, in single quotes in SQL.")
    return paths[0]


def _identifier(text: str) -> str:
    return re.sub(r"\W+", "_", text.casefold())
