"""Answers "who calls X?" with every line that names X, rather than the few best."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from moot_agents.builtin.code.sources import Source
from moot_agents.builtin.code.trees import tree_uses
from moot_agents.builtin.search.ranking import matching_lines
from moot_agents.builtin.search.terms import Term

_SUBJECT = r"(?:the )?(?:function |method |class )?`?(?:\w+(?:\.|::))*(\w+)(?:\(\))?`?(?: function| method| class)?"
_QUESTIONS = [
    re.compile(rf"(?i)\b{form}(?: from| anywhere| in (?:the|this|our) \w+)?[\s?.!]*$")
    for form in (
        rf"(?:who|what|which \w+) (?:calls?|uses?|invokes?|references?|imports?|raises?|throws?) {_SUBJECT}",
        rf"(?:callers|call sites|uses|usages?|references|calls) (?:of|to) {_SUBJECT}",
        rf"where do (?:we|i|you) (?:call|use|invoke|raise|throw) {_SUBJECT}",
        rf"(?<!how )(?:is|are) {_SUBJECT} (?:being |ever |still )?(?:called|used|invoked|referenced|raised|thrown)",
    )
]
_MENTION = re.compile(r"""\s*(?:#|//|/\*|\*\s|import\b|from \S+ import|use |using |["']?\w+["']?,?$|.*\brequire\()""")


UseKind = Literal["definition", "call", "use", "mention"]


@dataclass(frozen=True)
class Use:
    """A `mention` is an import, export, comment or string."""

    source: Source
    line: int
    kind: UseKind

    @property
    def trail(self) -> tuple[str, ...]:
        blocks = self.source.blocks
        return blocks[bisect_right(blocks, self.line, key=lambda block: block.start) - 1].trail


def subject(question: str) -> str | None:
    """The name whose uses the question asks for, if it is that kind of question."""
    for form in _QUESTIONS:
        match = form.search(question)
        if match:
            return match[1]
    return None


def uses(name: Term, source: Source) -> list[Use]:
    lines = [line for line, strength in matching_lines(name, source).items() if strength == 1]
    if not lines:
        return []
    in_code = _uses_in_code(name.label, source, lines)
    defined = set(source.definitions)
    found = []
    for line in lines:
        kind = in_code.get(line, "mention")
        if (line, name.label) in defined:
            kind = "definition"
        found.append(Use(source, line, kind))
    return found


def _uses_in_code(name: str, source: Source, lines: list[int]) -> Mapping[int, UseKind]:
    if source.language:
        return tree_uses(source.source, source.language, name)
    call = re.compile(rf"\b{re.escape(name)}!? ?\(")
    code = [line for line in lines if not _MENTION.match(source.lines[line])]
    return {line: "call" if call.search(source.lines[line]) else "use" for line in code}
