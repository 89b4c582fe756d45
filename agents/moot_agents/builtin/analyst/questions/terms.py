"""Gives every word of a question a meaning: a column, a value, a number, a keyword, or none."""

import re
from dataclasses import dataclass, replace

from moot_agents.builtin.analyst.questions.plan import Choices
from moot_agents.builtin.analyst.questions.schema import Column, Schema
from moot_agents.builtin.analyst.questions.words import KEYWORDS, NUMBER, VERBS, Kind, key, singular, split
from moot_agents.builtin.markup import code

_LONGEST_PHRASE = 12
_COLUMN_WORDS = ("column", "field")


@dataclass(frozen=True)
class Term:
    """`text` is as the user wrote it, and `after` is the filler words just before it."""

    kind: Kind
    text: str
    meaning: str = ""
    column: Column | None = None
    values: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @property
    def named(self) -> Column:
        assert self.column
        return self.column


def shape(terms: list[Term]) -> str:
    return "".join(term.kind for term in terms)


def column_term(column: Column, text: str) -> Term:
    return Term(Kind.MEASURE if column.role == "measure" else Kind.COLUMN, text, column=column)


class Scanner:
    def __init__(self, question: str, schema: Schema, choices: Choices) -> None:
        self._schema, self._choices = schema, choices
        self._words = split(question)
        self._values = schema.values_in(" ".join([question, *self._words]))
        self._terms: list[Term] = []

    def terms(self) -> list[Term]:
        """The longest phrase with a meaning wins, so "North East" is not "North"."""
        at = 0
        fillers: list[str] = []
        while at < len(self._words):
            term, end = Term(Kind.UNKNOWN, self._words[at]), at + 1
            for stop in range(min(len(self._words), at + _LONGEST_PHRASE), at, -1):
                found = self._term(at, stop)
                if found:
                    term, end = found, stop
                    break
            at = end
            if self._only_marks_a_name(term, at, is_next_to_last=not fillers):
                at += self._is_called(at)
                continue
            if term.kind == Kind.FILLER:
                fillers.append(term.text.lower())
                continue
            if term.kind == Kind.UNKNOWN and not fillers and shape(self._terms).endswith(Kind.UNKNOWN):
                before = self._terms.pop()
                self._terms.append(replace(before, text=f"{before.text} {term.text}"))
                continue
            self._terms.append(replace(term, after=tuple(fillers)))
            fillers = []
        return [self._as_keyword(index) or term for index, term in enumerate(self._terms)]

    def _only_marks_a_name(self, term: Term, end: int, *, is_next_to_last: bool) -> bool:
        """As in "the tax column" or "the field called tax". On its own, as in "how many fields", it means more."""
        if singular(term.text) not in _COLUMN_WORDS or term.kind not in (Kind.UNKNOWN, Kind.VALUE):
            return False
        follows_name = is_next_to_last and shape(self._terms).endswith((Kind.COLUMN, Kind.MEASURE))
        if not (follows_name or self._starts_name(end + self._is_called(end))):
            return False
        if term.kind == Kind.UNKNOWN:
            return True
        value = f"{term.named.name} = {term.values[0]}"
        return self._choices.ask(f"What is meant by {code(term.text)}?", ["a column of the table", value]) != value

    def _is_called(self, at: int) -> bool:
        return at < len(self._words) and self._words[at].lower() in ("called", "named")

    def _starts_name(self, at: int) -> bool:
        words = tuple(map(singular, self._words[at : at + _LONGEST_PHRASE]))
        return any(self._named(words[: count + 1]) for count in range(len(words)))

    def _as_keyword(self, index: int) -> Term | None:
        """Beside a column called `total`, "total tax" is still the sum of `tax`."""
        term = self._terms[index]
        kind, meaning = KEYWORDS.get(key(term.text), (None, ""))
        is_keyword_too = term.column and term.kind != Kind.VALUE and kind in (Kind.AGGREGATE, Kind.COUNT, Kind.EXTREME)
        if kind and is_keyword_too and re.match("V*[MGRCDz]", shape(self._terms[index + 1 :])):
            return Term(kind, term.text, meaning, after=term.after)
        return None

    def _term(self, start: int, stop: int) -> Term | None:
        text = " ".join(self._words[start:stop])
        phrase = tuple(map(singular, self._words[start:stop]))
        keyword = _keyword(text, phrase)
        values = self._value_terms(text, phrase, keyword, start, stop)
        columns = self._named(phrase)
        if keyword and keyword.kind in (Kind.FILLER, Kind.NUMBER, Kind.YEAR, Kind.TO, Kind.BLANK):
            columns = [column for column in columns if keyword.kind == Kind.FILLER and _may_be_noun(text)]
        is_dated = any(re.fullmatch(r"[\d-]{4,}", word) or _is_month(word) for word in self._words[stop:])
        if values and not is_dated:  # "Closed" is then the state, and not `closed_at`.
            columns = [column for column in columns if column.role != "date"]
        meanings = {column.name: column_term(column, text) for column in columns}
        meanings |= {f"{term.named.name} = {term.values[0]}": term for term in values}
        is_row_noun = phrase in ((self._schema.row_noun,), self._schema.title)
        if values and not columns and is_row_noun:
            meanings["every row"] = Term(Kind.ROWS, text, phrase[-1])
        is_month = keyword and keyword.kind in (Kind.MONTH, Kind.DATE) and self._schema.having("date")
        if keyword and values and is_month and not {"month", "quarter"} & set(values[0].named.words):
            meanings["the date"] = keyword
        if len(meanings) > 1:
            return meanings[self._choices.ask(f"What is meant by {code(text)}?", list(meanings))]
        if meanings:
            return next(iter(meanings.values()))
        if is_row_noun and not (keyword and keyword.kind != Kind.ROWS):
            return Term(Kind.ROWS, text, phrase[-1])
        if keyword and keyword.kind != Kind.AMOUNT:
            return keyword
        if text.lower() in VERBS:
            return Term(Kind.FILLER, text)
        return keyword or self._by_last_words(text, phrase)

    def _named(self, phrase: tuple[str, ...]) -> list[Column]:
        columns = self._schema.columns
        exact = [column for column in columns if phrase in (column.words, key(column.name))]
        noun = (self._schema.row_noun,)
        short = [column for column in columns if phrase in column.short_names() or noun + phrase == column.words]
        return exact or short

    def _by_last_words(self, text: str, phrase: tuple[str, ...]) -> Term | None:
        """ "Cost" may be `shipping_cost`, or something that the table lacks."""
        columns = [column for column in self._schema.columns if column.words[-len(phrase) :] == phrase]
        if not columns:
            return None
        if len(columns) == 1 and phrase == ("date",):
            return column_term(columns[0], text)
        return column_term(self._choices.column(f"Which column is meant by {code(text)}?", columns), text)

    def _value_terms(
        self, text: str, phrase: tuple[str, ...], keyword: Term | None, start: int, stop: int
    ) -> list[Term]:
        found = self._values.get(phrase, {})
        before = self._terms[-1] if self._terms else None
        if before and before.kind in (Kind.NOT, Kind.AND, Kind.OR) and len(self._terms) > 1:
            before = self._terms[-2]
        following = self._named(tuple(map(singular, self._words[stop : stop + 1])))
        terms, beside_column = [], []
        for column, values in found.items():
            # "Adam" is not "Adams" where the table has both.
            spelt = [value for value in values if " ".join(split(value)).lower() == text.lower()] or values
            term = Term(Kind.VALUE, text, column=column, values=tuple(spelt))
            follows_column = before is not None and before.column == column
            # The state IN, the grade A and the size 10 are also plain words.
            is_plain = keyword and keyword.kind not in (Kind.MONTH, Kind.DATE)
            if keyword and keyword.kind == Kind.FILLER and (_may_be_noun(text) or stop == len(self._words)):
                is_plain = False
            is_capital = start > 0 and text in values and text != text.lower() and phrase != ("total",)
            if is_plain and not is_capital:
                is_grammar = keyword and keyword.kind in (Kind.FILLER, Kind.AND, Kind.OR, Kind.NOT)
                if follows_column and (not is_grammar or stop == len(self._words)):
                    beside_column.append(term)
                elif keyword and keyword.kind == Kind.UNIT:
                    terms.append(term)
            elif follows_column or column in following:
                beside_column.append(term)
            elif column.role != "flag":
                terms.append(term)
        return beside_column or terms


def _may_be_noun(filler: str) -> bool:
    """A shop may sell tables, and a firm may have a department called Data."""
    return singular(filler) in ("table", "data", "file", "list", "show", "compute", "spreadsheet", "dataset")


def _is_month(word: str) -> bool:
    return KEYWORDS.get(key(word), (None, ""))[0] == Kind.MONTH


def _keyword(text: str, phrase: tuple[str, ...]) -> Term | None:
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return Term(Kind.YEAR, text, text)
    if re.fullmatch(NUMBER, text, re.ASCII):
        return Term(Kind.NUMBER, text, text.replace(",", ""))
    if re.fullmatch(r"\d{4}-\d\d(?:-\d\d)?", text):
        return Term(Kind.DATE, text, text)
    if phrase in KEYWORDS:
        kind, meaning = KEYWORDS[phrase]
        return Term(kind, text, meaning)
    return None
