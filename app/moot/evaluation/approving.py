"""Whether an entry of `approve` is for an approval. The agents then really act, so a near miss is a miss."""

import re
import unicodedata

_WITHIN_A_NAME = r"[-\u2010\u2011.'\u2019/\\@+]+"  # A-17, a.txt, 1.50
_WITHIN_A_NUMBER = r"(?<=\d)(?:[,:](?=\d)|[ \xa0\u202f](?=\d{3}))"  # 1,000, 10:30, 1 000
_BEFORE_A_NUMBER = r"[-\u2212.]{1,2}(?=\d)"  # -5, .5
_WORD = re.compile(rf"(?:{_BEFORE_A_NUMBER})?\w+(?:(?:{_WITHIN_A_NAME}|{_WITHIN_A_NUMBER})\w+)*")


def covers(entry: str, approval: str) -> bool:
    """True if the approval holds the entry, and the entry neither begins nor ends inside a word or number."""
    inside = {at for word in _WORD.finditer(_marks_as_letters(approval)) for at in range(word.start() + 1, word.end())}
    starts = (found.start() for found in re.finditer(f"(?={re.escape(entry)})", approval))
    return any(start not in inside and start + len(entry) not in inside for start in starts)


def _marks_as_letters(text: str) -> str:
    """To `re`, a combining accent or an invisible joiner ends a word."""
    return "".join("a" if unicodedata.category(each) in ("Mn", "Mc", "Cf") else each for each in text)
