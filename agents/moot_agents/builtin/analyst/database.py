"""A throw-away DuckDB database into which data files are loaded."""

import csv
import glob
import json
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
from python_calamine import CalamineError

from moot_agents.builtin.analyst.columns import Reading, TextColumn
from moot_agents.builtin.analyst.grid import write_grid
from moot_agents.builtin.analyst.masking import mask_table
from moot_agents.builtin.analyst.quoting import identifier, literal
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.analyst.spellings import macros
from moot_agents.builtin.analyst.totals import Totals, remove_totals
from moot_agents.builtin.markup import code
from moot_core import AgentError

_LONGEST_CELL = 10_000_000


@dataclass(frozen=True)
class Table:
    """A loaded file. `notes` say how it was read, and `column_notes` how each doubtful column was.

    `doubts` are those of the notes that name rows which are counted, but may be totals. `units` are by column.
    """

    sql: str
    source: Source
    notes: list[str]
    column_notes: dict[str, str]
    units: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


class Database:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._tables: dict[Source, Table] = {}
        self._salt = secrets.token_hex(16)
        settings: dict[str, Any] = {
            "memory_limit": "1GB",
            "threads": 2,
            "temp_directory": str(scratch / "spill"),
            "max_temp_directory_size": "4GB",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
        }
        self.db = duckdb.connect(config=settings)
        self.db.execute("SET TimeZone = 'UTC'; SET python_enable_replacements = false; CREATE SCHEMA loaded")
        self.db.execute(macros())
        csv.field_size_limit(_LONGEST_CELL)

    def seal(self) -> None:
        """From here on no file can be opened, and no setting changed."""
        self.db.execute("SET enable_external_access = false; SET lock_configuration = true")

    def load(self, source: Source) -> Table:
        if source not in self._tables:
            try:
                self._tables[source] = self._masked(self._load(source, f"loaded.file{len(self._tables)}"))
            except duckdb.OutOfMemoryException as error:
                raise AgentError(f"{code(source.name)} is too large to load. Split it into smaller files.") from error
            except (duckdb.Error, CalamineError, csv.Error, OSError, UnicodeError, RecursionError) as error:
                cause = str(error).partition("\n")[0].replace(str(source.path), source.name)
                raise AgentError(f"{code(source.name)} cannot be read: {code(cause)}. Export it again.") from error
        return self._tables[source]

    def _masked(self, table: Table) -> Table:
        """A masked column loses its other note, which may quote a value."""
        notes = {
            name: f"Secrets in {code(name)} are masked. They can be counted and matched, but not read or measured."
            for name in mask_table(self.db, table.sql, self._salt)
        }
        return replace(table, column_notes=table.column_notes | notes)

    def _load(self, source: Source, table: str) -> Table:
        suffix = source.path.suffix.lower()
        if suffix == ".parquet":
            return self._load_parquet(source, table)
        plain = self._scratch / "plain"
        if suffix in (".csv", ".tsv", ".txt", ".xlsx"):
            grid = write_grid(source, plain)
            names, notes, place = grid.columns, grid.notes, "line"
            delimiter = grid.delimiter
            text = list(range(len(names)))
            types = ", ".join(["line: 'BIGINT'", *(f"c{index}: 'VARCHAR'" for index in text)])
            self.db.execute(
                f"CREATE TABLE raw AS FROM read_csv({_exact(plain)}, columns={{{types}}}, auto_detect=false, "
                f"""header=false, delim=',', quote='"', escape='"', new_line='\\n', max_line_size={_LONGEST_CELL})"""
            )
        else:
            notes, place, delimiter = _write_records(source, plain), "record", ","
            names, text = self._raw_from_json(plain)

        totals = Totals()
        if source.view != "all":
            totals = remove_totals(self.db, names, place, source)
        if source.view == "text":
            text = []
        columns = {index: TextColumn(self.db, f"c{index}", names[index], place, source) for index in text}
        marks = {index: column.decimal_marks() for index, column in columns.items()}
        likely_mark = _likely_mark(delimiter, {min(found) for found in marks.values() if len(found) == 1})
        selected, column_notes, units, seen = [], {}, {}, set()
        for index, name in enumerate(names):
            if not name and not self.db.execute(f"FROM raw WHERE c{index}::VARCHAR <> '' LIMIT 1").fetchall():
                continue
            name = name or f"column{index + 1}"
            while name.lower() in seen:
                name += "_2"
            seen.add(name.lower())
            reading = Reading(f"c{index}")
            if source.view == "text":
                reading = Reading(f"nullif(c{index}::VARCHAR, '')")
            if index in columns:
                reading = columns[index].read(marks[index], likely_mark)
            selected.append(f"{reading.sql} AS {identifier(name)}")
            if reading.note:
                column_notes[name] = reading.note
            if reading.unit:
                units[name] = reading.unit
        self.db.execute(
            f"CREATE TABLE {table} AS SELECT {', '.join(selected)} FROM raw ORDER BY raw.line; DROP TABLE raw"
        )
        return Table(table, source, [*notes, *totals.left_out, *totals.doubts], column_notes, units, totals.doubts)

    def _load_parquet(self, source: Source, table: str) -> Table:
        """Its columns have their types already, so only totals are looked for."""
        self.db.execute(f"CREATE TABLE {table} AS FROM read_parquet({_exact(source.path)}, hive_partitioning=false)")
        described = self.db.execute(f"DESCRIBE {table}").fetchall()
        names = [name for name, *_ in described]
        totals = Totals()
        if source.view != "all":
            columns = ", ".join(f"{identifier(name)} AS c{index}" for index, name in enumerate(names))
            self.db.execute(f"CREATE TABLE raw AS SELECT row_number() OVER () AS line, {columns} FROM {table}")
            totals = remove_totals(self.db, names, "row", source)
            if totals.left_out:
                columns = ", ".join(f"c{index} AS {identifier(name)}" for index, name in enumerate(names))
                self.db.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT {columns} FROM raw ORDER BY raw.line")
            self.db.execute("DROP TABLE raw")
        zoned = {name: f"{code(name)} is in UTC." for name, kind, *_ in described if kind == "TIMESTAMP WITH TIME ZONE"}
        return Table(table, source, [*totals.left_out, *totals.doubts], zoned, doubts=totals.doubts)

    def _raw_from_json(self, path: Path) -> tuple[list[str], list[int]]:
        """The columns' names, and which hold text."""
        # Left to itself, DuckDB would guess whether the day or the month comes first, and take 10-11-12 for
        # the year 10. These formats fit nothing, so dates stay text until their columns are read.
        self.db.execute(
            f"CREATE TABLE records AS FROM read_json({_exact(path)}, format='newline_delimited', sample_size=-1, "
            "dateformat='never %Y', timestampformat='never %Y', map_inference_threshold=-1, "
            "field_appearance_threshold=0)"
        )
        described = self.db.execute("DESCRIBE records").fetchall()
        selected, text = ["rowid + 1 AS line"], []
        for index, (name, kind, *_) in enumerate(described):
            column = identifier(name)
            if kind == "JSON":
                column += " ->> '$'"
            if kind in ("VARCHAR", "JSON"):
                text.append(index)
                column = f"trim({column})"
            selected.append(f"{column} AS c{index}")
        self.db.execute(f"CREATE TABLE raw AS SELECT {', '.join(selected)} FROM records; DROP TABLE records")
        return [row[0] for row in described], text


