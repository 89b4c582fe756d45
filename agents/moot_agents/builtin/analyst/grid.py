"""Finds the table in a CSV file or a sheet, as people save them: under a title, with gaps, above a total."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from io import BytesIO, TextIOWrapper
from itertools import chain, islice, zip_longest
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from moot_agents.builtin.analyst.row_looks import TOTAL_WORD
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.markup import code, some
from moot_agents.workspace.masking import mask
from moot_core import AgentError

Row = tuple[int, list[str]]

_SAMPLE = 200
_FIGURE = re.compile(r"[-−+(]?[$€£]?\s*[-(]?\d[\d.,/:'’\s-]*[%€]?\)?|[$€£]\s*-|-\s*€")
# A code fence round pasted text, or a line drawn above a total.
_RULE = re.compile(r"```\w*|[-=_]{3,}")
_ERROR_CELL = re.compile(r'<(?:\w+:)?c(?=[^>]* t="e")(?:[^>]* r="(?P<place>\w+)")?[^>]*>.*?v>(?P<error>#[^<]*)', re.S)


@dataclass
class Grid:
    """A table of text in a plain CSV file, whose first column is each row's line in the original."""

    columns: list[str]
    delimiter: str | None
    notes: list[str] = field(default_factory=list)


def write_grid(source: Source, target: Path) -> Grid:
    notes: list[str] = []
    if source.path.suffix.lower() == ".xlsx":
        return Grid(_write(source, _sheet_rows(source, notes), target, notes), None, notes)
    # As bytes, since StringIO would take four for each character.
    with TextIOWrapper(BytesIO(source.read_text().encode()), encoding="utf-8", newline="") as file:
        head = list(islice(file, _SAMPLE))
        declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(head[:1]))
        if declared:
            delimiter = declared[1]
            head[0] = "\n"
        else:
            delimiter = _guess_delimiter(head)
        rows = _csv_rows(source, chain(head, file), delimiter)
        return Grid(_write(source, rows, target, notes), delimiter, notes)


def _guess_delimiter(lines: list[str]) -> str:
    delimiter = max("\t;,|", key=lambda delimiter: _fit(lines, delimiter))
    # With one column, a comma in the rows and none in the header is a decimal or thousands mark.
    filled = [line.strip() for line in lines if line.strip()]
    if filled and delimiter not in filled[0] and all(_FIGURE.fullmatch(line) for line in filled[1:]):
        return ";" if any("," in line for line in filled) else ","
    return delimiter


def _fit(lines: list[str], delimiter: str) -> int:
    """How many rows split into the same number of cells. `csv.Sniffer` is misled by titles and decimal commas."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
    return max(widths.values(), default=0)


def _csv_rows(source: Source, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    reader, line = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        # A row is complete before the next line is asked for, unless a quote has swallowed the rest of the file.
        if ended:
            raise AgentError(f"{code(source.name)} line {line} opens a quote that never closes. Close or remove it.")
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _sheet_rows(source: Source, notes: list[str]) -> Iterator[Row]:
    with CalamineWorkbook.from_path(source.path) as book:
        if source.sheet and source.sheet not in book.sheet_names:
            raise AgentError(f"{code(source.name)} has no sheet {code(source.sheet)}. Use {some(book.sheet_names)}.")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [source.sheet] if source.sheet else visible
        sheets = {name: book.get_sheet_by_name(name) for name in names}
        filled = [name for name in sheets if sheets[name].height] or list(sheets)
        # A cover or a sheet of notes has one column.
        name = next((name for name in filled if sheets[name].width > 1 and sheets[name].height > 1), filled[0])
        others = [other for other in filled if other != name]
        if others:
            example = code(f"'{source.name}#{others[0]}'")
            notes.append(f"This is the sheet {code(name)}. The file also has {some(others)}: ask for {example}.")
        errors = _error_cells(source.path, name)
        if errors:
            notes.append(f"Cells that hold an error are read as NULL, so sums and averages skip them: {some(errors)}.")
        for line, cells in enumerate(sheets[name].to_python(skip_empty_area=False), 1):
            yield line, [_cell_text(cell) for cell in cells]


def _error_cells(path: Path, sheet: str) -> list[str]:
    """Such as `C2 #DIV/0!`. Calamine gives these as empty cells, so only the sheet's own XML tells them apart."""
    with ZipFile(path) as book:
        listed = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = [value for each in listed if each.get("name") == sheet for key, value in each.items() if "}id" in key]
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") in ids)
        xml = book.read(target[1:] if target.startswith("/") else f"xl/{target}").decode()
    if ' t="e"' not in xml:
        return []
    return [f"{cell['place'] or ''} {cell['error']}".strip() for cell in _ERROR_CELL.finditer(xml)]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return str(int(cell))
    if isinstance(cell, float):
        text = f"{cell:.15g}"
        # A fourth decimal keeps a true number from looking like 1.234 with a thousands point.
        if re.search(r"\.\d{3}$", text):
            return text + "0"
        return text
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).strip()


