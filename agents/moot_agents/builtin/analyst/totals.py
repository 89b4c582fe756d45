"""Takes total and subtotal rows out of the table `raw`, where they would be counted twice.

A row goes only if it both looks like a total (by a label, or by blanks where labels belong) and is a sum of others.
A row with one of the two is data, and is named if a reader could take it for a total.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

import duckdb

from moot_agents.builtin.analyst.quoting import literal
from moot_agents.builtin.analyst.row_looks import SUMMARY_WORD, Look, Row, RowReader, without_total
from moot_agents.builtin.analyst.sources import Source
from moot_agents.builtin.markup import code

_SHORT_TABLE = 10_000
_NAMED = 10
_OPEN_GROUPS = 100


@dataclass(frozen=True)
class _Sum:
    rows: int
    figures: tuple[float, ...]

    def plus(self, row: Row) -> "_Sum":
        return _Sum(self.rows + row.count, tuple(a + (b or 0) for a, b in zip(self.figures, row.figures, strict=True)))

    def minus(self, other: "_Sum") -> "_Sum":
        return _Sum(self.rows - other.rows, tuple(a - b for a, b in zip(self.figures, other.figures, strict=True)))


@dataclass(frozen=True)
class _Match:
    """How many rows a row is the sum of, and in how many of its filled columns. `figure` is one that agrees."""

    rows: int
    columns: int
    everywhere: bool
    figure: int
    recurring: bool = False


@dataclass
class Totals:
    """`left_out` names the rows that went, and `doubts` those that stayed but may be totals."""

    left_out: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def remove_totals(db: duckdb.DuckDBPyConnection, names: list[str], place: str, source: Source) -> Totals:
    """`place` is the word for what the column `line` counts."""
    reader = RowReader(db, len(names))
    if not reader.measures:
        return Totals()
    rows = reader.first(_SHORT_TABLE)
    if len(rows) == _SHORT_TABLE:
        has_subtotals = len(_certain(rows, _Search(rows).matches())) > 2
        rows = reader.in_runs(only_rare=not has_subtotals)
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
        at = matches[sums[0].line].figure
        counted = math.fsum(row.figures[at] or 0 for row in rows if row.line not in lines)
        without = counted - math.fsum(row.figures[at] or 0 for row in sums)
        found.doubts.append(
            f"Counted as data, but equal to a sum of other rows: {_list(sums, place)}. "
            f"{code(names[reader.measures[at // 2]])} adds up to {counted:.14g} as it is, or {without:.14g} without. "
            "If it is a total, label it `Total` or leave it out with WHERE."
        )
    others = [row for row in unsure if row.line not in matches]
    if others:
        found.doubts.append(
            f"Counted as data, as no sum of other rows was found for it: {_list(others, place)}. "
            "If it is a summary all the same, leave it out with WHERE."
        )
    headings = [
        row for row in rows if row.line not in lines and set(row.figures) == {None} and row not in others[:_NAMED]
    ]
    if totals and headings:
        found.doubts.append(
            f"Counted as data, with no figures: {_list(headings, place)}. If it is a heading, leave it out with WHERE."
        )
    return found


def _list(rows: list[Row], place: str) -> str:
    names = []
    for row in rows[:_NAMED]:
        # Other cells are not quoted, as secrets are not yet masked.
        label = next((cell for cell in row.labels if re.search(SUMMARY_WORD, cell)), "")
        names.append(f"{place} {row.line}")
        if re.fullmatch(r"[\w ()*:-]{1,30}", label) and not re.search(r"\w{16}", label):
            names[-1] += f" ({code(label)})"
    if rows[_NAMED:]:
        names.append(f"and {len(rows) - _NAMED:,} more, up to {place} {rows[-1].line}")
    return ", ".join(names)


class _Search:
    """Finds the rows that are sums of the rows above them, of those below, or of those that their labels name."""

    def __init__(self, rows: list[Row]) -> None:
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
        rest = self._remaining()
        if rest and rest[0] is self._rows[0]:
            self._try(rest[0], reduce(_Sum.plus, rest[1:], self._nothing))
        unlabelled = [row for row in self._remaining() if not row.labelled]
        self._by_rhythm(unlabelled)
        self._by_rhythm(unlabelled[::-1])
        return self._found

    def _by_rhythm(self, rows: list[Row]) -> None:
        """Subtotals with ordinary labels, such as a region's name, show only in that they divide up the whole table."""
        found = {}
        running = self._nothing
        for row in rows:
            match = _match(row, running) if running.rows > 1 else None
            if match:
                found[row.line] = replace(match, recurring=True)
                running = self._nothing
            else:
                running = running.plus(row)
        if len(found) > 1 and running.rows <= 1:
            self._found |= found

    def _remaining(self) -> list[Row]:
        return [row for row in self._rows if row.line not in self._found]

    def _scan(self, rows: list[Row], only_labelled: bool = False) -> None:
        running = self._nothing
        starts = [running]  # The running sum wherever a group may have begun.
        for row in rows:
            suspect = row.look is not Look.ORDINARY or row is rows[-1]
            if not row.labelled and (only_labelled or not suspect):
                running = running.plus(row)
                continue
            for at in self._open(starts, row):
                if self._try(row, running.minus(starts[at])):
                    starts[at + 1 :] = [running]
                    break
            else:
                running = running.plus(row)
                if row.look is Look.TOTAL or not any(row.figures):
                    starts.append(running)

    def _open(self, starts: list[_Sum], row: Row) -> Iterator[int]:
        """The more places are tried, the likelier is a sum by chance, so a row with no label gets few."""
        recent = _OPEN_GROUPS if row.labelled else 1
        yield from range(len(starts) - 1, max(len(starts) - 1 - recent, 0), -1)
        yield 0

    def _by_label(self) -> None:
        """Such as "North total" at the foot of a table that is not sorted by region."""
        groups: dict[str, _Sum] = defaultdict(lambda: self._nothing)
        wanted = {row.line: {*map(without_total, row.labels)} - {""} for row in self._remaining() if row.labelled}
        names = {name for each in wanted.values() if len(each) == 1 for name in each}
        for row in self._remaining():
            if not row.labelled:
                for name in names.intersection(map(str.casefold, row.labels)):
                    groups[name] = groups[name].plus(row)
        for row in self._remaining():
            if len(wanted.get(row.line, ())) == 1:
                self._try(row, groups[min(wanted[row.line])])

    def _try(self, row: Row, added: _Sum) -> bool:
        match = _match(row, added)
        if match:
            self._found[row.line] = match
        return match is not None


