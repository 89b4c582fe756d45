"""Which language a file is in, and which rules there are for it."""

from pathlib import PurePosixPath

from moot_agents.builtin.security import structural
from moot_agents.workspace.credential_files import holds_credentials

WITH_RULES = ("Python", *structural.RULES)

# Those without rules are here so that a report can name what it left unchecked.
_SUFFIXES = {
    "Python": "py pyi pyw",
    "JavaScript": "js jsx mjs cjs",
    "TypeScript": "ts tsx mts cts",
    "Go": "go",
    "Java": "java",
    "C or C++": "c h cc cpp cxx hh hpp",
    "C#": "cs",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Groovy": "groovy",
    "HTML or template": "html htm jsp ejs erb hbs pug jinja j2 tmpl gohtml twig",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "notebook": "ipynb",
    "Perl": "pl pm",
    "PHP": "php",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "shell": "sh bash zsh fish ps1 bat",
    "SQL": "sql",
    "Swift": "swift",
    "Vue, Svelte or Astro": "vue svelte astro",
}
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_name(path: str) -> str | None:
    """None for what is not known to be code. A credential file counts as none, so no line of it is ever quoted."""
    language = _LANGUAGES.get(PurePosixPath(path).suffix.lower())
    return None if language is None or holds_credentials(path) else language
