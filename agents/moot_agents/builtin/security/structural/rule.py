"""A structural rule, and the pieces from which every language's rules are built."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ast_grep_py import SgNode

from moot_agents.builtin.security.findings import Severity
from moot_agents.builtin.security.structural import nodes
from moot_agents.builtin.security.structural.source import Source, Value

Flaw = Literal["sql", "command", "html", "eval", "hash", "random", "tls", "jwt", "deserialise"]
Judge = Callable[[SgNode, Source], Severity | None]
# A rule object, in ast-grep's own terms.
Shape = dict[str, Any]

_SQL = re.compile(
    r"(?is)^\W*(?:select\b.*\bfrom|insert\s+(?:or \w+ )?into|update\b.*\bset|delete\s+from|(?:replace|merge) into"
    r"|(?:drop|create|alter|truncate)\s+(?:table|database|schema|user|index)|with\b.*\bselect|from\b.*\bwhere)\b"
)
_DATABASE = re.compile(r"(?i)(?:\b(?:db|tx|pool|knex|prisma|sequelize)|conn(?:ection)?|statement|stmt|jdbc\w*)$")
_SHELL = re.compile(r"(?i)(?:\S*/)?(?:(?:ba|z|da)?sh|cmd|powershell|pwsh)(?:\.exe)? +(?:-l?c|/c|-command)\b")
_CHECKSUM = re.compile(r"(?i)\b(?:checksum|content.?(?:md5|hash))")
_NO_SECURITY = re.compile(r"(?i)etag|checksum|cache|gravatar|content.?(?:md5|hash)|transfer.?validation|websocket")
_ESCAPES: dict[Flaw, str] = {
    "sql": r"(?i)^(?!.*(?:html|unescape)).*(?:escape|quote|placeholder)",
    "command": r"(?i)quote|shell.?escape|escape.?(?:shell|arg)",
    "html": r"(?i)(?<!un)escape|saniti[sz]e|purify|encode|forHtml|^(?:esc|xss)$",
    "eval": r"^stringify$",
}


@dataclass(frozen=True)
class Rule:
    """`shape` finds the candidates, and `judge` rates each or lets it pass. Only a file that has `hint` is searched."""

    name: str
    flaw: Flaw
    hint: str
    shape: Shape
    judge: Judge
    advice: str
    # In place of the usual words for its flaw.
    problem: str = ""


def having(kind: str, **fields: str) -> Shape:
    """A node of this kind, each of whose named fields matches a regular expression from end to end."""
    return {"kind": kind, "all": [{"has": {"field": name, "regex": f"^(?s:{it})$"}} for name, it in fields.items()]}


def either(*shapes: Shape) -> Shape:
    return {"any": list(shapes)}


def call(function: str) -> Shape:
    """A call in JavaScript or Go."""
    return having("call_expression", function=function)


def method(names: str) -> Shape:
    """A method call in JavaScript or Go."""
    return call(rf".*\.\s*(?:{names})")


def always(severity: Severity) -> Judge:
    return lambda node, source: severity


def unescaped(value: Value, flaw: Flaw) -> list[SgNode]:
    escapes = _ESCAPES.get(flaw, "(?!)")
    calls = [part for part in value.unknown if part.kind() in nodes.CALLS]
    escaped = [part for part in calls if re.search(escapes, nodes.called_name(part))]
    return [part for part in value.unknown if part not in escaped]


def rate(value: Value, source: Source, flaw: Flaw) -> Severity | None:
    """High if a request's text gets in, medium if other text may, and nothing if all is fixed or escaped."""
    parts = unescaped(value, flaw)
    if not parts:
        return None
    return "high" if any(map(source.is_from_request, parts)) else "medium"


def if_from_request(value: Value, source: Source, flaw: Flaw) -> Severity | None:
    return "high" if rate(value, source, flaw) == "high" else None


def argument(flaw: Flaw, index: int = 0) -> Judge:
    """Rates one argument of a call."""
    return lambda node, source: rate(source.value(*nodes.arguments(node)[index:][:1]), source, flaw)


