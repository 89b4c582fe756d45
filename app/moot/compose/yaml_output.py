"""A compose document as YAML that a person can read."""

from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.mergevalue import MergeValue
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

_HEADER = (
    "# Written by `moot compose`. Put your own changes in compose.override.yaml, so that it can be written again.\n"
)
_ONE_ENTRY_A_LINE = ("volumes", "depends_on", "configs")


def as_yaml(document: dict[str, Any], common: dict[str, Any]) -> str:
    """The services that hold all of `common` share it through an anchor."""
    anchored = _styled(common)
    anchored.yaml_set_anchor("moot")
    services = CommentedMap()
    for name, service in document["services"].items():
        shares = all(service.get(key) == value for key, value in common.items())
        services[name] = _styled({key: value for key, value in service.items() if not (shares and key in common)})
        if shares:
            merge = MergeValue()
            merge.append(anchored)
            merge.merge_pos = 0
            services[name].add_yaml_merge(merge)
        if len(services) > 1:
            services.yaml_set_comment_before_after_key(name, before="\n")
    whole = CommentedMap({"name": document["name"], "x-moot": anchored, "services": services})
    whole["volumes"] = document["volumes"]
    if "configs" in document:
        whole["configs"] = {name: _styled(config) for name, config in document["configs"].items()}
    for key in list(whole)[1:]:
        whole.yaml_set_comment_before_after_key(key, before="\n")
    yaml, text = YAML(), StringIO()
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(whole, text)
    return _HEADER + text.getvalue()


def _styled(value: Any, key: str = "", *, inline: bool = False) -> Any:
    if isinstance(value, str) and "\n" in value:
        return LiteralScalarString(value)
    if isinstance(value, str) and ":" in value and (inline or not key):  # Parsers differ on a colon between brackets.
        return DoubleQuotedScalarString(value)
    if not isinstance(value, dict | list):
        return value
    below = key in _ONE_ENTRY_A_LINE
    node: Any
    if isinstance(value, dict):
        node = CommentedMap({name: _styled(item, name, inline=below) for name, item in value.items()})
    else:
        node = CommentedSeq(_styled(item, inline=below) for item in value)
    has_lines = any(isinstance(item, LiteralScalarString) for item in node)
    if inline or (isinstance(value, list) and not below and not has_lines):
        node.fa.set_flow_style()
    return node