def _write(source: Source, rows: Iterator[Row], target: Path, notes: list[str]) -> list[str]:
    filled = (row for row in rows if any(row[1]) and not _is_rule(row[1]))
    head = list(islice(filled, _SAMPLE))
    if not head:
        raise AgentError(f"{code(source.name)} is empty. Give it a header and some rows.")
    start = _header_index(head)
    if start:
        notes.append(f"Line {head[start][0]} is taken as the header, and what is above it as a title.")
    header = head[start][1]
    width = max(len(header), 1)
    figures = [cell for cell in header if _FIGURE.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d(-\d\d)?", cell)]
    if figures and len(figures) >= max((sum(map(bool, map(_FIGURE.fullmatch, c))) for _, c in head), default=0):
        notes.append(f"Line {head[start][0]} holds figures, so it is read as data and the columns are numbered.")
        header = [f"column{index + 1}" for index in range(width)]
    else:
        start += 1
    if len(head) > start + 1 and _holds_units(head[start][1], head[start + 1][1]):
        notes.append(f"Line {head[start][0]} is left out, as a row of units.")
        start += 1
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for line, cells in _body(chain(head[start:], filled), header, notes):
            if len(cells) > width and any(cells[width:]):
                raise AgentError(
                    f"{code(source.name)} line {line} has {len(cells)} cells, but the header has {width}. "
                    "Put quotes round any value that holds the separator, or add the missing heading."
                )
            writer.writerow([line, *cells[:width], *[""] * (width - len(cells))])
    return [" ".join(name.split()) for name in header]


def _is_rule(cells: list[str]) -> bool:
    return all(_RULE.fullmatch(cell) for cell in cells if cell)


def _header_index(rows: list[Row]) -> int:
    """The first row that is about as full as the table's rows. A title has one cell, or a label and a value."""
    sizes = [sum(map(bool, cells)) for _, cells in rows]
    usual = max(Counter(size for size in sizes if size > 1).items(), key=lambda item: item[::-1], default=(1, 0))[0]
    first = next(index for index, size in enumerate(sizes) if size >= min(usual, max(2, usual * 0.6)))
    # A row of words over figures is the real header, if above it are labels, groups, or less, set apart.
    for index in range(first + 1, min(first + 5, len(rows) - 1)):
        (line, cells), above = rows[index], rows[first:index]
        if any(map(_FIGURE.fullmatch, cells)) or not any(map(_FIGURE.fullmatch, rows[index + 1][1])):
            continue
        apart = max(sizes[first:index]) < sizes[index] and line > above[-1][0] + 1
        groups = index == first + 1 and above[0][1][0] and sizes[first] < sizes[index] == len(cells)
        if apart or groups or all(label[0].endswith(":") for _, label in above):
            return index
    # One column, in which a few rows hold the separator.
    if usual > 1 and sizes[first:].count(1) > len(sizes) / 2:
        return 0
    return first


def _holds_units(cells: list[str], below: list[str]) -> bool:
    """Whether a row has only short words, and only over figures."""
    return len(cells) > 1 and all(
        not cell or (re.fullmatch(r"\D{1,12}", cell) and _FIGURE.fullmatch(under))
        for cell, under in zip_longest(cells, below, fillvalue="")
    )


def _body(rows: Iterable[Row], header: list[str], notes: list[str]) -> Iterator[Row]:
    """The rows without repeats of the header, or the remarks at the end."""
    held: list[Row] = []
    repeats: list[str] = []
    previous: Row = (0, [])
    for line, cells in rows:
        if cells == header:
            repeats.append(str(line))
            continue
        filled = [cell for cell in cells if cell]
        # In a table of two columns, one filled cell is as likely to be a row with a gap.
        lone_words = len(filled) == 1 and len(header) > min(len(cells), 2) and not _FIGURE.fullmatch(filled[0])
        if lone_words and (held or line > previous[0] + 1 > 1 or _is_total(previous[1])):
            held.append((line, cells))
        else:
            yield from held
            held = []
            yield line, cells
        previous = line, cells
    if repeats:
        notes.append(f"The header is repeated, and left out, at line {some(repeats)}.")
    for line, cells in held[:5]:
        notes.append(f"Line {line} ({code(mask(next(filter(None, cells)))[:40])}) is left out, as a remark.")
    if held[5:]:
        notes.append(f"So are the {len(held) - 5} lines after it.")


def _is_total(cells: list[str]) -> bool:
    return any(re.search(TOTAL_WORD, cell) for cell in cells)
