"""Rules over syntax trees, for JavaScript, TypeScript, Go and Java."""

import re

from ast_grep_py import SgNode

from moot_agents.builtin.security.findings import Finding, Scanned, snippet
from moot_agents.builtin.security.structural import go, java, javascript, nodes
from moot_agents.builtin.security.structural.rule import Flaw, Rule
from moot_agents.builtin.security.structural.source import Source
from moot_agents.builtin.syntax import language_of, parse

RULES = {"JavaScript": javascript.RULES, "TypeScript": javascript.RULES, "Go": go.RULES, "Java": java.RULES}

_PROBLEMS: dict[Flaw, str] = {
    "sql": "SQL is built from strings",
    "command": "A command is built from strings",
    "html": "Text goes into HTML unescaped",
    "eval": "Text is run as code",
    "hash": "Weak hash, such as MD5 or SHA-1",
    "random": "A secret is made from predictable random numbers",
    "tls": "TLS certificates are not checked",
    "jwt": "A token's signature or expiry is not checked",
    "deserialise": "Unsafe deserialising",
}
# Where the parser finds a bracket missing, it puts in a node with no text.
_BROKEN = {"any": [{"kind": "ERROR"}, {"regex": "^$", "inside": {"regex": "."}}]}


def check(path: str, text: str, language: str) -> Scanned:
    """`language` is a key of `RULES`. In a file that parses only in part, that part is still checked."""
    source = Source(parse(text, language_of(path) or ""), text)
    lower = text.lower()
    findings: list[Finding] = []
    for rule in RULES[language]:
        if re.search(rule.hint, lower):
            candidates = source.root.find_all(**rule.shape)
            findings += filter(None, (_finding(path, rule, node, source) for node in candidates))
    return Scanned(findings, "syntax" if source.root.find(**_BROKEN) else None)  # type: ignore[call-overload]


def _finding(path: str, rule: Rule, node: SgNode, source: Source) -> Finding | None:
    severity = rule.judge(node, source)
    if severity is None:
        return None
    # In a chain of calls over several lines, the place is that of the last.
    callee = node.field("function") or node
    row = (nodes.field(callee, "property", "field", "name") or node).range().start.line
    line = source.lines[row]
    waived = bool(re.search(r"(?://|/\*) *#?nosec\b", line))
    problem = rule.problem or _PROBLEMS[rule.flaw]
    return Finding(path, row + 1, severity, rule.name, problem, rule.advice, snippet(line, path), waived)
