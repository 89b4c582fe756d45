"""Spots definitions by how their first line looks, which is quick, and serves languages that have no grammar."""

import re
from functools import cache
from typing import NamedTuple

_NAME = r"(?P<name>[^\W\d][\w$]*+|\$[\w$]*+)"
_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|static|abstract|final|sealed"
    r'|open|override|async|unsafe|extern(?: "C")?|inline|suspend|data|partial|local|readonly|const(?= fn| enum)) +)*+'
)
_KEYWORD = (
    rf"{_MODIFIERS}(?:def(?:p|module|macro)?|class|func(?: \([^)\n]*\))?|function\*?|fn|fun|sub|proc|interface|trait"
    r"|enum(?: class)?|struct|union|record|object|protocol|module|type|macro_rules!|message|service"
    r"|impl(?:<[^\n{]{0,80}?>)?(?: [\w:<>', ]{1,80} for)?)"
    # What follows the name tells a definition from `struct stat info;`, and from a sentence in a comment.
    rf" +(?:\w+[.:])*{_NAME}(?= *(?:[(<{{:=\[?!]|$|(?:extends|implements|struct|interface|func|do|where)\b))"
)
_VARIABLE = rf"{_MODIFIERS}(?:const|let|var|val|static) +(?:mut )?{_NAME}(?= *[:=])"
_CONSTANT = rf"{_MODIFIERS}(?:[\w<>\[\]]+ ){{0,2}}(?P<name>[A-Z][A-Z\d_]{{2,}}+)(?= *(?::[^=\n]{{1,60}})?=[^=])"
_NOT_STATEMENT = r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|return|throw|new|await|yield|using|try)\b)"
_ARGUMENTS = r"\((?:[^;(){}]|\([^;(){}]{0,200}+\)){0,600}+\)"
_TYPED_FUNCTION = (
    rf"{_NOT_STATEMENT}(?:\w[\w:<>,.?\[\]]*+[ *&]++|<[\w, ?]+> ){{0,8}}(?:\w+::)*~?{_NOT_STATEMENT}{_NAME} ?"
    rf"(?={_ARGUMENTS}[\w\s,.]{{0,120}}+(?:\{{|: \w+\())"
)
_METHOD = (
    rf"{_MODIFIERS}(?:[gs]et |\* ?|#)?{_NOT_STATEMENT}(?!function\b){_NAME}(?:<[^\n(]{{1,60}}>)? ?"
    r"(?=\((?:= ['\"][\w ./-]{0,60}+['\"]|[^;()'\"`]|\([^;()]{0,200}+\)){0,400}+\)(?::[^\n;{]{1,120})? *\{)"
)
_FUNCTION_VALUE = (
    rf"{_MODIFIERS}(?:(?:const|let|var) +)?(?:[\w$]+\.)*{_NAME} *[:=] *(?:async *)?"
    r"(?=function\b|(?:\([^()\n]{0,200}\)(?::[^=\n]{1,80})?|\w+) *=>)"
)

# For each family of languages: what defines a name at any depth, and what does only at the margin.
_FAMILIES = {
    "python": ([rf"(?:def|class|async def) +{_NAME}(?= *[(:\[])"], [rf"{_NAME}(?= *(?::[^=\n]{{1,80}})?=[^=])"]),
    "script": ([_KEYWORD, _FUNCTION_VALUE, _METHOD], [_VARIABLE + r"(?! = require\()"]),
    "typed": (
        [_KEYWORD, _TYPED_FUNCTION, _CONSTANT],
        [rf"# *define +{_NAME}", rf"(?:typedef [^;(\n]*[ *]|\}} ){_NAME};"],
    ),
    "other": (
        [
            _KEYWORD,
            _CONSTANT,
            rf"(?i:create (?:or replace )?(?:table|view|function) (?:if not exists )?)(?:\w+\.)?{_NAME}",
        ],
        [_VARIABLE, rf"{_NAME} ?\(\) *\{{"],
    ),
}
_SUFFIXES = {
    "python": "py pyi pyx",
    "script": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "typed": "c h cc cpp cxx hh hpp cu m mm java cs dart groovy",
}
_FAMILY = {suffix: family for family, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


class Definition(NamedTuple):
    line: int
    name: str


def definitions(source: str, suffix: str) -> list[Definition]:
    """In order, with lines counted from 0."""
    family = _FAMILY.get(suffix, "other")
    source = "\n" + source
    found = []
    line = previous = quotes = 0
    for match in _pattern(family).finditer(source):
        line += source.count("\n", previous, match.start())
        quotes += source.count('"""', previous, match.start())
        previous = match.start()
        name = match[match.lastindex or 0]
        # An assignment in a docstring's example defines nothing.
        if not (quotes % 2 and family == "python" and match[0] == "\n" + name):
            found.append(Definition(line, name))
    return found


@cache
def _pattern(family: str) -> re.Pattern[str]:
    nested, marginal = _FAMILIES[family]
    either = "|".join([rf"[ \t]*+(?:{'|'.join(nested)})", *marginal]).replace("?P<name>", "")
    # A literal first character lets the engine skip from line to line, which `^` does not.
    return re.compile(rf"\n(?:{either})", re.MULTILINE)