def _likely_mark(delimiter: str | None, proven: set[str]) -> str | None:
    """The decimal mark that goes with the delimiter, if the marks that other columns prove agree with it."""
    if delimiter == "," and proven <= {"."}:
        return "."
    if delimiter == ";" and proven == {","}:
        return ","
    return None


def _integer(digits: str) -> int | str:
    """DuckDB would round a longer one. As text it gets its type with the rest of its column."""
    return digits if len(digits) > 15 else int(digits)


def _exact(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return literal(glob.escape(str(path)))


def _constant(name: str) -> float | None:
    """Python and pandas write NaN for a missing number."""
    if name == "NaN":
        return None
    return float(name)


def _write_records(source: Source, target: Path) -> list[str]:
    """Writes a JSON file's records one a line, whether it is an array, JSON Lines, or an object round an array."""
    text = source.read_text()
    decoder = json.JSONDecoder(parse_constant=_constant, parse_int=_integer)
    notes = []
    records: list[Any] = []
    at = 0
    try:
        while at < len(text):
            if text[at].isspace():
                at += 1
            else:
                record, at = decoder.raw_decode(text, at)
                records.append(record)
    except json.JSONDecodeError as error:
        raise AgentError(
            f"{code(source.name)} line {error.lineno}, column {error.colno} is not JSON: {error.msg}. "
            "Correct it; JSON allows no comments, code fences or trailing commas."
        ) from error
    if len(records) == 1 and isinstance(records[0], list):
        records = records[0]
    elif len(records) == 1 and isinstance(records[0], dict) and source.path.suffix.lower() == ".json":
        lists = [
            key for key, value in records[0].items() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        if len(lists) == 1:
            records = records[0][lists[0]]
            notes.append(f"The rows are the items of {code(lists[0])}.")
    if not any(record not in ({}, None) for record in records):
        raise AgentError(f"{code(source.name)} is empty. Give it some records.")
    with target.open("w", encoding="utf-8") as file:
        for record in records:
            if not isinstance(record, dict):
                record = {"value": record}
            file.write(json.dumps(record) + "\n")
    return notes