def _match(row: Row, added: _Sum) -> _Match | None:
    equal = [_equal(*pair, added.rows, row.labelled) for pair in zip(row.figures, added.figures, strict=True)]
    if not added.rows or row.count > 1 or not any(equal):
        return None
    # Two figures to a column.
    filled = {at // 2 for at, figure in enumerate(row.figures) if figure is not None}
    agreeing = [at for at, same in enumerate(equal) if same]
    telling = [at for at in agreeing if row.figures[at]]
    everywhere = filled == {at // 2 for at in agreeing}
    if not telling and not (everywhere and row.labelled):
        return None
    return _Match(added.rows, len({at // 2 for at in telling}), everywhere, (telling or agreeing)[0])


def _equal(figure: float | None, added: float, rows: int, may_be_rounded: bool) -> bool:
    if figure is None:
        return False
    # A sheet adds up exact values, and saves each rounded to the cent.
    slack = 1e-6
    if may_be_rounded and rows > 1 and abs(figure) >= 1 and round(figure - added, 6) % 0.1 > 1e-6:
        slack += 0.01 * math.sqrt(rows)
    return math.isclose(figure, added, rel_tol=1e-13, abs_tol=slack)


def _certain(rows: list[Row], matches: dict[int, _Match]) -> list[Row]:
    alike: dict[tuple[object, ...], list[_Match | None]] = defaultdict(list)
    for row in rows:
        if row.look is not Look.ORDINARY and any(figure is not None for figure in row.figures):
            alike[row.shape].append(matches.get(row.line))
    # Rows of one shape that are sums time after time are no accident.
    habits = set()
    for shape, found in alike.items():
        sums = [match for match in found if match]
        if len(sums) > max(1, len(found) * 0.6) and (shape[0] is Look.PHRASE or any(each.rows > 1 for each in sums)):
            habits.add(shape)

    def is_total(row: Row, match: _Match) -> bool:
        if row.look is Look.TOTAL or row.shape in habits:
            return True
        if match.rows < 2:
            return False
        if row.look is Look.PHRASE:
            return sum(map(bool, row.labels)) == 1 or match.columns > 1
        if row.look is not Look.UNLABELLED:
            return False
        # Where other rows lack a label too, a small sum in the middle may be chance.
        return row is rows[-1] or (match.everywhere and all(alike[row.shape]))

    return [row for row in rows if row.line in matches and is_total(row, matches[row.line])]


def _doubtful(row: Row, match: _Match | None) -> bool:
    if not match:
        alone = sum(map(bool, row.labels)) == 1
        return row.look in (Look.TOTAL, Look.STATISTIC) or (row.look is Look.PHRASE and alone)
    if row.look is Look.ORDINARY:
        large = abs(row.figures[match.figure] or 0) > 20  # 1, 2, 3 is no cause for doubt.
        return match.rows > 1 and (large or match.recurring or match.columns > 1)
    return row.look is not Look.GAP or match.rows > 1
