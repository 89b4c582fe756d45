"""Reads a repository's instructions for an agent, such as CLAUDE.md, with the files that they import."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from moot_core import AgentError
from moot_core.decoding import NOT_TEXT, decode_text

MAX_BYTES = 1_000_000
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(\S+\.(?:md|mdc|markdown|txt|rst))\b")


def repository_folders(folder: Path) -> list[Path]:
    """From the root of its git repository down to `folder`. Outside a repository there are none."""
    downwards = [*reversed(folder.resolve().parents), folder.resolve()]
    roots = [index for index, each in enumerate(downwards) if (each / ".git").exists()]
    return downwards[roots[-1] :] if roots else []


def read_instructions(folder: Path, groups: Sequence[Sequence[str]]) -> str:
    """From the repository's root down to `folder`. In each folder, the first file of each group that exists."""
    folders = repository_folders(folder) or [folder.resolve()]
    root = folders[0]
    texts: dict[Path, str] = {}
    for each in folders:
        for group in groups:
            present = [each / name for name in group if (each / name).is_file()]
            if present:
                _collect(present[0], root, texts)
    sections = (
        f'<project_instructions file="{path.relative_to(root)}">\n{text.strip()}\n</project_instructions>'
        for path, text in texts.items()
    )
    return "\n\n".join(sections)


def _collect(path: Path, root: Path, texts: dict[Path, str]) -> None:
    from moot_agents.workspace.files import Workspace  # The coordinator imports this module, and need not load that.

    try:
        path = Workspace(root).resolve(str(path))
    except AgentError:  # A link or an import must not send the model credentials, or a file from outside.
        return
    if path in texts:
        return
    if path.stat().st_size > MAX_BYTES:
        raise AgentError(f"{path} is over {MAX_BYTES:,} bytes, which is too long for instructions. Shorten it.")
    text = decode_text(path.read_bytes())
    texts[path] = f"({path.name} {NOT_TEXT}, so it is not shown.)" if text is None else text
    for imported in _imports(texts[path], path.parent):
        _collect(imported, root, texts)


def _imports(text: str, folder: Path) -> Iterator[Path]:
    paths = (folder / name for name in _IMPORT.findall(_CODE.sub("", text)))
    return (path for path in paths if path.is_file())
