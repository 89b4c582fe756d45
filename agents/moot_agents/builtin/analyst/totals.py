"""Takes total and subtotal rows out of the table `raw`, where they would be counted twice.

A row goes only if it both looks like a total (by a label, or by blanks where labels belong) and is a sum of others.
A row with one of the two is data, and is named if a reader could take it for a total.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import duckdb

from moot_agents.builtin.analyst import spellings
from moot_agents.builtin.analyst.quoting import literal
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.markup import code

_WORDS = (
    "(?:grand |sub[- ]?|sous-)?(?:totals?|totale?s?|totaux|totaal|totalt)|sum|summe|summa|suma|soma|somme|"
    "gesamt(?:summe|ergebnis|betrag)?|insgesamt|zwischensumme|ergebnis|razem|celkem|toplam|yhteensä|overall|итого|всего"
)
# Python and DuckDB both read this pattern.
TOTAL_WORD = rf"(?i)(?:^|[ (*:_-])(?:{_WORDS})(?:$|[ )*:_-])|^\(?all\)?$|合計|合计|小計|小计|総計|总计|합계"
_STATISTIC = r"(?i:^(?:average|avg|mean|median):?$)"
_SUMMARY = f"{TOTAL_WORD}|{_STATISTIC}"
_SAMPLE = 500
_NAMED = 10
_OPEN_GROUPS = 100


class _Look(Enum):
    TOTAL = auto()  # "Subtotal"
    PHRASE = auto()  # "Total Q1", or the company "Total Energies"
    UNLABELLED = auto()
    GAP = auto()  # Some labels are blank.
    STATISTIC = auto()
    ORDINARY = auto()


@dataclass(frozen=True)
class _Row:
    """`figures` has each column of numbers twice: as read with a decimal point, and with a decimal comma."""

    line: int
    look: _Look
    labels: tuple[str, ...]
    figures: tuple[float | None, ...]

    @property
    def labelled(self) -> bool:
        return self.look in (_Look.TOTAL, _Look.PHRASE)

    @property
    def shape(self) -> tuple[object, ...]:
        return (self.look, *map(bool, self.labels))


@dataclass(frozen=True)
class _Sum:
    rows: int
    figures: tuple[float, ...]

    def plus(self, row: _Row) -> "_Sum":
        return _Sum(self.rows + 1, tuple(a + (b or 0) for a, b in zip(self.figures, row.figures, strict=True)))

    def minus(self, other: "_Sum") -> "_Sum":
        return _Sum(self.rows - other.rows, tuple(a - b for a, b in zip(self.figures, other.figures, strict=True)))


@dataclass(frozen=True)
class _Match:
    """How many rows a row is the sum of, and in how many of its filled columns."""

    rows: int
    columns: int
    everywhere: bool


@dataclass
class Totals:
    """`left_out` names the rows that went, and `doubts` those that stayed but may be totals."""

    left_out: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def remove_totals(db: duckdb.DuckDBPyConnection, columns: list[int], place: str, source: Source) -> Totals:
    """`place` is the word for what the column `line` counts."""
    rows = _read(db, columns)
    if not rows:
        return Totals()
    matches = _Search(rows).matches()
    totals = _certain(rows, matches)
    lines = {row.line for row in totals}
    unsure = [row for row in rows if row.line not in lines and _doubtful(row, matches.get(row.line))]
    found = Totals()
    if totals:
        db.execute("DELETE FROM raw WHERE line IN (SELECT unnest(from_json(?, '[\"BIGINT\"]')))", [str(list(lines))])
        keep = code(literal(f"{source.address}?all"))
        found.left_out.append(f"Left out, as a total of other rows: {_list(totals, place)}. For every row, use {keep}.")
    sums = [row for row in unsure if row.line in matches]
    if sums:
        found.doubts.append(
            f"Counted as data, but equal to a sum of other rows: {_list(sums, place)}. "
            "If it is a total, label it `Total` or leave it out with WHERE."
        )
    others = [row for row in unsure if row.line not in matches]
    if others:
        found.doubts.append(
            f"Counted as data, being no sum of other rows: {_list(others, place)}. "
            "If it is a summary all the same, leave it out with WHERE."
        )
    return found


def _list(rows: list[_Row], place: str) -> str:
    names = []
    for row in rows[:_NAMED]:
        # Other cells are not quoted, as secrets are not yet masked.
        label = next((cell for cell in row.labels if re.search(_SUMMARY, cell)), "")
        names.append(f"{place} {row.line}")
        if re.fullmatch(r"[\w ()*:-]{1,30}", label) and not re.search(r"\w{16}", label):
            names[-1] += f" ({code(label)})"
    if rows[_NAMED:]:
        names.append(f"and {len(rows) - _NAMED:,} more, up to {place} {rows[-1].line}")
    return ", ".join(names)


def _read(db: duckdb.DuckDBPyConnection, columns: list[int]) -> list[_Row]:
    """The rows to search. Ordinary rows are only needed one by one if some other row has the look of a total."""
    labels, measures, usual = _roles(db, columns)
    if not measures:
        return []
    figures = [_number(cell, mark) for cell in measures for mark in spellings.MARKS]
    worded = " OR ".join(f"regexp_matches({cell}, {literal(_SUMMARY)})" for cell in labels)
    suspect = " OR ".join(filter(None, [worded, *(f"{cell} = ''" for cell in usual)])) or "false"
    cells = ", ".join([*labels, *figures])
    if db.execute(f"FROM raw WHERE {suspect} LIMIT 1").fetchall() or _is_small(db):
        fetched = db.execute(f"SELECT line, {suspect}, {cells} FROM raw ORDER BY line").fetchall()
    else:
        fetched = _ends(db, labels, figures)
    rows = []
    for line, odd, *values in fetched:
        texts = tuple(values[: len(labels)])
        look = _look(texts) if odd else _Look.ORDINARY
        rows.append(_Row(line, look, texts, tuple(values[len(labels) :])))
    return rows


def _is_small(db: duckdb.DuckDBPyConnection) -> bool:
    return not db.execute(f"FROM raw LIMIT 1 OFFSET {_SAMPLE}").fetchall()


def _ends(db: duckdb.DuckDBPyConnection, labels: list[str], figures: list[str]) -> list[tuple[object, ...]]:
    """The first two rows and the last, with the rest added up as one."""
    ends = "line IN ((SELECT line FROM raw ORDER BY line LIMIT 2) UNION (SELECT max(line) FROM raw))"
    added = ", ".join([*("''" for _ in labels), *(f"sum({figure})" for figure in figures)])
    return db.execute(
        f"SELECT line, false, {', '.join([*labels, *figures])} FROM raw WHERE {ends} "
        f"UNION ALL SELECT min(line), false, {added} FROM raw WHERE NOT {ends} ORDER BY 1"
    ).fetchall()


def _roles(db: duckdb.DuckDBPyConnection, columns: list[int]) -> tuple[list[str], list[str], list[str]]:
    """The SQL for the cells that may label a row, for those that may be added up, and for the usual labels."""
    labels, measures, usual = [], [], []
    for index in columns:
        cell = f"coalesce(c{index}::VARCHAR, '')"
        sample = [text for (text,) in db.execute(f"SELECT {cell} FROM raw LIMIT {_SAMPLE}").fetchall()]
        filled = [text for text in sample if text]
        bare = [re.sub(spellings.UNIT, "", text) for text in filled]
        numbers = sum(bool(re.fullmatch(r"[-−–+(\s]*\d[\d.,'’\s]*(?:[eE][-+]?\d+)?[-)\s]*", text)) for text in bare)
        words = sum(bool(re.search(r"[^\W\d]", text)) and text.lower() not in ("n/a", "na", "null") for text in bare)
        counter = len(filled) > 2 and filled == [str(number + 1) for number in range(len(filled))]
        is_measure = numbers > words and not (counter and index == columns[0])
        if is_measure:
            measures.append(cell)
        # A first column of years or ids labels its rows too.
        if not is_measure or (index == columns[0] and len(columns) > 1 and not _has_words_later(db, columns)):
            labels.append(cell)
            if len(filled) >= len(sample) / 3:
                usual.append(cell)
        elif words or index == columns[0]:
            labels.append(f"CASE WHEN regexp_matches({cell}, {literal(TOTAL_WORD)}) THEN {cell} ELSE '' END")
    return labels, measures, usual


def _has_words_later(db: duckdb.DuckDBPyConnection, columns: list[int]) -> bool:
    worded = " OR ".join(rf"regexp_matches(c{index}::VARCHAR, '\pL')" for index in columns[1:])
    return bool(db.execute(f"FROM (FROM raw LIMIT 1) WHERE {worded}").fetchall())


def _number(cell: str, mark: str) -> str:
    # Cleaning is slow, and only a point before three digits can mark thousands.
    plain = rf"regexp_full_match({cell}, '-?\d+(?:\.(?:\d\d?|\d{{4,}}))?')"
    digits = spellings.digits(spellings.figure(cell), mark)
    return f"try_cast(CASE WHEN {plain} THEN {cell} ELSE {digits} END AS DOUBLE)"


def _look(labels: tuple[str, ...]) -> _Look:
    worded = [cell for cell in labels if re.search(TOTAL_WORD, cell)]
    if any(not _without_total(cell) for cell in worded):
        return _Look.TOTAL
    if worded:
        return _Look.PHRASE
    if any(re.search(_STATISTIC, cell) for cell in labels):
        return _Look.STATISTIC
    return _Look.GAP if any(labels) else _Look.UNLABELLED


def _without_total(label: str) -> str:
    return re.sub(TOTAL_WORD, " ", label).strip(" ()*:_-").casefold()


class _Search:
    """Finds the rows that are sums of the rows above them, of those below, or of those that their labels name."""

    def __init__(self, rows: list[_Row]) -> None:
        self._rows = rows
        self._nothing = _Sum(0, (0.0,) * len(rows[0].figures))
        self._found: dict[int, _Match] = {}

    def matches(self) -> dict[int, _Match]:
        """By line."""
        self._scan(self._rows)
        if any(row.labelled for row in self._remaining()):
            self._by_label()
            self._scan(self._remaining()[::-1], only_labelled=True)
            # With the others gone, a grand total adds up.
            self._scan(self._remaining(), only_labelled=True)
        return self._found

    def _remaining(self) -> list[_Row]:
        return [row for row in self._rows if row.line not in self._found]

    def _scan(self, rows: list[_Row], only_labelled: bool = False) -> None:
        running = self._nothing
        starts = [running]  # The running sum wherever a group may have begun.
        for row in rows:
            suspect = row.look is not _Look.ORDINARY or row is rows[-1]
            if not row.labelled and (only_labelled or not suspect):
                running = running.plus(row)
                continue
            for at in self._open(starts, row):
                if self._try(row, running.minus(starts[at])):
                    starts[at + 1 :] = [running]
                    break
            else:
                running = running.plus(row)
                if row.look is _Look.TOTAL or not any(row.figures):
                    starts.append(running)

    def _open(self, starts: list[_Sum], row: _Row) -> Iterator[int]:
        """The more places are tried, the likelier is a sum by chance, so a row with no label gets few."""
        recent = _OPEN_GROUPS if row.labelled else 1
        yield from range(len(starts) - 1, max(len(starts) - 1 - recent, 0), -1)
        yield 0

    def _by_label(self) -> None:
        """Such as "North total" at the foot of a table that is not sorted by region."""
        groups: dict[str, _Sum] = defaultdict(lambda: self._nothing)
        wanted = {row.line: {*map(_without_total, row.labels)} - {""} for row in self._remaining() if row.labelled}
        names = {name for each in wanted.values() if len(each) == 1 for name in each}
        for row in self._remaining():
            if not row.labelled:
                for name in names.intersection(map(str.casefold, row.labels)):
                    groups[name] = groups[name].plus(row)
        for row in self._remaining():
            if len(wanted.get(row.line, ())) == 1:
                self._try(row, groups[min(wanted[row.line])])

    def _try(self, row: _Row, added: _Sum) -> bool:
        if not added.rows:
            return False
        equal = [_equal(*pair, added.rows, row.labelled) for pair in zip(row.figures, added.figures, strict=True)]
        filled = [
            at for at in range(0, len(equal), 2) if row.figures[at] is not None or row.figures[at + 1] is not None
        ]
        agreeing = [at for at in filled if equal[at] or equal[at + 1]]
        telling = [at for at in agreeing if row.figures[at]]
        everywhere = bool(filled) and agreeing == filled
        if not telling and not (everywhere and row.labelled):
            return False
        self._found[row.line] = _Match(added.rows, len(telling), everywhere)
        return True


def _equal(figure: float | None, added: float, rows: int, may_be_rounded: bool) -> bool:
    if figure is None:
        return False
    # A sheet adds up exact values, and saves each rounded to the cent.
    slack = 1e-6
    if may_be_rounded and rows > 1 and abs(figure) >= 1 and round(figure - added, 6) % 0.1 > 1e-6:
        slack += 0.01 * math.sqrt(rows)
    return math.isclose(figure, added, rel_tol=1e-13, abs_tol=slack)


def _certain(rows: list[_Row], matches: dict[int, _Match]) -> list[_Row]:
    alike: dict[tuple[object, ...], list[_Match | None]] = defaultdict(list)
    for row in rows:
        if row.look is not _Look.ORDINARY and any(figure is not None for figure in row.figures):
            alike[row.shape].append(matches.get(row.line))
    # Rows of one shape that are sums time after time are no accident.
    habits = set()
    for shape, found in alike.items():
        sums = [match for match in found if match]
        if len(sums) > max(1, len(found) * 0.6) and (shape[0] is _Look.PHRASE or any(each.rows > 1 for each in sums)):
            habits.add(shape)

    def is_total(row: _Row, match: _Match) -> bool:
        if row.look is _Look.TOTAL or row.shape in habits:
            return True
        if match.rows < 2:
            return False
        if row.look is _Look.PHRASE:
            return sum(map(bool, row.labels)) == 1 or match.columns > 1
        return row.look is _Look.UNLABELLED and (match.everywhere or row is rows[-1])

    return [row for row in rows if row.line in matches and is_total(row, matches[row.line])]


def _doubtful(row: _Row, match: _Match | None) -> bool:
    if not match:
        alone = sum(map(bool, row.labels)) == 1
        return row.look in (_Look.TOTAL, _Look.STATISTIC) or (row.look is _Look.PHRASE and alone)
    if row.look is _Look.ORDINARY:
        # 1, 2, 3 is no cause for doubt.
        return match.rows > 1 and (match.columns > 1 or max(abs(figure or 0) for figure in row.figures) > 20)
    return row.look is not _Look.GAP or match.rows > 1
