"""Which files are documents, and how one divides into headed passages."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from moot_agents.builtin.search.corpus import Block, Document
from moot_agents.builtin.search.terms import Text

_PAGE = re.compile(
    r"(?i)\.(?:md|mdx|markdown|rst|rest|txt|text|adoc)$"
    r"|(?:^|/)(?-i:README|CHANGELOG|CHANGES|CONTRIBUTING|COPYING|FAQ|HISTORY|INSTALL|LICEN[CS]E|NEWS|NOTICE|TODO)$"
    r"|^change(?:log|s)/(?:.*/)?[^./]+$"
)
_NOT_PROSE = re.compile(r"(?i)(?:^|/)(?:cmakelists|robots|(?:\w+[-_])?(?:requirements|constraints)[\w.-]*)\.txt$")
_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_RULE = re.compile(r"""([=\-~^"'`#*+_:.])\1+\s*$""")
_PASSAGE_CHARACTERS = 700


def is_page(path: str) -> bool:
    return bool(_PAGE.search(path)) and not _NOT_PROSE.search(path)


class Page(Document):
    @cached_property
    def names(self) -> str:
        return Text("\n".join(["", *(title for _, title in self._headings.values()), ""])).lower

    @cached_property
    def blocks(self) -> list[Block]:
        """A passage ends at a heading or, once long enough, at a paragraph's end outside a code fence."""
        blocks: list[Block] = []
        trail: dict[int, str] = {}
        start = size = 0
        for number, line in enumerate(self.lines):
            heading = self._headings.get(number)
            at_break = number not in self.fenced and line.strip() and not self.lines[number - 1].strip()
            full = size > 3 * _PASSAGE_CHARACTERS or (size > _PASSAGE_CHARACTERS and at_break)
            if number and (heading or full):
                blocks.append(Block(start, number, tuple(trail.values()), start in self._headings))
                start, size = number, 0
            if heading:
                level, title = heading
                trail = {outer: name for outer, name in trail.items() if outer < level} | {level: title}
            size += len(unicodedata.normalize("NFC", line).rstrip())
        return [*blocks, Block(start, len(self.lines), tuple(trail.values()), start in self._headings)]

    def body(self, block: Block) -> range:
        """The block's lines without its heading, or the blank lines and rules at its ends."""
        filled = [
            number
            for number in range(block.start + block.opens, block.end)
            if self.lines[number].strip()
            and number not in self.front_matter
            and (number in self.fenced or not _RULE.match(self.lines[number]))
        ]
        if not filled:
            return range(0)
        return range(filled[0], filled[-1] + 1)

    @cached_property
    def _is_rst(self) -> bool:
        return self.path.lower().endswith((".rst", ".rest"))

    @cached_property
    def _is_markdown(self) -> bool:
        return self.path.lower().endswith((".md", ".mdx", ".markdown"))

    @cached_property
    def front_matter(self) -> range:
        if not (self._is_markdown and self.lines[0].rstrip() == "---"):
            return range(0)
        closing = (number for number, line in enumerate(self.lines) if number and line.rstrip() == "---")
        return range(next(closing, -1) + 1)

    @cached_property
    def fenced(self) -> set[int]:
        """The lines of code fences and front matter, where `#` starts a comment."""
        fenced = set(self.front_matter)
        if self._is_rst or ("```" not in self.source and "~~~" not in self.source):
            return fenced
        fence = ""
        for number, line in enumerate(self.lines):
            if fence:
                fenced.add(number)
                if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                    fence = ""
                continue
            opening = _FENCE.match(line)
            # Outside Markdown, tildes underline a title.
            if opening and (self._is_markdown or "`" in opening[1]):
                fenced.add(number)
                fence = opening[1]
        return fenced

    @cached_property
    def _headings(self) -> dict[int, tuple[int, str]]:
        return {number: (level, unicodedata.normalize("NFC", title)) for number, level, title in self._find_headings()}

    def _find_headings(self) -> Iterator[tuple[int, int, str]]:
        # reStructuredText has no fixed levels: styles rank in the order in which they first appear.
        styles: dict[tuple[str, bool], int] = {("=", False): 1, ("-", False): 2} if self._is_markdown else {}
        lines = [*self.lines, ""]
        # A site generator shows this as the page's top heading, above sections as bare as "Description".
        for number in self.front_matter:
            if lines[number].startswith("title: "):
                yield 0, 1, lines[number].removeprefix("title: ").strip(" '\"")
        for number, line in enumerate(self.lines):
            if not line or number in self.fenced:
                continue
            hashes = None if self._is_rst else _HASHES.match(line)
            if hashes:
                yield number, len(hashes[1]), _without_closing_hashes(hashes[2].rstrip())
                continue
            rule = _RULE.match(lines[number + 1])
            if not rule or not line.strip() or _RULE.match(line):
                continue
            above = lines[number - 1].strip()
            underline = rule[0].strip()
            style = (rule[1], not self._is_markdown and above == underline)
            if self._is_markdown:
                is_title = style in styles and not line.startswith(("- ", "* ", ">", "|", "    "))
            else:
                is_title = _is_rst_title(above, line, underline)
            if is_title:
                yield number, styles.setdefault(style, len(styles) + 1), line.strip()


def _without_closing_hashes(title: str) -> str:
    bare = title.rstrip("#")
    if bare.endswith(" "):
        return bare.rstrip()
    return title


def _is_rst_title(above: str, line: str, underline: str) -> bool:
    if len(underline) < min(4, len(line.strip())):
        return False
    if above == underline:
        return True
    if line[0].isspace():
        return False
    return not above or _RULE.match(above) is not None
