"""Describes a data file: its size, and each column's type, gaps, range and commonest values."""

import re
from typing import Any

from moot_agents.builtin.analyst.database import Database
from moot_agents.builtin.analyst.quoting import identifier, literal
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.analyst.tables import plain, table
from moot_agents.builtin.markup import code, count, fenced
from moot_core import Reply

_COLUMNS_SHOWN = 60
_NUMERIC = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)")
_FIGURES = ("min", "max", "mean", "sum")
_AGGREGATES = {"avg": "average|mean", "max": "max|maximum|highest|largest", "min": "min|minimum|lowest|smallest"}


def profile(database: Database, source: Source, request: str) -> Reply:
    loaded = database.load(source)
    rows = database.db.execute(f"SELECT count(*) FROM {loaded.sql}").fetchall()[0][0]
    described = database.db.execute(f"DESCRIBE {loaded.sql}").fetchall()
    columns = [_column(database, loaded.sql, name, kind) for name, kind, *_ in described[:_COLUMNS_SHOWN]]
    notes = [*loaded.notes, *loaded.column_notes.values()]
    if len(described) > len(columns):
        notes.append(f"Only the first {len(columns)} columns are described. DESCRIBE in SQL lists the rest.")
    name = source.address
    example = _example(name, columns, request)
    cells = [_cells(column) for column in columns]
    blocks = [
        f"{code(name)} has **{count(rows, 'row')}** and {count(len(described), 'column')}.",
        table(["column", "type", "nulls", "distinct", *_FIGURES, "commonest"], cells),
        "\n".join(f"- {note}" for note in notes),
        "These figures cover the whole file, with no filter or grouping; for those, ask in words or send SQL:",
        fenced(example, "sql"),
    ]
    data = {"file": name, "rows": rows, "columns": columns, "notes": notes, "example": example}
    return Reply("\n\n".join(filter(None, blocks)), data)


def _cells(column: dict[str, Any]) -> list[Any]:
    cells = [column[key] for key in ("name", "type", "nulls", "distinct")]
    for key in _FIGURES:
        figure = column.get(key)
        cells.append("" if figure is None else figure)
    cells.append(", ".join(f"{str(value)[:30]} ({times})" for value, times in column.get("commonest", [])))
    return cells


def _column(database: Database, relation: str, name: str, kind: str) -> dict[str, Any]:
    column = identifier(name)
    figures = {"nulls": f"count(*) - count({column})", "distinct": f"count(DISTINCT {column})"}
    if _NUMERIC.fullmatch(kind) or re.fullmatch(r"(?:DATE|TIME)[\w ]*", kind):
        figures |= {"min": f"min({column})", "max": f"max({column})"}
    if _NUMERIC.fullmatch(kind):
        figures |= {"mean": f"avg({column})", "sum": f"sum({column})"}
    values = database.db.execute(f"SELECT {', '.join(figures.values())} FROM {relation}").fetchall()[0]
    summary = {"name": name, "type": re.sub(r"^DECIMAL\(.*\)$", "DECIMAL", kind)}
    found: dict[str, Any] = summary | dict(zip(figures, map(plain, values), strict=True))
    mean = found.get("mean")
    if isinstance(mean, float):
        found["mean"] = round(mean, 4) if abs(mean) >= 1 else float(f"{mean:.4g}")
    if "min" not in figures:
        query = f"SELECT {column}, count(*) FROM {relation} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        found["commonest"] = plain(database.db.execute(f"{query} LIMIT 3").fetchall())
    return found


def _example(name: str, columns: list[dict[str, Any]], request: str) -> str:
    """A query that runs as it stands, over the columns that the request mentions."""
    words = request.casefold()

    def rank(column: dict[str, Any]) -> tuple[bool, bool]:
        title = column["name"].casefold()
        return title.replace("_", " ") not in words.replace("_", " "), bool(re.search(r"(?:^|[_ ])id$", title))

    numbers = sorted((column for column in columns if "sum" in column), key=rank)
    texts = [column for column in columns if column["type"] == "VARCHAR"]
    labels = sorted(texts, key=lambda column: (rank(column), column["distinct"]))
    function = next((name for name, terms in _AGGREGATES.items() if re.search(rf"\b(?:{terms})\b", words)), "sum")
    figure = "count(*)"
    if numbers:
        figure = f"{function}({identifier(numbers[0]['name'])})"
    if not labels:
        return f"SELECT {figure} FROM {literal(name)}"
    return f"SELECT {identifier(labels[0]['name'])}, {figure} FROM {literal(name)} GROUP BY 1 ORDER BY 2 DESC"
