"""Putting one more case into the text of a cases file, and changing nothing that is there."""

import io
import json
import re
from pathlib import Path
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from moot.evaluation.case_file import is_json_lines

_DOCUMENT_END = re.compile(r"(?m)^\.\.\.(?=\s|\Z)")


class _Representer(SafeRepresenter):
    """Keys keep their order, short lists stay on a line, and text of several lines reads as it is."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> ScalarNode:
        style = None if text.isprintable() else '"'
        is_paragraph = "\n" in text and text == text.strip() and text.replace("\n", "").isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if is_paragraph else style)

    def represent_items(self, items: list[Any]) -> SequenceNode:
        is_short = all(isinstance(item, str) and re.fullmatch(r"[\w ./-]{1,40}", item) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_short)


_Representer.add_representer(str, _Representer.represent_text)
_Representer.add_representer(list, _Representer.represent_items)


def with_case(content: str, path: Path, case: dict[str, Any], *, only_ascii: bool) -> str:
    """`content` is that of a valid cases file, or is empty."""
    line_end = "\r\n" if "\r\n" in content else "\n"
    if is_json_lines(path):
        return _ended(content, line_end) + json.dumps(case, ensure_ascii=only_ascii) + line_end
    listed = _list_in(content)
    if isinstance(listed, SequenceNode) and listed.flow_style and (listed.value or content.lstrip().startswith("{")):
        return _with_flow_item(content, listed, json.dumps(case))
    is_block = isinstance(listed, SequenceNode) and not listed.flow_style
    column = 2
    if listed and is_block:
        column = _dash_column(content, listed)
    elif listed:  # It is `[]`, or nothing.
        content = content[: listed.start_mark.index].rstrip(" ") + content[listed.end_mark.index :]
    added = indent(_as_yaml([case], only_ascii), " " * column)
    if listed is None:
        added = f"cases:\n{added}"
    marker = _DOCUMENT_END.search(content)
    end = marker.start() if marker else len(content)
    return _ended(content[:end], line_end) + added.replace("\n", line_end) + content[end:]


def _ended(text: str, line_end: str) -> str:
    if not text or text.endswith(("\n", "\r")):
        return text
    return text + line_end


def _list_in(content: str) -> Node | None:
    """`cases` is the file's only key."""
    root = YAML(typ="safe", pure=True).compose(content)
    if not (isinstance(root, MappingNode) and root.value):
        return None
    listed: Node = root.value[0][1]
    return listed


def _dash_column(content: str, listed: Node) -> int:
    """The list's own start may be an anchor on the line before."""
    dash = re.compile(r"(?:^|(?<=[\r\n]))( *)-\s").search(content, listed.start_mark.index - listed.start_mark.column)
    return len(dash[1]) if dash else 0


def _with_flow_item(content: str, listed: Node, item: str) -> str:
    if not listed.value:
        at = listed.start_mark.index + 1
        return content[:at] + item + content[at:]
    at = listed.value[-1].end_mark.index
    return f"{content[:at]}, {item}{content[at:]}"


def _as_yaml(value: Any, only_ascii: bool) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.default_flow_style = False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.allow_unicode = not only_ascii
    yaml.width = 2**30
    written = io.StringIO()
    yaml.dump(value, written)
    return written.getvalue()
