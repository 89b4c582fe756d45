"""A source file's language and syntax tree."""

from ast_grep_py import SgNode, SgRoot

# By ast-grep's names for them.
_SUFFIXES = {
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp cu",
    "csharp": "cs",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    """None unless the file can be parsed."""
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower()) if dot else None


def parse(source: str, language: str) -> SgNode:
    """The tree's root. What is not valid in the language becomes nodes of the kind `ERROR`."""
    return SgRoot(source, language).root()
