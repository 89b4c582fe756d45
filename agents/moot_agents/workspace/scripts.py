"""Follows a team's scripts to the other files that they would run, as the files are at the time of a write."""

import ast
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from moot_core.decoding import decode_text

# In place of a script's name: its folder is on the import path of an agent's own process. Libraries there try
# optional imports by many names, so no name is safe.
ANY_MODULE = "*.py"

_MODULE_SUFFIXES = (".py", ".pyc", ".pyw", ".so", ".pyd")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".mk", ".py")
_MENTION = re.compile(rf"[\w./-]+(?:{'|'.join(map(re.escape, _SCRIPT_SUFFIXES))})\b|(?<![\w.])\.\.?/[\w./-]+")
_BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json")
_IMPLIED = ("", ".js", ".ts", "/index.js", "/__main__.py")
_LONGEST_SCRIPT = 1_000_000


def folded(path: Path) -> Path:
    """The same for every name of a file: through links, and on a disk that ignores case."""
    return Path(unicodedata.normalize("NFC", os.path.realpath(path)).casefold())


class Scripts:
    """`sources` are the scripts and modules that were followed. Some may not exist."""

    def __init__(self, workspace: Path, runnable: Sequence[Path]) -> None:
        self._workspace = workspace
        self._files: set[Path] = set()
        self.sources: set[Path] = set()
        # For each folder that Python imports from, the top-level names that it is asked for.
        self._imports: dict[Path, set[str]] = {}
        for path in runnable:
            self._add_script(workspace / path)

    def why_run(self, target: Path) -> str | None:
        file = folded(target)
        if file in self._files:
            return "the team file is that file, or names it, or runs a script that does"
        if any(_is_imported(file, folder, names) for folder, names in self._imports.items()):
            return "the team's Python would import it"
        return None

    def _add_script(self, script: Path) -> None:
        if folded(script) in self._files:
            return
        self._files |= {folded(Path(f"{script}{ending}")) for ending in _IMPLIED}
        text = _read(script)
        first_line = text.partition("\n")[0]
        if script.suffix == ".py" or re.match("#!.*python", first_line):
            self.sources.add(script)
            for folder in {script.parent, Path(os.path.realpath(script)).parent}:
                for name in (script.stem, *_imports_in(text)):
                    self._add_import(folder, name)
        elif first_line.startswith("#!") or script.suffix in _SCRIPT_SUFFIXES or script.name in _BUILD_FILES:
            self.sources.add(script)
            for mention in _MENTION.findall(text):
                self._add_script(script.parent / mention.lstrip("/"))
                self._add_script(self._workspace / mention)

    def _add_import(self, folder: Path, name: str) -> None:
        names = self._imports.setdefault(folder, set())
        if name in names:
            return
        names.add(name)
        if name == Path(ANY_MODULE).stem:
            return
        with suppress(OSError):
            for module in (folder / f"{name}.py", *(folder / name).rglob("*.py")):
                self._files.add(folded(module))
                self.sources.add(module)
                for imported in _imports_in(_read(module)):
                    self._add_import(folder, imported)


def _is_imported(file: Path, folder: Path, names: set[str]) -> bool:
    if not file.is_relative_to(folded(folder)) or file == folded(folder):
        return False
    top, *below = file.relative_to(folded(folder)).parts
    if top.endswith((".dist-info", ".egg-info")):  # Its entry points are loaded as plug-ins.
        return True
    if file.suffix not in _MODULE_SUFFIXES:
        return False
    name = top.partition(".")[0]
    if name == "__pycache__" or name in {each.casefold() for each in names}:
        return True
    # A folder with no `__init__` gives way to an installed package.
    if below and not (len(below) == 1 and below[0].startswith("__init__.")):
        return _is_installed(name, folder) and os.path.lexists(folder / top / "__init__.py")
    return Path(ANY_MODULE).stem in names or _is_installed(name, folder)


def _is_installed(name: str, folder: Path) -> bool:
    if name in {each.casefold() for each in sys.stdlib_module_names}:
        return True
    elsewhere = [entry for entry in sys.path if entry and folded(Path(entry)) != folded(folder)]
    return any(PathFinder.find_spec(each, elsewhere) for each in (name, name.upper(), name.title()))


def _imports_in(source: str) -> Iterator[str]:
    """Top-level names. A relative import stays inside a package, all of which counts."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(names=aliases):
                    yield from (alias.name.partition(".")[0] for alias in aliases)
                case ast.ImportFrom(module=str(module), level=0):
                    yield module.partition(".")[0]
                case ast.Call(func=function, args=[ast.Constant(value=str(module)), *_]):
                    top = module.partition(".")[0]
                    if ast.unparse(function).endswith(("import_module", "__import__")) and top.isidentifier():
                        yield top


def _read(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LONGEST_SCRIPT:
            content = path.read_bytes()
            # A shell runs a script that is not all text, too.
            return decode_text(content) or content.decode("utf-8-sig", errors="replace")
    return ""
