"""Gives a column of text its type, from every one of its values. What can be read two ways is never read silently."""

import re
from dataclasses import dataclass, replace
from typing import Any

import duckdb

from moot_agents.builtin.analyst import spellings
from moot_agents.builtin.analyst.quoting import identifier, literal
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.analyst.spellings import DAY_FIRST, MARKS, MONTH_FIRST, UNIT
from moot_agents.builtin.markup import code

# Words in a column's name.
_VERSION = "versions?|ver|release|build|firmware|revision|section|clause|chapter"
_CODE = "id|code|sku|ref|hash|serial"
_MEASURE = "amount|price|cost|total|revenue|sales|value|rate|weight|qty|quantity|balance|score|hours|fee|tax|size|time"
_DATE = "date|datum|fecha"
_BIRTH = r"born|birth\w*|dob|geburt\w*|geboren"
_TIME = rf"\w*(?:{_DATE})|{_BIRTH}|day|tag|when|time|at|on|due|created|updated|start|end"
_OFFSET = r"(:\d\d(?:\.\d+)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)$"
_READERS = {".": "decimal_point", ",": "decimal_comma"}


@dataclass(frozen=True)
class Reading:
    """The SQL for a column's values, what the user should know about it, and its currency or other unit."""

    sql: str
    note: str | None = None
    unit: str | None = None

    def noting(self, note: str | None) -> "Reading":
        return replace(self, note=" ".join(filter(None, [self.note, note])) or None)


