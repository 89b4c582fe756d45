"""Telling one simple command from everything else that a shell would run."""

import re
import shlex

# A list of what is plain in sh, bash, zsh and fish alike. `~` and `^` are plain only inside a word, as in `HEAD~1`.
_PIECE = r"""[\w@%+=:,./-]|(?<=\w)[~^]|'[^'\\\0]*'|"[^"\\$`!\0]*\""""
_WORD = rf"(?!=)(?:{_PIECE})++"
_SIMPLE = re.compile(rf"[ \t]*+{_WORD}(?:[ \t]++{_WORD})*+[ \t]*+\n?")


def simple_words(line: str) -> list[str] | None:
    """The words that a shell would run. None if it might do more: a second command, a redirection, any expansion."""
    if not _SIMPLE.fullmatch(line):
        return None
    return shlex.split(line)
