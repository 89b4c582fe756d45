"""Reads definitions and uses from a file's syntax tree. Lines count from 0."""

import re
from functools import cache
from typing import Literal

from ast_grep_py import Rule, SgNode

from moot_agents.builtin.code.definitions import Definition, definitions
from moot_agents.builtin.syntax import parse

_SCRIPT = (
    "function_declaration generator_function_declaration class_declaration method_definition variable_declarator"
    " pair assignment_expression"
)
_TYPESCRIPT = (
    f"{_SCRIPT} abstract_class_declaration interface_declaration type_alias_declaration enum_declaration"
    " public_field_definition function_signature"
)
_DEFINING = {
    "python": "function_definition class_definition assignment",
    "javascript": f"{_SCRIPT} field_definition",
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "go": "function_declaration method_declaration type_spec type_alias const_spec var_spec",
    "rust": "function_item function_signature_item struct_item enum_item union_item trait_item type_item const_item"
    " static_item macro_definition impl_item",
    "java": "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
    " method_declaration constructor_declaration variable_declarator",
    "csharp": "class_declaration interface_declaration struct_declaration enum_declaration record_declaration"
    " method_declaration constructor_declaration property_declaration local_function_statement",
    "ruby": "class module method singleton_method",
    "php": "class_declaration interface_declaration trait_declaration enum_declaration function_definition"
    " method_declaration",
}
# These define something worth finding only if the value is a function, or they are outside any function.
_VARIABLES = frozenset({"variable_declarator", "assignment", "const_spec", "var_spec"})
# These do only if the value is a function.
_MEMBERS = frozenset({"pair", "assignment_expression", "public_field_definition", "field_definition"})
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function", "lambda"})
_LOCAL_SCOPE = re.compile(r"function|method|lambda|func_literal|constructor|^for_")
_IMPORT = re.compile(r"import|export_(?:clause|specifier)|use_declaration|using_directive")
_CALL = re.compile(r"call|invocation|new_expression|object_creation")
_NAME = re.compile(r"[^\W\d][\w$]*|\$[\w$]*")


def tree_definitions(source: str, language: str, suffix: str) -> list[Definition]:
    """In order."""
    if language not in _DEFINING:
        return definitions(source, suffix)
    root = parse(source, language)
    found = set()
    for node in root.find_all(any=_kinds(language)):
        name = _name_of(node)
        if name and _is_definition(node):
            found.add(Definition(name.range().start.line, name.text().lstrip("#")))
    # Code that is half written, or newer than the grammar, still has its definitions' first lines.
    if root.find(kind="ERROR"):
        found.update(definitions(source, suffix))
    return sorted(found)


def tree_uses(source: str, language: str, name: str) -> dict[int, Literal["call", "use"]]:
    """The lines on which code names `name`. Comments, strings and imports do not count."""
    found: dict[int, Literal["call", "use"]] = {}
    for node in parse(source, language).find_all(regex=f"^{re.escape(name)}$"):
        is_name = node.kind().endswith("identifier") or node.kind() in ("name", "constant")
        if not is_name or any(_IMPORT.search(outer.kind()) for outer in node.ancestors()):
            continue
        line = node.range().start.line
        if _is_called(node):
            found[line] = "call"
        found.setdefault(line, "use")
    return found


@cache
def _kinds(language: str) -> list[Rule]:
    return [Rule(kind=kind) for kind in _DEFINING[language].split()]


def _name_of(node: SgNode) -> SgNode | None:
    name = next(filter(None, map(node.field, ("name", "left", "key", "property", "type"))), None)
    if name and name.kind() in ("member_expression", "generic_type"):
        name = name.field("property") or name.field("type")
    if name and _NAME.fullmatch(name.text().lstrip("#")):
        return name
    return None


def _is_definition(node: SgNode) -> bool:
    kind = node.kind()
    if kind not in _VARIABLES and kind not in _MEMBERS:
        return True
    value = node.field("value") or node.field("right")
    if value and value.kind() in _FUNCTION_VALUES:
        return True
    if kind in _MEMBERS or (value and value.text().startswith("require(")):
        return False
    scopes = [outer.kind() for outer in node.ancestors()]
    return "class_definition" not in scopes and not any(map(_LOCAL_SCOPE.search, scopes))


def _is_called(name: SgNode) -> bool:
    """True of `f` in `f(x)` and `a.f(x)`, but not of `a` or `x`."""
    for outer in name.ancestors()[:2]:
        if _CALL.search(outer.kind()):
            callee = next(filter(None, map(outer.field, ("function", "name", "method", "constructor", "macro"))), None)
            return callee is not None and callee.range().end.index == name.range().end.index
    return False