class TextColumn:
    """A column of the table `raw`. `place` is the word for what its column `line` counts."""

    def __init__(self, db: duckdb.DuckDBPyConnection, column: str, name: str, place: str, source: Source) -> None:
        self._db, self._column, self._name, self._place = db, column, name, place
        self._as_text = code(f"FROM {literal(source.address + '?text')}")
        self._text = self._value = self._figure = f"nullif({column}, '')"
        # Cleaning and parsing are slow, so plain numbers skip them, and anything else is tried once for each value.
        self._values = "raw"
        self._plain = self._all(rf"regexp_full_match({column}, '-?(?:0|[1-9]\d*)(?:\.\d+)?')")
        if self._plain:
            return
        self._values = f"values_{column}"
        distinct = f"SELECT min(line) AS line, {column} FROM raw GROUP BY {column} ORDER BY line"
        db.execute(f"CREATE OR REPLACE TABLE {self._values} AS {distinct}")
        self._value = spellings.present(column)
        self._figure = spellings.figure(column)

    def decimal_marks(self) -> set[str]:
        """The decimal marks with which every value is a number."""
        return {mark for mark in MARKS if (self._plain and mark == ".") or self._all(self._is_number(mark))}

    def read(self, marks: set[str], likely_mark: str | None) -> Reading:
        """`likely_mark` is the decimal mark that this kind of file has, unless the file itself casts doubt on that."""
        reading = self._choose(marks, likely_mark)
        if self._plain or reading.sql == self._text:
            return reading
        lookup = f"SELECT {reading.sql} AS typed, {self._column} AS original FROM {self._values}"
        self._db.execute(f"CREATE OR REPLACE TABLE typed_{self._column} AS {lookup}")
        return replace(reading, sql=f"(SELECT typed FROM typed_{self._column} WHERE original = {self._column})")

    def _choose(self, marks: set[str], likely_mark: str | None) -> Reading:
        if self._is_identifier():
            return Reading(self._text)
        if marks:
            return self._number(marks, likely_mark)
        if self._all(f"lower({self._value}) IN ('true', 'false')"):
            return Reading(f"({self._value})::BOOLEAN")
        return self._date() or Reading(self._text, self._why_text())

    def _is_identifier(self) -> bool:
        """As numbers, the versions 1.1 and 1.10 would be one, and so would the codes 1E2 and 100."""
        if self._called(f"{_MEASURE}|{_DATE}") or not self._called(f"{_VERSION}|{_CODE}", last=True):
            return False
        # Pandas writes whole numbers as 1.0 when some are missing.
        whole = r"\d+(?:\.0)?" if self._called(_CODE, last=True) else r"\d+"
        dotted = rf"regexp_full_match({self._value}, '\d[\d.eE]*') AND NOT regexp_full_match({self._value}, '{whole}')"
        return self._first(dotted) is not None

    def _is_number(self, mark: str) -> str:
        return spellings.is_number(self._figure, mark)

    def _number(self, marks: set[str], likely_mark: str | None) -> Reading:
        units = self._units()
        if len(units) > 1:
            return Reading(self._text, f"{code(self._name)} mixes {' and '.join(units)}, so it is kept as text.")
        mark = min(marks) if len(marks) == 1 else likely_mark
        example = None
        if len(marks) == 2:
            example = self._first(f"regexp_matches({self._figure}, '[.,]')")
        if example and not mark:
            return Reading(self._text, self._marks_note(example, None))
        reading = self._typed_number(mark or ".")
        if reading.sql == self._text:
            return reading
        if units:
            reading = replace(reading, unit=units[0]).noting(f"{code(self._name)} is in {units[0]}.")
        if example:
            reading = reading.noting(self._marks_note(example, mark))
        return reading.noting(self._dash_note())

    def _units(self) -> list[str]:
        if self._plain:
            return []
        unit = f"nullif(regexp_extract({self._value}, '{UNIT}'), '')"
        units = sorted(
            self._row(f"SELECT list(DISTINCT {unit}) FILTER ({unit} IS NOT NULL) FROM {self._values}")[0] or []
        )
        # Beside 50%, 0.5 may be as much or a hundredth of it.
        if units == ["%"] and self._first(f"{unit} IS NULL AND regexp_matches({self._value}, '[1-9]')"):
            units.append("bare numbers")
        return units

    def _marks_note(self, example: tuple[int, str], mark: str | None) -> str:
        sign, other = (",", ".") if "," in example[1] else (".", ",")
        calls = [f"{_READERS[each]}({{}})" for each in (sign, other)]
        values = self._row("SELECT " + ", ".join(call.format(literal(example[1])) for call in calls))
        decimals, thousands = (f"{value.normalize():f}" for value in values)
        fixes = [code(call.format(identifier(self._name))) for call in calls]
        doubt = (
            f"{self._cite(example)}, which is {decimals} if {code(sign)} marks decimals, or {thousands} if thousands"
        )
        if not mark:
            return f"{doubt}, so it is kept as text. In SQL, use {fixes[0]} for decimals or {fixes[1]} for thousands."
        if mark == sign:
            return f"{doubt}. It is read as {decimals}. For {thousands}, select {fixes[1]} {self._as_text}."
        return f"{doubt}. It is read as {thousands}. For {decimals}, select {fixes[0]} {self._as_text}."

    def _dash_note(self) -> str | None:
        if (
            self._plain
            or not self._row(f"SELECT count(*) FROM {self._values} WHERE {self._column} IN ('-', '–', '—')")[0]
        ):
            return None
        zero = code(f"coalesce({identifier(self._name)}, 0)")
        return f"A dash in {code(self._name)} is read as no value, which averages skip. If it means 0, use {zero}."

    def _typed_number(self, mark: str) -> Reading:
        digits = spellings.digits(self._figure, mark)
        if self._plain and mark == ".":
            digits = self._figure
        places, longest, whole, exponent = self._row(
            "SELECT max(length(rtrim(split_part(d, '.', 2), '0'))), max(length(d)), "
            "max(length(split_part(d, '.', 1))), bool_or(d ILIKE '%e%') "
            f"FROM (SELECT {digits} AS d FROM {self._values})"
        )
        inexact = exponent or places > 6
        too_long = whole > 15 if inexact else longest > 30
        if too_long:
            return Reading(
                self._text, f"{code(self._name)} has more digits than a number holds, so it is kept as text."
            )
        if inexact:
            return Reading(f"{digits}::DOUBLE", self._rounding_note())
        if self._called(_DATE):
            if self._all(f"length({digits}) = 8 AND try_strptime({digits}, '%Y%m%d') IS NOT NULL"):
                return Reading(f"strptime({digits}, '%Y%m%d')::DATE")
            if not places and self._all(f"{digits}::DOUBLE BETWEEN 20000 AND 70000"):
                note = f"{code(self._name)} holds numbers like a spreadsheet's day counts, and is read as such dates."
                return Reading(f"DATE '1899-12-30' + {digits}::INTEGER", note)
        if places:  # Decimals add up exactly, as money must.
            return self._unless_versions(f"{digits}::DECIMAL(38, {places})")
        kind = "BIGINT" if longest <= 18 else "HUGEINT"
        return Reading(f"{digits}::{kind}")

    def _rounding_note(self) -> str | None:
        example = self._first(rf"regexp_full_match({self._value}, '\d[.,]\d{{1,5}}E\+(?:1[1-9]|[2-9]\d)')")
        if not example:
            return None
        return (
            f"{self._cite(example)}, as a spreadsheet rounds a long number. Different ids may have become one. "
            "To keep every digit, export the column as text."
        )

    def _unless_versions(self, number: str) -> Reading:
        """A program writes 1.10 and 1.20, or 1.1 and 1.2. Both 1.10 and 1.2 in one column may be versions."""
        value = self._value
        if self._called(_MEASURE) or not self._all(rf"regexp_full_match({value}, '\d+(?:\.\d\d?)?')"):
            return Reading(number)
        padded = rf"regexp_matches({value}, '\.[1-9]0$')"
        example = self._first(padded)
        if not example or not self._first(rf"regexp_matches({value}, '\.\d$')"):
            return Reading(number)
        twin = self._first(f"{padded} AND {value}[:-2] IN (SELECT {self._column} FROM {self._values})")
        example = twin or example
        doubt = f"{self._cite(example)}, which may be a version or the number {example[1][:-1]}"
        if twin:
            fix = code(f"decimal_point({identifier(self._name)})")
            return Reading(self._text, f"{doubt}, so it is kept as text. In SQL, use {fix} for numbers.")
        return Reading(number, f"{doubt}. It is read as a number. For versions, select it {self._as_text}.")

    def _date(self) -> Reading | None:
        value = self._value
        written = rf"regexp_replace({value}, '{_OFFSET}', '\1')"
        if self._all(
            rf"regexp_matches({value}, '^\d{{4}}-\d\d-\d\d') AND try_cast({written} AS TIMESTAMP) IS NOT NULL"
        ):
            return self._moment(f"({written})::TIMESTAMP").noting(self._offsets_note())
        shape = r"^(?:\d{4}|\d\d?\.\d\d?\.\d{4}|\d\d?[/-]\d\d?[/-]\d\d|\d\d\.\d\d\.\d\d|.*[A-Za-z]{3})"
        if not self._all(f"regexp_matches({value}, '{shape}') AND length({value}) < 40"):
            return None
        orders = {"day_first": spellings.date(value, DAY_FIRST), "month_first": spellings.date(value, MONTH_FIRST)}
        fitting = [order for order, sql in orders.items() if self._all(f"{sql} IS NOT NULL")]
        if not fitting:
            return None
        name = identifier(self._name)
        if len(fitting) == 2:
            # Nobody writes the month first with points.
            example = self._first(f"{' <> '.join(orders.values())} AND NOT regexp_matches({value}, '^\\d+\\.')")
            if example:
                return Reading(
                    self._text,
                    f"{self._cite(example)}, and no row shows whether the day or the month comes first, so it is "
                    f"kept as text. In SQL, use {code(f'day_first({name})')} or {code(f'month_first({name})')}.",
                )
        return self._with_century(orders[fitting[0]], f"{fitting[0]}({name})")

    def _with_century(self, date: str, call: str) -> Reading:
        """`call` is how a query would ask for `date`."""
        short = rf"NOT regexp_matches({self._value}, '^[^:]*\d{{4}}')"
        example = self._first(short)
        if not example:
            return self._moment(date)
        if not self._called(_TIME) and self._all(rf"regexp_full_match({self._value}, '\d+\.\d+\.\d\d')"):
            doubt = f"{self._cite(example)}, which may be a version or a date"
            return Reading(self._text, f"{doubt}, so it is kept as text. In SQL, use {code(call)} for dates.")
        years_ahead = 0 if self._called(_BIRTH) else 10
        far = self._first(f"{short} AND {date} > current_date + INTERVAL {years_ahead} YEAR")
        example = far or example
        day = self._row(f"SELECT ({date})::DATE FROM {self._values} WHERE line = {example[0]}")[0]
        if far:
            return Reading(
                self._text,
                f"{self._cite(example)}, which may be in {day.year - 100} or {day.year}, so it is kept as text. "
                f"In SQL, use {code(f'in_past({call})')} for {day.year - 100} or {code(call)} for {day.year}.",
            )
        return self._moment(date).noting(
            f"{self._cite(example)}, whose year has two digits. It is read as {day}. "
            f"For another century or order, parse it with `strptime` {self._as_text}."
        )

    def _offsets_note(self) -> str | None:
        offset = f"nullif(regexp_extract({self._value}, '{_OFFSET}', 2), '')"
        if self._row(f"SELECT count(DISTINCT {offset}) FROM {self._values}")[0] < 2:
            return None
        return (
            f"{code(self._name)} has times in several zones, and each is read as written. To order or subtract "
            f"them in UTC, select {code(identifier(self._name) + '::TIMESTAMPTZ')} {self._as_text}."
        )

    def _moment(self, sql: str) -> Reading:
        if self._all(f"({sql})::TIME = TIME '00:00'"):
            return Reading(f"({sql})::DATE")
        return Reading(sql)

    def _why_text(self) -> str | None:
        """Names the value that spoils a column of mostly numbers or dates."""
        looks = rf"regexp_full_match({self._figure}, '-?\d[\d.,/: -]*')"
        share = self._row(f"SELECT avg(({looks})::INT) FROM (FROM raw LIMIT 10000)")[0]
        if not share or share < 0.5 or self._first(rf"regexp_full_match({self._value}, '0\d+')"):
            return None
        tests = [
            *map(self._is_number, MARKS),
            *(f"{spellings.date(self._value, order)} IS NOT NULL" for order in (DAY_FIRST, MONTH_FIRST)),
        ]
        fits = self._row(f"SELECT {', '.join(f'count_if({test})' for test in tests)} FROM (FROM raw LIMIT 10000)")
        if not max(fits):
            return None
        best = fits.index(max(fits))
        example = self._first(f"NOT ({tests[best]})")
        if not example:
            return None
        kind = "number" if best < len(MARKS) else "date"
        return (
            f"{self._cite(example)}, which is not a {kind} like the others, so it is kept as text. Correct the value."
        )

    def _called(self, words: str, last: bool = False) -> bool:
        """Whether one of these is a word of the column's name, or its last."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", self._name).strip().lower()
        end = "$" if last else r"\b"
        return bool(re.search(rf"\b(?:{words}){end}", spaced))

    def _cite(self, example: tuple[int, str]) -> str:
        return f"{code(self._name)} has {code(example[1][:40])} at {self._place} {example[0]}"

    def _all(self, condition: str) -> bool:
        return self._first(f"NOT ({condition})") is None and self._first("true") is not None

    def _first(self, condition: str) -> tuple[int, str] | None:
        where = f"{self._value} IS NOT NULL AND {condition}"
        rows = self._db.execute(f"SELECT line, {self._column} FROM {self._values} WHERE {where} LIMIT 1").fetchall()
        if rows:
            return (rows[0][0], rows[0][1])
        return None

    def _row(self, query: str) -> tuple[Any, ...]:
        return tuple(self._db.execute(query).fetchall()[0])
