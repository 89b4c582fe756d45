"""Splits text into words, and lists the English that questions may use."""

import calendar
import re
import unicodedata
from enum import StrEnum

NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_WORD = re.compile(rf"\d{{4}}-\d\d(?:-\d\d)?\b|(?:(?<!\w)|(?!-)){NUMBER}(?!\w)|[^\W_]+|[<>!]=|<>|[^\w\s]")
_SILENT = re.compile(r"""['’]s\b|['’"“”`?_:]|[.!](?=\s|$)|(?<=[^\W\d])-(?=\w)""")


class Kind(StrEnum):
    """What a term is. Each is one letter, so that the grammar can be written as patterns."""

    MEASURE = "M"
    COLUMN = "C"
    ROWS = "R"
    AMOUNT = "G"
    VALUE = "V"
    PERIOD = "P"
    AGGREGATE = "A"
    HOW_MUCH = "H"
    COUNT = "N"
    DISTINCT = "D"
    EXTREME = "X"
    TOP = "T"
    WHICH = "W"
    WHO = "Q"
    BY = "B"
    NUMBER = "n"
    YEAR = "y"
    MONTH = "m"
    DATE = "d"
    COMPARISON = "c"
    WHEN = "w"
    BETWEEN = "b"
    TO = "t"
    AND = "a"
    OR = "o"
    NOT = "x"
    BLANK = "e"
    UNIT = "u"
    FILLER = "f"
    UNKNOWN = "z"


def split(text: str) -> list[str]:
    text = re.sub(r"(?i)n['’]t\b", " not", unicodedata.normalize("NFC", text))
    return _WORD.findall(_SILENT.sub(" ", text))


def singular(word: str) -> str:
    word = word.lower()
    if (len(word) < 4 and word != "ids") or word.endswith(("ss", "us")):
        return word
    return re.sub(r"(?:(?<=ss)|(?<=us)|(?<=ch)|(?<=sh)|(?<=x))es$|s$", "", re.sub(r"ies$", "y", word))


def key(text: str) -> tuple[str, ...]:
    """What is compared when words are matched with a name or a value."""
    return tuple(map(singular, split(text)))


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


MONEY = _listed("amount total value revenue sale spend spent spending expense cost income payment donation turnover")
ADDITIVE = MONEY | _listed("quantity qty unit count profit hour minute budget view click visit sold tax fee")
# These add nothing to a question, unless the table has such a value.
VERBS = _listed("sold sell placed made make generated got get spend spent still currently")
UNITS = {"$": "$", "usd": "$", "dollar": "$", "€": "€", "eur": "€", "euro": "€", "£": "£", "gbp": "£", "%": "%"}

_PHRASES: dict[tuple[Kind, str], str] = {
    (Kind.AGGREGATE, "sum"): "total, sum, add up, sum up, grand total, combined",
    (Kind.AGGREGATE, "avg"): "average, mean, avg",
    (Kind.AGGREGATE, "median"): "median",
    (Kind.HOW_MUCH, ""): "how much",
    (Kind.COUNT, ""): "how many, count, number of, total number of, total count",
    (Kind.DISTINCT, ""): "distinct, different, unique",
    (Kind.EXTREME, "max"): "highest, largest, biggest, greatest, maximum, max",
    (Kind.EXTREME, "min"): "lowest, smallest, minimum, min",
    (Kind.EXTREME, "most"): "most",
    (Kind.EXTREME, "fewest"): "fewest, least",
    (Kind.EXTREME, "commonest"): "most common, most frequent, commonest",
    (Kind.EXTREME, "latest"): "latest, most recent",
    (Kind.EXTREME, "earliest"): "earliest",
    (Kind.TOP, "max"): "top",
    (Kind.TOP, "min"): "bottom",
    (Kind.WHICH, ""): "which",
    (Kind.WHO, ""): "who",
    (Kind.BY, "by"): "by, each, grouped by, broken down by, split by",
    (Kind.BY, "per"): "per",
    (Kind.PERIOD, "day"): "day, daily",
    (Kind.PERIOD, "month"): "month, monthly",
    (Kind.PERIOD, "quarter"): "quarter, quarterly",
    (Kind.PERIOD, "year"): "year, yearly, annual",
    (Kind.ROWS, "row"): "row, record, entry",
    (Kind.AMOUNT, ""): "value, amount",
    (Kind.COMPARISON, ">"): "over, above, more than, greater than, higher than, larger than, exceeding, >",
    (Kind.COMPARISON, "<"): "under, below, less than, fewer than, lower than, smaller than, <",
    (Kind.COMPARISON, ">="): "at least, no less than, >=",
    (Kind.COMPARISON, "<="): "at most, no more than, <=",
    (Kind.COMPARISON, "="): "exactly, equal to, equals",
    (Kind.WHEN, "before"): "before",
    (Kind.WHEN, "after"): "after",
    (Kind.WHEN, "since"): "since",
    (Kind.BETWEEN, ""): "between",
    (Kind.TO, ""): "to, through",
    (Kind.AND, ""): "and, &",
    (Kind.OR, ""): "or",
    (Kind.NOT, "not"): "not, but not, non, !=, <>",
    (Kind.NOT, "except"): "excluding, except, all but, without, other than, apart from, outside",
    (Kind.BLANK, ""): "no, missing, blank, empty",
    (Kind.FILLER, ""): "what, is, are, was, were, the, a, an, of, in, on, for, from, at, with, where, whose, that, "
    "there, do, does, did, has, have, had, we, our, all, across, during, please, show, show me, give me, tell me, "
    "list, find, calculate, compute, can you, could you, overall, altogether, in total, =, file, data, "
    "table, spreadsheet, dataset, attached, this file, this data, this table, this spreadsheet, this csv",
}
KEYWORDS = {key(phrase): meaning for meaning, phrases in _PHRASES.items() for phrase in phrases.split(", ")}
KEYWORDS[(",",)] = (Kind.AND, ",")
KEYWORDS |= {(word,): (Kind.UNIT, unit) for word, unit in UNITS.items()}
KEYWORDS |= {(f"q{number}",): (Kind.MONTH, f"Q{number}") for number in range(1, 5)}
for _number, _word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1):
    KEYWORDS[(_word,)] = (Kind.NUMBER, str(_number))
for _number, _word in enumerate(calendar.month_name[1:], 1):
    KEYWORDS[key(_word)] = KEYWORDS[key(_word[:3])] = (Kind.MONTH, str(_number))
