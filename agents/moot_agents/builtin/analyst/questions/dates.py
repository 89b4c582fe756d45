"""Reads the days, months, quarters and years that a question keeps to."""

import calendar
from datetime import date, timedelta

from moot_agents.builtin.analyst.questions.plan import Choices, Filter, Unclear
from moot_agents.builtin.analyst.questions.schema import Column, Schema
from moot_agents.builtin.analyst.questions.terms import Term, shape
from moot_agents.builtin.analyst.questions.words import Kind
from moot_agents.builtin.markup import code

_MOMENT = "(?:d|nm(?:a?y)?|mn(?:a?y)?|my?|y)"
PATTERN = f"b{_MOMENT}a{_MOMENT}|{_MOMENT}t{_MOMENT}|w?{_MOMENT}"


def date_column(schema: Schema, choices: Choices, years_will_do: bool) -> Column:
    columns = schema.having("date", "year") if years_will_do else schema.having("date")
    if not columns:
        raise Unclear("It has no column of dates.")
    column = columns[0]
    if len(columns) > 1:
        column = choices.column("Which column's dates are meant?", columns)
    if column.problem:
        raise Unclear(column.problem)
    return column


def date_filter(terms: list[Term], column: Column | None, schema: Schema, choices: Choices) -> Filter:
    """`terms` match PATTERN."""
    letters = shape(terms)
    column = column or date_column(schema, choices, years_will_do=not set(letters) & set("dm"))
    if column.problem:
        raise Unclear(column.problem)
    if column.role == "year" and set(letters) & set("dm"):
        raise Unclear(f"{code(column.name)} holds only years.")
    first: date | None
    last: date | None
    if "t" in letters or "b" in letters:
        cut = letters.index("t") if "t" in letters else _middle(terms)
        first, last = _range(terms[letters.count("b") : cut], terms[cut + 1 :], column, schema, choices)
    elif terms[0].kind == Kind.WHEN:
        start, end = _span(terms[1:], None, column, schema, choices)
        bounds = {"before": (None, start - timedelta(1)), "after": (end + timedelta(1), None), "since": (start, None)}
        first, last = bounds[terms[0].meaning]
    else:
        first, last = _span(terms, None, column, schema, choices)
        if "from" in terms[0].after:
            options = ["then only", "from then on"]
            if choices.ask(f"What is meant by {code('from ' + terms[0].text)}?", options) == options[1]:
                last = None
    return _between(column, first, last)


def _middle(terms: list[Term]) -> int:
    """The "and" of "between", where a date may have a comma of its own."""
    joins = [at for at, term in enumerate(terms) if term.kind == Kind.AND]
    return min(joins, key=lambda at: terms[at].meaning == ",")


def _range(start: list[Term], end: list[Term], column: Column, schema: Schema, choices: Choices) -> tuple[date, date]:
    year = next((int(term.meaning) for term in start if term.kind == Kind.YEAR), None)
    last = _span(end, year, column, schema, choices)[1]
    first = _span(start, last.year, column, schema, choices)[0]
    if first > last:
        raise Unclear("The dates end before they begin. Give each its year.")
    return first, last


def _span(terms: list[Term], year: int | None, column: Column, schema: Schema, choices: Choices) -> tuple[date, date]:
    parts = {term.kind: term.meaning for term in terms}
    if Kind.DATE in parts:
        parts = dict(zip((Kind.YEAR, Kind.MONTH, Kind.NUMBER), parts[Kind.DATE].split("-"), strict=False))
    said = code(" ".join(term.text for term in terms))
    month = parts.get(Kind.MONTH, "")
    first, last = 1, 12
    if month.startswith("Q"):
        first, last = 3 * int(month[1]) - 2, 3 * int(month[1])
    elif month:
        first = last = int(month)
    if Kind.YEAR in parts:
        year = int(parts[Kind.YEAR])
    if year is None:
        years = schema.years(column) or [date.max.year - 1]
        year = years[0]
        if len(years) > 1:
            year = int(choices.ask(f"{said} of which year?", list(map(str, years))))
    try:
        if not 1 < year < date.max.year or (Kind.NUMBER in parts and first != last):
            raise ValueError
        if Kind.NUMBER in parts:
            day = date(year, first, int(parts[Kind.NUMBER]))
            return day, day
        return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
    except (ValueError, OverflowError):
        raise Unclear(f"{said} is not a date that I can read. Write it as YYYY-MM-DD.") from None


def _between(column: Column, first: date | None, last: date | None) -> Filter:
    is_year = column.role == "year"
    value = column.sql if is_year else f"{column.sql}::DATE"
    tests, words = [], []
    for day, sign, word in ((first, ">=", "from"), (last, "<=", "up to")):
        if day:
            tests.append(f"{value} {sign} {day.year}" if is_year else f"{value} {sign} '{day}'")
            words.append(f"{word} {day.year if is_year else day}")
    return Filter(column, " AND ".join(tests), f"{code(column.name)} is {' '.join(words)}")
