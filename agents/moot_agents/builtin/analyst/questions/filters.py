"""Takes the conditions on rows out of a question's terms."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from moot_agents.builtin.analyst.questions import dates
from moot_agents.builtin.analyst.questions.plan import Choices, Filter, Unclear
from moot_agents.builtin.analyst.questions.schema import Column, Schema
from moot_agents.builtin.analyst.questions.terms import Term, shape
from moot_agents.builtin.analyst.questions.words import Kind
from moot_agents.builtin.analyst.quoting import literal
from moot_agents.builtin.markup import code

_NUMBER = "u?[ny]u?"
_TEST = f"(?:c{_NUMBER}(?:ac{_NUMBER})?|b{_NUMBER}a{_NUMBER})"
_DESTINATIONS = {"to", "destination", "dest", "arrival", "recipient", "receiver", "target", "payee"}
_SIGNS = {">": "over", "<": "under", ">=": "at least", "<=": "at most", "=": "exactly"}

# A condition, and how many terms it took.
Found = tuple[Filter, int] | None


def check_unit(term: Term, column: Column) -> None:
    if term.meaning != column.unit:
        raise Unclear(f"Nothing shows that {code(column.name)} is in {code(term.text)}, and I convert no units.")


class FilterReader:
    """`rest` ends up with the terms that are not conditions."""

    def __init__(self, schema: Schema, choices: Choices) -> None:
        self._schema, self._choices = schema, choices
        self.filters: list[Filter] = []
        self.rest: list[Term] = []

    def read(self, terms: list[Term]) -> None:
        readers: list[Callable[[list[Term]], Found]] = [
            self._values,
            self._dates,
            self._numbers,
            self._blank,
            self._flag,
        ]
        negation: Term | None = None
        follows_filter = False
        while terms:
            found = next(filter(None, (reader(terms) for reader in readers)), None)
            if not found:
                term, *terms = terms
                if not (term.kind == Kind.AND and follows_filter and term.meaning == ","):
                    self.rest.append(term)
                follows_filter = follows_filter and term.kind == Kind.AND
                continue
            condition, length = found
            if negation and (negation.meaning == "except" or (follows_filter and not terms[0].after)):
                raise Unclear(f"I cannot tell how far {code(negation.text)} reaches. Put that condition last.")
            negation = next((term for term in terms[:length] if term.kind == Kind.NOT), None)
            if self.rest and self.rest[-1].kind == Kind.AND and (follows_filter or self.rest[-1].meaning == ","):
                self.rest.pop()
            if any(each.column == condition.column for each in self.filters):
                raise Unclear(f"It has two conditions on {code(condition.column.name)}. Give one list or one range.")
            self.filters.append(condition)
            terms, follows_filter = terms[length:], True

    def _values(self, terms: list[Term]) -> Found:
        match = re.match("(x?)([CB]?)(x?)(V(?:[ao]*V)*)", shape(terms))
        if not match or (match[1] and match[3]) or terms[match.start(2)].meaning == "per":
            return None
        end = match.start(4)
        column = terms[end].named
        is_grouping = shape(self.rest).endswith(("B", "W"))
        if match[2] == "C" and (terms[match.start(2)].column != column or is_grouping):
            return None
        if "from" in terms[0].after and _DESTINATIONS & set(column.words):
            raise Unclear(f"{code(terms[end].text)} is a value of {code(column.name)}, which does not say where from.")
        values: list[str] = []
        for at in range(*match.span(4)):
            if terms[at].kind == Kind.VALUE:
                is_run_on = at == end and bool(values)
                if terms[at].column != column or is_run_on:
                    break
                values += terms[at].values
                end = at + 1
        if end < len(terms) and terms[end].kind == Kind.COLUMN and terms[end].column == column:
            end += 1
        has_and = any(term.kind == Kind.AND for term in terms[:end])
        condition = replace(_one_of(column, values), may_span_rows=has_and)
        return _negated(condition) if match[1] or match[3] else condition, end

    def _flag(self, terms: list[Term]) -> Found:
        match = re.match("(x?)C", shape(terms))
        if not match or shape(self.rest).endswith("B"):
            return None
        column = terms[match.end() - 1].named
        if column.role != "flag":
            return None
        words = "('no', 'n', 'false')" if match[1] else "('yes', 'y', 'true')"
        state = "no" if match[1] else "yes"
        sql = f"lower({column.sql}::VARCHAR) IN {words}"
        return Filter(column, sql, f"{code(column.name)} is {state}", may_span_rows=bool(match[1])), match.end()

    def _blank(self, terms: list[Term]) -> Found:
        letters = shape(terms)
        is_without = terms[0].text.lower() == "without" and re.match("x[CM](?![Vcb])", letters)
        if not (is_without or re.match("e[CM](?![Vcb])|[CM]e(?![CMRV])", letters)):
            return None
        column = terms[0].column or terms[1].named
        if column.role == "flag" or (column.role == "measure" and "e" not in letters[:2]):
            return None
        if column.role == "measure" and terms[0].text.lower() == "no":  # It may as well mean zero.
            return None
        return Filter(
            column, f"{column.sql} IS NULL", f"{code(column.name)} is blank", keeps_blanks=True, may_span_rows=True
        ), 2

    def _dates(self, terms: list[Term]) -> Found:
        match = re.match(f"(x?)([CP]?)({dates.PATTERN})", shape(terms))
        if not match:
            return None
        lead = terms[match.start(2)]
        column = lead.column if match[2] else None
        if match[2] and shape(self.rest).endswith(("B", "W", "X", "n", "T", "N", "D")):
            return None
        if (column and column.role not in ("date", "year")) or (match[2] == "P" and lead.text.lower() != "year"):
            return None
        if match[3] == "y" and {"is", "="} & set(terms[match.start(3)].after) and shape(self.rest).endswith("M"):
            raise Unclear(f"{code(terms[match.start(3)].text)} may be a year or a number. Say `in` or `exactly`.")
        condition = dates.date_filter(terms[match.start(3) : match.end()], column, self._schema, self._choices)
        return _negated(condition) if match[1] else condition, match.end()

    def _numbers(self, terms: list[Term]) -> Found:
        letters = shape(terms)
        if re.match(f"[MC]{_NUMBER}", letters):
            return self._equal(terms)
        match = re.match(f"([MG]?)({_TEST})", letters)
        if not match:
            return None
        test, end = terms[match.start(2) : match.end()], match.end()
        numbers = [term for term in test if term.kind in (Kind.NUMBER, Kind.YEAR)]
        if all(map(self._is_year_in_table, numbers)):
            if test[0].kind == Kind.BETWEEN:
                return None
            raise Unclear(f"{code(numbers[0].text)} may be a year or a number. Say `after`, or write it with a comma.")
        column = terms[0].column
        if end < len(terms) and not terms[end].after and terms[end].kind in "MCRGPz":
            if match[1] or terms[end].kind != Kind.MEASURE:  # "Over 5 orders" is not about one row.
                return None
            column, end = terms[end].named, end + 1
        column = column or self._compared(test)
        if column.problem:
            raise Unclear(column.problem)
        for unit in (term for term in test if term.kind == Kind.UNIT):
            check_unit(unit, column)
        signs = [term.meaning for term in test if term.kind == Kind.COMPARISON] or [">=", "<="]
        limits = [(sign, Decimal(number.meaning)) for sign, number in zip(signs, numbers, strict=True)]
        if match[1] and shape(self.rest).endswith(("A", "X")) and not {"with", "where"} & set(terms[0].after):
            self.rest.append(terms[0])  # In "total tax over 100", the tax is also what is added up.
        sql = " AND ".join(f"{column.sql} {sign} {number:f}" for sign, number in limits)
        words = " and ".join(f"{_SIGNS[sign]} {number:f}" for sign, number in limits)
        return Filter(column, sql, f"{code(column.name)} is {words}"), end

    def _equal(self, terms: list[Term]) -> Found:
        column, number = terms[0].named, terms[1]
        is_stated = number.kind == Kind.NUMBER and set(number.after) <= {"is", "of", "=", "was"}
        is_subject = shape(self.rest).endswith(("A", "X", "B", "T", "N")) and "where" not in terms[0].after
        is_date = shape(terms[2:3]) == Kind.MONTH or column.role in ("date", "flag")
        if column.role == "id" and not number.after:
            is_stated, is_subject = number.kind != Kind.UNIT, False
        if not is_stated or is_subject or is_date or column.is_text:
            return None
        return Filter(column, f"{column.sql} = {number.meaning}", f"{code(column.name)} is {number.meaning}"), 2

    def _compared(self, test: list[Term]) -> Column:
        measures = self._schema.having("measure")
        said = code(" ".join(term.text for term in test))
        if not measures:
            raise Unclear(f"It has no column of numbers to be {said}.")
        if len(measures) == 1:
            return measures[0]
        return self._choices.column(f"Which column should be {said}?", measures)

    def _is_year_in_table(self, term: Term) -> bool:
        if term.kind != Kind.YEAR:
            return False
        columns = [column for column in self._schema.having("date", "year") if not column.problem]
        return any(abs(int(term.meaning) - year) < 6 for column in columns for year in self._schema.years(column))


def _one_of(column: Column, values: list[str]) -> Filter:
    values = list(dict.fromkeys(values))
    sql = f"{column.sql} IN ({', '.join(map(literal, values))})"
    return Filter(column, sql, f"{code(column.name)} is {' or '.join(map(code, values))}")


def _negated(condition: Filter) -> Filter:
    """A row with a blank is not cancelled, so it stays."""
    words = f"it is not so that {condition.words}"
    start = f"{code(condition.column.name)} is "
    if condition.column.role != "date":
        words = f"{start}anything but {condition.words.removeprefix(start)}"
    return replace(condition, sql=f"({condition.sql}) IS NOT TRUE", words=words, keeps_blanks=True, may_span_rows=True)
