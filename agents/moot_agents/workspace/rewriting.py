"""Saves new text as the old file was saved: in its encoding, with its byte-order mark and line ends."""

import re
from collections import Counter, defaultdict, deque

from moot_core import AgentError
from moot_core.decoding import Decoded


def saved_like(old: Decoded, text: str, path: str) -> bytes:
    """Raises AgentError if the old file's encoding cannot hold the text."""
    try:
        return old.encode(_with_line_ends_of(old.text, text))
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        line = error.object.count("\n", 0, error.start) + 1
        raise AgentError(
            f"Nothing was saved: {path} is in {old.encoding}, which has no {character!r} (line {line}). "
            "Write the text without it, or ask the user to convert the file to UTF-8."
        ) from error


def _with_line_ends_of(old: str, text: str) -> str:
    """In a file with both kinds, a line that is kept keeps its own end. A new line gets the commoner one."""
    if "\r\n" not in old:
        return text
    old_ends = re.findall(r"\r?\n", old)
    usual = Counter(old_ends).most_common(1)[0][0]
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(re.split(r"\r?\n", old), old_ends, strict=False):
        ends[line].append(end)
    *lines, last = text.split("\n")
    ended = [line + ends[line].popleft() if ends[line] else line.removesuffix("\r") + usual for line in lines]
    return "".join(ended) + last