def sql_statement(node: SgNode, source: Source) -> Severity | None:
    """The statement is the first argument that reads as SQL. Those after it are bound, and so are safe."""
    arguments = [_statement_in(each) for each in nodes.arguments(node)[:3]]
    for each in arguments:
        value = source.value(each)
        if any(_SQL.search(" ".join(value.fixed[at : at + 50])) for at in range(min(3, len(value.fixed)))):
            return rate(value, source, "sql")
    takes_text = re.search(r"(?i)query|exec|prepare|raw", nodes.called_name(node))
    if takes_text and _DATABASE.search(nodes.text(nodes.owner(node))):
        texts = [each for each in arguments if not re.search(r"(?i)ctx|context", each.text())]
        return if_from_request(source.value(*texts[:1]), source, "sql")
    return None


def _statement_in(argument: SgNode) -> SgNode:
    if argument.kind() != "object":
        return argument
    for entry in nodes.children(argument):
        if (entry.field("key") or entry).text() in ("text", "sql", "query"):
            return entry
    return argument


def sql_fragment(node: SgNode, source: Source) -> Severity | None:
    """A clause given to a query builder, such as `where("name = '" + name + "'")`."""
    first = nodes.arguments(node)[:1]
    if not first or first[0].kind() in ("object", "array", "composite_literal", "unary_expression"):
        return None
    value = source.value(*first)
    if re.search(r"(?i)[=<>]|\b(?:like|in|asc|desc)\b", value.text):
        return rate(value, source, "sql")
    if re.search(r"Raw$|^Order$", nodes.called_name(node)):
        return if_from_request(value, source, "sql")
    return None


def program(arguments: list[SgNode], source: Source) -> Severity | None:
    """A list of arguments is safe, unless it starts a shell or a visitor chooses the program."""
    whole = source.value(*arguments)
    if _SHELL.match(whole.text):
        flat = [part for each in arguments for part in _elements(each)]
        # What follows the script are its parameters, which the shell does not read as commands.
        return rate(source.value(*flat[:3]), source, "command")
    first = source.value(*arguments[:1])
    return None if first.fixed else if_from_request(first, source, "command")


def _elements(node: SgNode) -> list[SgNode]:
    listed = node.field("value") or node
    return nodes.children(listed) if listed.kind() in ("array", "array_initializer") else [node]


def page(arguments: list[SgNode], source: Source) -> Severity | None:
    """Markup that is written to a response with a request's text in it."""
    value = source.value(*arguments)
    return if_from_request(value, source, "html") if re.search(r"</?[a-zA-Z]", value.text) else None


def weak_hash(node: SgNode, source: Source) -> Severity | None:
    if source.is_for_a_secret(node):
        return "high"
    above = nodes.enclosing(node, nodes.FUNCTIONS).prev()
    comment = above.text() if above and "comment" in above.kind() else ""
    is_harmless = _NO_SECURITY.search(source.purpose(node)) or _CHECKSUM.search(comment)
    return None if is_harmless else "low"


def named_hash(node: SgNode, source: Source) -> Severity | None:
    """A call whose first argument names the algorithm."""
    algorithm = source.value(*nodes.arguments(node)[:1])
    is_weak = any(re.fullmatch(r"(?i)md[245]|sha-?1?", name) for name in algorithm.fixed)
    return weak_hash(node, source) if is_weak else None


def weak_random(node: SgNode, source: Source) -> Severity | None:
    return "high" if source.is_for_a_secret(node) else None


def switched_off(node: SgNode, source: Source) -> Severity | None:
    """A check that is off only under an option such as `--insecure` is the user's choice."""
    condition = nodes.text(nodes.enclosing(node, ("if_statement", *nodes.FUNCTIONS)).field("condition"))
    return "low" if re.search(r"(?i)insecure|skip|no_?verify|self.?signed", condition) else "high"
