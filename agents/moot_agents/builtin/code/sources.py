"""Which files are source, how much each kind matters, and how one divides into definitions."""

import re
from functools import cached_property
from typing import Literal

from moot_agents.builtin import roles
from moot_agents.builtin.code.definitions import Definition, definitions
from moot_agents.builtin.code.trees import tree_definitions
from moot_agents.builtin.docs.pages import is_page
from moot_agents.builtin.search.corpus import Block, Document
from moot_agents.builtin.search.terms import Text
from moot_agents.builtin.syntax import language_of

Role = roles.Role | Literal["settings", "style"]

# Languages are too many to list, so everything is source but these: data, locks, keys, media and build products.
_NOT_SOURCE = re.compile(
    r"(?i)\.(?:csv|tsv|jsonl|ndjson|parquet|xlsx?|docx?|pptx?|pdf|db|sqlite3?|duckdb|log|lock|sum|map|pem|key|crt|der|p12"
    r"|png|jpe?g|gif|ico|webp|svg|ttf|otf|eot|woff2?|mp[34]|wav|zip|tar|t?gz|bz2|xz|whl|jar|class|py[cod]|so|dylib|dll"
    r"|exe|[oa]|wasm|bin|onnx|mo|ds_store)$|(?:^|/)(?:package-lock\.json|pnpm-lock\.yaml)$|\.(?:dist|egg)-info/"
    r"|(?:^|/)man/.*\.\d$|(?:^|/)docs?/.*\.html$"
)
_SETTINGS = frozenset({"json", "yaml", "yml", "toml", "ini", "cfg", "xml", "html", "po", "ipynb", "txt"})
_STYLES = frozenset({"css", "less", "sass", "scss", "styl"})
_ASKS_FOR: dict[Role, re.Pattern[str]] = {
    "test": re.compile(r"(?i)\b(?:test(?:s|ed|ing)?|specs|fixtures?)\b"),
    "vendored": re.compile(r"(?i)\b(?:vendor(?:ed)?|third.party|minified)\b"),
    "generated": re.compile(r"(?i)\b(?:generated (?:code|files?)|minified)\b"),
    "example": re.compile(r"(?i)\b(?:examples?|samples?|benchmarks?)\b"),
    "style": re.compile(r"(?i)\b(?:s?css|styl|colou?r|font|theme|layout|margin|padding)"),
    "settings": re.compile(r"(?i)\b(?:config|setting|dependenc|ya?ml|toml|template|workflow)"),
}
_WEIGHTS: dict[Role, float] = {
    "source": 1.0,
    "settings": 0.6,
    "style": 0.6,
    "example": 0.6,
    "test": 0.45,
    "vendored": 0.3,
    "generated": 0.3,
}
_BLOCK_LINES = 40
_COMMENT_OR_DECORATOR = ("#", "//", "/*", "*", "@", "--")
# At a definition's own depth, these carry it on: the end of its arguments, its braces, a label, the preprocessor.
_CONTINUES = re.compile(r"[)\]{}#]|end\b|where\b|\w+:$")


def is_source(path: str) -> bool:
    return not _NOT_SOURCE.search(path) and not is_page(path)


def role_weights(question: str) -> dict[Role, float]:
    """The project's own source comes first, unless the question asks for another kind of file."""
    weights = dict(_WEIGHTS)
    for role, words in _ASKS_FOR.items():
        if words.search(question):
            weights[role] = 1.0 if role in ("settings", "style") else 2.0
    return weights


class Source(Document):
    @cached_property
    def suffix(self) -> str:
        name, _, suffix = self.path.rpartition("/")[2].rpartition(".")
        if name and suffix.isalnum():
            return suffix.lower()
        return ""

    @cached_property
    def role(self) -> Role:
        role = roles.role_of(self.path, self.source)
        if role == "source" and self.suffix in _SETTINGS:
            return "settings"
        if role == "source" and self.suffix in _STYLES:
            return "style"
        return role

    @cached_property
    def language(self) -> str | None:
        """None unless its syntax tree is worth reading."""
        if self.role == "generated":
            return None
        return language_of(self.path)

    @cached_property
    def definitions(self) -> list[Definition]:
        if self.language:
            return tree_definitions(self.source, self.language, self.suffix)
        return self._apparent_definitions

    @cached_property
    def _apparent_definitions(self) -> list[Definition]:
        if self.suffix in _SETTINGS:
            return []
        return definitions(self.source, self.suffix)

    @cached_property
    def names(self) -> str:
        # Asked of every file that has a word, which is too many to parse.
        return Text("\n".join(["", *(name for _, name in self._apparent_definitions), ""])).lower

    @cached_property
    def blocks(self) -> list[Block]:
        """A definition reaches from the comments above it until its indentation ends. Long ones are cut up."""
        names = dict(self.definitions)
        blocks: list[Block] = []
        depths: list[int] = []
        trail: tuple[str, ...] = ()
        start, opens, last_code, in_string = 0, False, -1, False
        long_quote = '"""' if '"""' in self.source else "`"
        for number, line in enumerate(self.lines):
            text = line.lstrip()
            # A decorator that runs over several lines is code, or its arguments would join the definition above.
            remark = text.startswith(_COMMENT_OR_DECORATOR) and not (text[0] == "@" and text.endswith("("))
            if not text:
                last_code = number
                continue
            if remark and number not in names:
                continue
            depth = len(line) - len(text)
            # The lines of a long string may be indented anyhow.
            in_string = in_string and number not in names
            leaves = depths and depth <= depths[-1] and not in_string and not _CONTINUES.match(text)
            in_string ^= text.count(long_quote) % 2 == 1
            if number in names or leaves or number - start >= _BLOCK_LINES:
                if last_code + 1 > start:
                    blocks.append(Block(start, last_code + 1, trail, opens))
                start, opens = last_code + 1, number in names
                while (opens or leaves) and depths and depth <= depths[-1]:
                    depths.pop()
                trail = trail[: len(depths)]
                if opens:
                    depths.append(depth)
                    trail += (names[number],)
            last_code = number
        return [*blocks, Block(start, len(self.lines), trail, opens)]

    def is_remark(self, line: int) -> bool:
        return self.lines[line].lstrip().startswith(_COMMENT_OR_DECORATOR)

    def definition_line(self, block: Block) -> int:
        return next(line for line, _ in self.definitions if line >= block.start)
