"""Runs one read-only SQL query.

The files that it names are loaded first, and the database is then cut off from the file system. That is what keeps
a query inside the workspace; the checks before it are there to give a clear reason.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import duckdb

from moot_agents.builtin.analyst.database import Database, Table
from moot_agents.builtin.analyst.quoting import identifier
from moot_agents.builtin.analyst.sources import Sources
from moot_agents.builtin.analyst.tables import plain, table
from moot_agents.builtin.markup import code, count, fenced
from moot_agents.workspace.masking import mask
from moot_core import AgentError, Reply

ROWS_SHOWN = 100
_LARGEST_REPLY = 1_000_000
_LONG_TABLE = 10_000
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_READER = re.compile(r"(?i)\bread_(?:csv|json|ndjson|parquet|xlsx)(?:_auto)?\(\s*('[^']+')\s*\)")
_EXAMPLE = "such as `SELECT * FROM 'data/sales.csv'`"

_FENCE = re.compile(r"(?is)```(?:(?:sql|duckdb)\b)?(.+?)```|`((?:select|with|from)\s[^`]+)`")
_QUERY_WORDS = "select|with|from|describe|summarize|pivot|unpivot|values|explain"
_CHANGES = "insert|update|delete|create|drop|alter|copy|attach|detach|install|load|set|reset|pragma|call|export|import"
_START = re.compile(rf"(?i)\(*\b(?:{_QUERY_WORDS}|{_CHANGES})\b")
_SURELY_SQL = re.compile(
    rf"(?s)\(*(?:SELECT|WITH \w+ AS|{_CHANGES.upper()})\s(?!$)|(?i:select\s(?!(?:the|a|all|me|some)\s).*\bfrom\b)"
)


def find_sql(request: str) -> str | None:
    """The SQL in a request: in a code fence, bare, or after a few words."""
    fence = _FENCE.search(request)
    if fence:
        return (fence[1] or fence[2]).strip()
    request = re.sub(r"\A(?:\s*(?:--.*|/\*(?s:.*?)\*/))+", "", request).strip()
    for start in list(_START.finditer(request[:200]))[:5]:
        before = request[: start.start()].rstrip()
        sql = request[start.start() :].rstrip("? ")
        word = start[0].lstrip("(").lower()
        leads = not before or before.endswith(":")
        if word not in ("select", "with") and not leads:
            continue
        # "Describe sales.csv" and "load sales.csv" are English that happens to parse.
        if (
            re.fullmatch(r"(?:[Dd]escribe|[Ss]ummarize|[Ll]oad|[Ee]xplain) [^'\";]+", sql)
            and "select" not in sql.lower()
        ):
            continue
        if _SURELY_SQL.match(sql) or (_parses(sql) and not re.match(r"(?i)select (?:the|a|all|me|some) ", sql)):
            return sql
    return None


def run_query(database: Database, sources: Sources, sql: str) -> Reply:
    sql = _READER.sub(r"\1", sql)
    tables: list[Table] = []
    try:
        for parts in _table_names(database.db, sql):
            tables.append(database.load(sources.find(".".join(parts))))
            if len(parts) == 2:  # An unquoted sales.csv is the table `csv` in the schema `sales`.
                database.db.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(parts[0])}")
            database.db.execute(f"CREATE VIEW {'.'.join(map(identifier, parts))} AS FROM {tables[-1].sql}")
        database.seal()
        result = database.db.execute(sql)
        columns = [column[0] for column in result.description]
        fetched = result.fetchmany(ROWS_SHOWN + 1)
    except duckdb.OutOfMemoryException as error:
        raise AgentError("The query needs too much memory. Filter or aggregate the rows sooner.") from error
    except duckdb.Error as error:
        cause = fenced(mask(str(error).strip()[:1_000]))
        hints = [f"{code(each.source.name)} has the columns {_columns(database, each)}." for each in tables]
        raise AgentError(
            "\n".join(["The query failed:", cause, *hints, *_notes(tables, sql), "Correct it and send it again."])
        ) from error
    rows = [[plain(value) for value in row] for row in fetched[:ROWS_SHOWN]]
    if len(json.dumps([columns, rows])) > _LARGEST_REPLY:
        raise AgentError("The result is over 1 MB. Select fewer columns, or add a LIMIT.")
    truncated = len(fetched) > ROWS_SHOWN
    notes = _notes(tables, sql)
    if not rows:
        blocks = ["The query ran, and no rows match."]
    elif truncated:
        blocks = [table(columns, rows), f"The first {ROWS_SHOWN} rows; use LIMIT and OFFSET for more."]
    else:
        blocks = [table(columns, rows), f"{count(len(rows), 'row')}."]
    data = {"sql": sql, "columns": columns, "rows": rows, "truncated": truncated, "notes": notes}
    # A model is shown only the start of a long result, and must not miss how the files were read.
    at = 0 if len(blocks[0]) > _LONG_TABLE else len(blocks)
    blocks.insert(at, "\n".join(f"- {note}" for note in notes))
    return Reply("\n\n".join(filter(None, blocks)), data)


def _parses(sql: str) -> bool:
    if re.match(r"(?i)import|pragma", sql):  # To parse these, DuckDB would read files.
        return " " in sql
    try:
        return bool(duckdb.extract_statements(sql))
    except duckdb.Error:
        return False


def _table_names(db: duckdb.DuckDBPyConnection, sql: str) -> list[tuple[str, ...]]:
    """The tables that a query reads. Anything but one query is refused."""
    # Unlike `extract_statements`, this only parses: it does not expand PRAGMA or IMPORT, which read files.
    tree = json.loads(db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    if tree["error"] and tree["error_type"] == "parser":
        raise AgentError(
            f"The SQL does not parse:\n{fenced(tree['error_message'][:500])}\nCorrect it; the dialect is DuckDB's."
        )
    if tree["error"] or len(tree["statements"]) != 1:
        pivot = ""
        if "pivot" in sql.lower():
            pivot = " A PIVOT must list its values with IN."
        raise AgentError(f"Only one read-only query is allowed at a time. Send a single SELECT, {_EXAMPLE}.{pivot}")
    names: dict[str, tuple[str, ...]] = {}
    for name in _reads(tree["statements"], frozenset()):
        if names.setdefault(".".join(name).lower(), name) != name and "/" in name[-1]:
            raise AgentError(f"The query spells {code(name[-1])} in two cases. Spell it one way.")
    return list(names.values())


def _reads(node: Any, defined: frozenset[str]) -> Iterator[tuple[str, ...]]:
    """`defined` are the names given by WITH. A plain one cannot see itself: `WITH a AS (FROM a)` reads a file."""
    if isinstance(node, list):
        for item in node:
            yield from _reads(item, defined)
    if not isinstance(node, dict):
        return
    if node.get("type") == "RECURSIVE_CTE_NODE":
        defined |= {node["cte_name"].lower()}
    for entry in node.get("cte_map", {}).get("map", []):
        yield from _reads(entry["value"], defined)
        defined |= {entry["key"].lower()}
    if node.get("type") == "TABLE_FUNCTION":
        _check_table_function(node["function"]["function_name"])
    if node.get("type") in ("BASE_TABLE", "SHOW_REF") and node.get("table_name"):
        parts = tuple(filter(None, (node.get(key) for key in ("catalog_name", "schema_name", "table_name"))))
        if ".".join(parts).lower() not in defined:
            yield parts
    yield from _reads([value for key, value in node.items() if key != "cte_map"], defined)


def _check_table_function(name: str) -> None:
    if name.lower() not in _TABLE_FUNCTIONS:
        raise AgentError(f"{code(name)} is not allowed here. Name a data file in the workspace directly, {_EXAMPLE}.")


def _columns(database: Database, loaded: Table) -> str:
    described = database.db.execute(f"DESCRIBE {loaded.sql}").fetchall()
    return ", ".join(f"{code(name)} {kind.partition('(')[0]}" for name, kind, *_ in described[:60])


def _notes(tables: list[Table], sql: str) -> list[str]:
    """How the files were read, leaving out columns that the query cannot have used."""
    everything = re.search(r"(?i)(?<!count\()\*|columns\(|#\d|\"\"|\(\s*from\b", sql) or not sql.lower().startswith(
        ("select", "with")
    )
    notes = []
    for loaded in tables:
        used = [note for name, note in loaded.column_notes.items() if everything or name.lower() in sql.lower()]
        notes += [f"{code(loaded.source.name)}: {note}" for note in (*loaded.notes, *used)]
    return list(dict.fromkeys(notes))
