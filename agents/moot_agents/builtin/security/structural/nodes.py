"""What calls, functions and blocks look like in the grammars of JavaScript, TypeScript, Go and Java."""

from ast_grep_py import SgNode

CALLS = ("call_expression", "new_expression", "method_invocation", "object_creation_expression")
MEMBERS = (
    "member_expression",
    "subscript_expression",
    "selector_expression",
    "index_expression",
    "field_access",
    "array_access",
)
FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
    "method_declaration",
    "constructor_declaration",
    "func_literal",
    "lambda_expression",
)
TOPS = ("program", "source_file")
BLOCKS = (
    *TOPS,
    "statement_block",
    "block",
    "statement_list",
    "class_body",
    "interface_body",
    "constructor_body",
)


def children(node: SgNode | None) -> list[SgNode]:
    if node is None:
        return []
    return [child for child in node.named_children() if not child.kind().endswith("comment")]


def field(node: SgNode, *names: str) -> SgNode | None:
    """The first of these fields that the node has. Each grammar has its own name for the same thing."""
    return next(filter(None, map(node.field, names)), None)


def text(node: SgNode | None) -> str:
    return node.text() if node else ""


def arguments(call: SgNode) -> list[SgNode]:
    return children(call.field("arguments"))


def called_name(call: SgNode) -> str:
    """`query` in `db.query(...)`, and `Random` in `new java.util.Random()`."""
    callee = field(call, "name", "function", "constructor", "type")
    if callee is None:
        return ""
    return (field(callee, "property", "field") or callee).text().rpartition(".")[2]


def owner(node: SgNode) -> SgNode | None:
    """`db` in `db.query(...)`, `db.name` and `db[key]`."""
    return field(node.field("function") or node, "object", "operand", "array")


def base(node: SgNode) -> SgNode:
    """`a` in `a.b().c[0]`."""
    while node.kind() in CALLS + MEMBERS:
        inner = owner(node)
        if inner is None:
            break
        node = inner
    return node


def enclosing(node: SgNode, kinds: tuple[str, ...]) -> SgNode:
    """The nearest ancestor of one of these kinds, or else the whole file."""
    parent = node.parent()
    while parent is not None:
        node = parent
        if node.kind() in kinds:
            break
        parent = node.parent()
    return node


def statement(node: SgNode) -> SgNode:
    for parent in node.ancestors():
        if parent.kind() in BLOCKS:
            break
        node = parent
    return node


def start(node: SgNode) -> int:
    return node.range().start.index


def end(node: SgNode) -> int:
    return node.range().end.index


def contains(outer: SgNode, inner: SgNode) -> bool:
    return start(outer) <= start(inner) and end(inner) <= end(outer)
