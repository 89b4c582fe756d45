"""Runs a plan, and reports the result with its reading, its SQL and the rows that it left out."""

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.query import run_query
from moot_agents.builtin.analyst.questions.plan import Group, Plan
from moot_agents.builtin.analyst.questions.schema import Column, Schema
from moot_agents.builtin.analyst.quoting import identifier, literal
from moot_agents.builtin.analyst.sources import Sources
from moot_agents.builtin.analyst.tables import table
from moot_agents.builtin.markup import code, count, fenced
from moot_core import Reply

_NAMES = {"sum": "total", "avg": "average", "median": "median", "min": "lowest", "max": "highest"}
_PERIODS = {
    "day": "{0}::DATE",
    "month": "strftime({0}, '%Y-%m')",
    "quarter": "year({0}) || '-Q' || quarter({0})",
    "year": "year({0})",
}


class Report:
    def __init__(self, plan: Plan, schema: Schema) -> None:
        self._plan, self._schema = plan, schema
        figure = plan.figure
        self._function = _NAMES.get(figure.function, "")
        if figure.column and figure.column.role == "date":
            self._function = {"min": "earliest", "max": "latest"}.get(figure.function, "")
        if figure.function == "sum" and any("total" in column.words for column in schema.columns):
            self._function = "sum of"
        self._groups = [*plan.groups, *filter(None, [figure.per])]
        compared = [group.column for group in self._groups]
        if figure.function == "count" and figure.column:
            compared.append(figure.column)
        self._mixed_case = [column for column in dict.fromkeys(compared) if self._has_mixed_case(column)]
        # A blank is nobody's name, so it takes no place in a ranking and is no order to be averaged.
        self._required = [group.column for group in self._groups if plan.ranking or group == figure.per]
        self._conditions = [each.sql for each in plan.filters]

    def reply(self, database: Database, sources: Sources, remarks: list[str]) -> Reply:
        reading, sql = self._reading(), self._sql()
        matching = self._count()
        notes = [*remarks, *self._left_out(matching)]
        result = run_query(database, sources, sql).data
        rows = result["rows"]
        if result["truncated"]:
            notes.append(f"Only the first {len(rows)} rows of the result are shown.")
        if self._plan.ranking and len(rows) > self._plan.ranking.places:
            notes.append("All that tie for the last place are shown.")
        notes += result["notes"]
        answer = table(result["columns"], rows)
        if not matching:
            answer = "No rows match."
        blocks = [reading, answer, "\n".join(f"- {note}" for note in notes), fenced(sql, "sql")]
        return Reply("\n\n".join(blocks), result | {"file": self._schema.name, "reading": reading, "notes": notes})

    def _reading(self) -> str:
        plan, figure = self._plan, self._plan.figure
        if not figure.column:
            words = "number of rows"
        elif figure.function == "count":
            words = f"number of different values of {code(figure.column.name)}"
        elif figure.per:
            words = f"{self._function} of the total {code(figure.column.name)} of each {_label(figure.per)}"
        elif plan.ranking and not plan.groups:
            words = code(figure.column.name)
        else:
            words = f"{self._function} {code(figure.column.name)}"
        groups = " and ".join(map(_label, plan.groups))
        if plan.ranking:
            end = "Top" if plan.ranking.highest_first else "Bottom"
            words = f"{end} {plan.ranking.places} of {groups or 'the rows'} by {words}"
        elif groups:
            words += f" by {groups}"
        words = f"{words[0].upper()}{words[1:]} in {code(self._schema.name)}"
        if plan.filters:
            words += f", where {' and '.join(each.words for each in plan.filters)}"
        return f"{words}:"

    def _sql(self) -> str:
        plan, figure = self._plan, self._plan.figure
        conditions = [*self._conditions, *(f"{column.sql} IS NOT NULL" for column in self._required)]
        source = f"FROM {literal(self._schema.name)}"
        if conditions:
            source += f"\nWHERE {' AND '.join(conditions)}"
        value = figure.column.sql if figure.column else "*"
        if plan.ranking and not plan.groups:
            return f"SELECT *\n{source}\n{self._ranked(value)}"
        keys = list(map(self._key, plan.groups))
        if figure.per:
            inner = [f"{key} AS group{number}" for number, key in enumerate(keys, 1)]
            source = (
                f"FROM (SELECT {', '.join([*inner, f'sum({value}) AS subtotal'])}\n{source}\n"
                f"GROUP BY {', '.join([*keys, self._key(figure.per)])})"
            )
            keys, value = [f"group{number}" for number in range(1, len(keys) + 1)], "subtotal"
        if figure.function == "count" and figure.column:
            value = f"DISTINCT {self._key(Group(figure.column))}"
        if figure.function == "median":  # The median of decimals would be cut to their places.
            value += "::DOUBLE"
        measure = f"{figure.function}({value})"
        title = "count"
        if figure.function != "count" and figure.column:
            title = f"{self._function} {figure.column.name}"
        names = [identifier(group.period or group.column.name) for group in plan.groups]
        selected = [key if key == name else f"{key} AS {name}" for key, name in zip(keys, names, strict=True)]
        lines = [f"SELECT {', '.join([*selected, f'{measure} AS {identifier(title)}'])}", source]
        if keys:
            positions = ", ".join(str(number) for number in range(1, len(keys) + 1))
            is_in_order = any(group.column.role in ("date", "year", "measure") for group in plan.groups)
            order = f"ORDER BY {positions}" if is_in_order else f"ORDER BY {len(keys) + 1} DESC, {positions}"
            lines += [f"GROUP BY {positions}", f"{self._ranked(measure)}, {positions}" if plan.ranking else order]
        return "\n".join(lines)

    def _ranked(self, value: str) -> str:
        assert self._plan.ranking
        order = f"ORDER BY {value} {'DESC' if self._plan.ranking.highest_first else 'ASC'}"
        return f"QUALIFY rank() OVER ({order}) <= {self._plan.ranking.places} AND {value} IS NOT NULL\n{order}"

    def _key(self, group: Group) -> str:
        if group.period:
            return _PERIODS[group.period].format(group.column.sql)
        if group.column in self._mixed_case:
            return f"lower({group.column.sql})"
        return group.column.sql

    def _has_mixed_case(self, column: Column) -> bool:
        if not column.is_text or column.role == "id":
            return False
        return bool(self._schema.figure(f"count(DISTINCT {column.sql}) > count(DISTINCT lower({column.sql}))"))

    def _count(self, *more: str) -> int:
        return int(self._schema.figure("count(*)", " AND ".join([*self._conditions, *more]) or "true"))

    def _left_out(self, matching: int) -> list[str]:
        plan = self._plan
        rows = count(self._schema.figure("count(*)"), "row")
        notes = [f"Matching: {matching:,} of {rows}." if plan.filters else f"Read: {rows}."]
        needed = dict.fromkeys(filter(None, [plan.figure.column, *self._required]))
        blanks = {column: self._count(f"{column.sql} IS NULL") for column in needed}
        for condition in plan.filters:
            if not condition.keeps_blanks:
                others = [each.sql for each in plan.filters if each != condition]
                where = " AND ".join([*others, f"{condition.column.sql} IS NULL"])
                blanks[condition.column] = self._schema.figure("count(*)", where)
        for column, number in blanks.items():
            if number:
                notes.append(f"Left out: {count(number, 'row')} with no {code(column.name)}.")
        for column in self._mixed_case:
            notes.append(f"Values of {code(column.name)} that differ only in case are taken as one.")
        if plan.figure.per and plan.figure.per.period:
            notes.append(f"A {plan.figure.per.period} with no rows is not counted.")
        if plan.ranking and plan.groups and not plan.ranking.highest_first:
            distinct = f"count(DISTINCT {self._key(plan.groups[0])})"
            absent = self._schema.figure(distinct) - self._schema.figure(
                distinct, " AND ".join(self._conditions) or "true"
            )
            if absent:
                notes.append(f"Not ranked: {count(absent, 'value')} of {_label(plan.groups[0])} with no matching rows.")
        return notes


def _label(group: Group) -> str:
    if group.period:
        return f"{group.period} of {code(group.column.name)}"
    return code(group.column.name)
