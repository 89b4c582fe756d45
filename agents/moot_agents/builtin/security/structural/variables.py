"""Finds where each variable of a file is declared, and what is written to it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ast_grep_py import SgNode

from moot_agents.builtin.security.structural import nodes
from moot_agents.builtin.security.structural.nodes import BLOCKS, FUNCTIONS, children, contains, enclosing, field

_PARAMETERS = ("formal_parameters", "parameter_list", "inferred_parameters", "arrow_function", "lambda_expression")
_DECLARATIONS = ("variable_declarator", "short_var_declaration", "var_spec", "const_spec", "resource")
_LOOPS = ("for_in_statement", "range_clause", "enhanced_for_statement")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "assignment_statement")
_APPENDS = ("append", "push", "unshift", "add", "WriteString")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_SCOPES = (*BLOCKS, *FUNCTIONS, "for_statement")
_BRANCHES = (
    *BLOCKS,
    *FUNCTIONS,
    *_LOOPS,
    *("if_statement", "for_statement", "while_statement", "switch_case", "switch_default", "switch_rule"),
    *("switch_block_statement_group", "binary_expression", "ternary_expression"),
)
KINDS = (*_PARAMETERS, *_DECLARATIONS, *_LOOPS, *_ASSIGNMENTS, *nodes.CALLS)


@dataclass(frozen=True, eq=False)
class Write:
    """A parameter, or a bare declaration, has no `value`. Only parameters and declarations have a `scope`."""

    how: Literal["parameter", "declare", "assign", "append"]
    node: SgNode
    value: SgNode | None
    scope: SgNode | None = None


class Variables:
    def __init__(self, found: list[SgNode]) -> None:
        """`found` are a file's nodes of `KINDS`, in order."""
        # Each name's declarations by their scope, and the later writes to each declaration.
        self._declared: dict[str, dict[SgNode, Write]] = defaultdict(dict)
        self._later: dict[tuple[str, Write | None], list[Write]] = defaultdict(list)
        writes = [each for node in found for each in _writes(node)]
        for name, write in writes:
            if write.scope:
                self._declared[name].setdefault(write.scope, write)
        for name, write in writes:
            declared = self._declared[name][write.scope] if write.scope else self.declaration(name, write.node)
            if write is not declared:
                self._later[name, declared].append(write)

    def declaration(self, name: str, use: SgNode) -> Write | None:
        scopes = self._declared.get(name)
        if not scopes:
            return None
        return next((scopes[scope] for scope in use.ancestors() if scope in scopes), None)

    def reaching(self, use: SgNode) -> list[Write]:
        """The writes whose value the variable may hold at `use`."""
        name = use.text()
        declared = self.declaration(name, use)
        function = enclosing(use, FUNCTIONS)
        reaching = [declared] if declared else []
        for write in self._later[name, declared]:
            is_local = contains(function, write.node)
            if is_local and nodes.end(write.node) > nodes.start(use):
                continue
            if is_local and write.how == "assign" and contains(enclosing(write.node, _BRANCHES), use):
                reaching.clear()
            reaching.append(write)
        return reaching


def _writes(node: SgNode) -> Iterator[tuple[str, Write]]:
    kind = node.kind()
    if kind in nodes.CALLS:
        if nodes.called_name(node) in _APPENDS:
            for argument in nodes.arguments(node):
                yield nodes.base(node).text(), Write("append", node, argument)
    elif kind in _PARAMETERS:
        yield from _parameters(node)
    elif kind in _ASSIGNMENTS:
        for target, value in _pairs(node):
            replaces = nodes.text(node.field("operator")) in ("", "=") and target.kind() not in nodes.MEMBERS
            for name in _names(nodes.base(target)):
                yield name, Write("assign" if replaces else "append", node, value)
    else:
        for target, value in _pairs(node):
            for name in _names(target):
                yield name, Write("declare", node, value, _scope(node))


def _parameters(node: SgNode) -> Iterator[tuple[str, Write]]:
    if node.kind() in FUNCTIONS:
        alone = field(node, "parameter", "parameters")
        if alone and alone.kind() == "identifier":
            yield alone.text(), Write("parameter", alone, None, node)
        return
    for parameter in children(node):
        for target in parameter.field_children("name") or [parameter.field("pattern") or parameter]:
            for name in _names(target):
                yield name, Write("parameter", parameter, None, node.parent())


def _scope(declaration: SgNode) -> SgNode:
    if declaration.kind() in ("for_in_statement", "enhanced_for_statement"):
        return declaration
    parent = declaration.parent()
    if parent and parent.kind() == "variable_declaration":
        return enclosing(declaration, FUNCTIONS)  # JavaScript's `var` outlives its block.
    return enclosing(declaration, _SCOPES)


def _pairs(node: SgNode) -> Iterator[tuple[SgNode, SgNode | None]]:
    """Each target with its value. In Go's `a, err := f()` both get the call."""
    targets = node.field_children("name") or _listed(node.field("left"))
    values = _listed(field(node, "value", "right"))
    for index, target in enumerate(each for each in targets if each.is_named()):
        yield target, values[min(index, len(values) - 1)] if values else None


def _listed(node: SgNode | None) -> list[SgNode]:
    if node is None or node.kind() == "expression_list":
        return children(node)
    return [node]


def _names(target: SgNode) -> list[str]:
    if target.kind() in _NAMES:
        return [target.text()]
    if target.kind() in ("assignment_pattern", "object_assignment_pattern"):
        return _names(children(target)[0])
    return [name for child in children(target) for name in _names(child)]
