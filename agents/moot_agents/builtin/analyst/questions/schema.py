"""A loaded table as a question sees it: what each column is for, and the words that name it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.questions.words import ADDITIVE, MONEY, UNITS, key, singular
from moot_agents.builtin.analyst.quoting import identifier
from moot_agents.builtin.analyst.sources import Source

Role = Literal["measure", "date", "year", "id", "flag", "label"]

_NUMERIC = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)")
_ID_WORDS = {"id", "no", "number", "code", "key", "ref", "sku", "zip", "postcode", "phone"}
_CALENDAR_WORDS = {"month", "quarter", "week", "day"}
_DROPPED_ENDINGS = {"id", "no", "number", "name", "at", "on", "date", "sold", *UNITS}
# Not "min" or "s" after a space: "Temp min" is a least value.
_SHORT_UNITS = r"ms|secs?|seconds|mins|minutes|hrs|hours|days|bytes|[kmgt]i?b|kg|km|cm|mm|kwh"
_UNIT_OF_MEASURE = re.compile(rf"(?i)(.+?)(?:[ _](?:{_SHORT_UNITS})|_s| ?[(\[](?:{_SHORT_UNITS}|min|[smhg])[)\]])")
_NOT_ADDITIVE = {"average", "avg", "mean", "median", "per", "rate", "price", "percent", "pct", "cumulative", "running"}


@dataclass(frozen=True)
class Column:
    """`problem` says why its values could not be read as the numbers or dates that they look like."""

    name: str
    words: tuple[str, ...]
    role: Role
    is_text: bool
    unit: str | None = None
    problem: str | None = None

    @property
    def sql(self) -> str:
        return identifier(self.name)

    @property
    def is_additive(self) -> bool:
        """Whether its name alone shows that its values are meant to be added up."""
        is_each = self.words[:1] == ("unit",) and self.words[-1] in MONEY
        return bool(ADDITIVE & set(self.words)) and not _NOT_ADDITIVE & set(self.words) and not is_each

    def short_names(self) -> set[tuple[str, ...]]:
        """`customer_id` is also "customer", `size_kb` is "size", and `is_paid` is "paid"."""
        names = {self.words}
        measured = _UNIT_OF_MEASURE.fullmatch(self.name)
        if measured and self.role == "measure":
            names.add(key(measured[1]))
        if len(self.words) > 1 and self.words[-1] in _DROPPED_ENDINGS:
            is_noun_and_date = self.words[-1] == "date" and not self.words[-2].endswith("ed")
            if not is_noun_and_date:
                names.add(self.words[:-1])
            elif len(self.words) == 2:  # "hired" for `hire_date`, and "shipped" for `ship_date`.
                verb = self.words[0]
                names |= {(verb.removesuffix("e") + "ed",), (f"{verb}{verb[-1]}ed",)}
        if len(self.words) > 1 and self.words[0] in ("is", "has", "total", "unit"):
            names.add(self.words[1:])
        return names


class Schema:
    def __init__(self, database: Database, source: Source) -> None:
        self._db = database.db
        self.table = database.load(source)
        self.name = source.address
        self.title = key(source.sheet or PurePosixPath(source.name).stem)
        nouns = [word for word in self.title if word.isalpha() and word not in ("data", "export", "list", "report")]
        self.row_noun = nouns[-1] if nouns else "row"
        self.columns = [self._column(name, kind) for name, kind, *_ in self.rows(f"DESCRIBE {self.table.sql}")]

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self._db.execute(query, parameters).fetchall()

    def figure(self, expression: str, where: str = "true") -> Any:
        return self.rows(f"SELECT {expression} FROM {self.table.sql} WHERE {where}")[0][0]

    def named(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def having(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def is_unique(self, column: Column) -> bool:
        return bool(self.figure(f"count({column.sql}) = count(DISTINCT lower({column.sql}::VARCHAR))"))

    def varies(self, column: Column, within: Column) -> bool:
        kinds = f"count(DISTINCT [{column.sql}])"  # In a list, a blank counts too.
        return bool(self.rows(f"SELECT 1 FROM {self.table.sql} GROUP BY {within.sql} HAVING {kinds} > 1 LIMIT 1"))

    def years(self, column: Column, where: str = "true") -> list[int]:
        year = column.sql if column.role == "year" else f"year({column.sql})"
        return self.figure(f"list_sort(list_distinct(list({year})))", where) or []

    def values_in(self, text: str) -> dict[tuple[str, ...], dict[Column, list[str]]]:
        """The table's texts that are made of the words of `text`, in every spelling that the table has."""
        words = set(re.findall(r"[^\W_]+", text.lower()))
        words |= {form for word in words for form in (singular(word), f"{word}s", f"{word}es", f"{word[:-1]}ies")}
        found: dict[tuple[str, ...], dict[Column, list[str]]] = {}
        for column in self.columns:
            if column.problem or not (column.is_text or column.role == "flag"):
                continue
            query = (
                f"FROM (SELECT DISTINCT {column.sql}::VARCHAR AS v FROM {self.table.sql}) WHERE length(v) < 200 "
                r"AND list_has_all(?, regexp_extract_all(lower(nfc_normalize(v)), '[\pL\pN]+')) ORDER BY v"
            )
            for (value,) in self.rows(query, [*words, "s"]):
                found.setdefault(key(value), {}).setdefault(column, []).append(value)
        return found

    def _column(self, name: str, kind: str) -> Column:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[()\[\]]|\.(?!\d)", " ", name)
        words = key(spaced) or (name,)
        note = self.table.column_notes.get(name)
        sql = identifier(name)
        is_text = kind == "VARCHAR"
        role: Role = "label"
        problem = None
        if words[-1] in _ID_WORDS or words[-1] == "#":
            role = "id"
        elif kind.startswith(("DATE", "TIMESTAMP")):
            role = "date"
        elif _NUMERIC.fullmatch(kind):
            role = self._numbers_role(name, words)
        elif kind == "BOOLEAN" or (is_text and self.figure(f"bool_and(lower({sql}) IN ('yes', 'no', 'y', 'n'))")):
            role = "flag"
        elif is_text and note:
            problem = note
            dates = self.figure(rf"avg(regexp_matches({sql}, '^\d+[-/]\w+[-/]\d+|^\d+\.\d\d?\.\d+')::INT)") or 0
            role = "date" if dates > 0.5 else "measure"
        stated = self.table.units.get(name, "").lower()
        unit = next((UNITS[word] for word in (stated, *words) if word in UNITS), None)
        return Column(name, words, role, is_text, unit, problem)

    def _numbers_role(self, name: str, words: tuple[str, ...]) -> Role:
        if "year" in words and self.figure(f"bool_and({identifier(name)} BETWEEN 1000 AND 2999)"):
            return "year"
        if name.lower() in _CALENDAR_WORDS:
            return "label"
        return "measure"
