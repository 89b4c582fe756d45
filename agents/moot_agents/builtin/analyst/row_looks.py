"""Reads the table `raw` as labels and figures, and says which rows have the look of a total."""

import re
from dataclasses import dataclass
from enum import Enum, auto

import duckdb

from moot_agents.builtin.analyst import spellings
from moot_agents.builtin.analyst.quoting import literal

_WORDS = (
    "(?:grand |sub[- ]?|sous-)?(?:totals?|totale?s?|totaux|totaal|totalt)|sum|summe|summa|suma|soma|somme|"
    "gesamt(?:summe|ergebnis|betrag)?|insgesamt|zwischensumme|ergebnis|razem|celkem|toplam|yhteensä|overall|итого|всего"
)
# Python and DuckDB both read this pattern.
TOTAL_WORD = rf"(?i)(?:^|[ (*:_-])(?:{_WORDS})(?:$|[ )*:_-])|^\(?all\)?$|合計|合计|小計|小计|総計|总计|합계"
_STATISTIC = r"(?i:^(?:average|avg|mean|median|count|minimum|maximum):?$)"
SUMMARY_WORD = f"{TOTAL_WORD}|{_STATISTIC}"
_SAMPLE = 500
_RARE = 2_000


class Look(Enum):
    TOTAL = auto()  # "Subtotal"
    PHRASE = auto()  # "Total Q1", or the company "Total Energies"
    UNLABELLED = auto()
    GAP = auto()  # Some labels are blank.
    STATISTIC = auto()
    ORDINARY = auto()


@dataclass(frozen=True)
class Row:
    """`figures` has each column of numbers twice: as read with a decimal point, and with a decimal comma.

    With a `count` above one, this is a run of ordinary rows, added up.
    """

    line: int
    look: Look
    labels: tuple[str, ...]
    figures: tuple[float | None, ...]
    count: int

    @property
    def labelled(self) -> bool:
        return self.look in (Look.TOTAL, Look.PHRASE)

    @property
    def shape(self) -> tuple[object, ...]:
        return (self.look, *map(bool, self.labels))


class RowReader:
    """`measures` are the indexes of the columns that hold figures."""

    def __init__(self, db: duckdb.DuckDBPyConnection, width: int) -> None:
        self._db = db
        self.measures: list[int] = []
        self._labels: list[str] = []
        blanks = []
        samples = db.execute(f"SELECT {', '.join(map(_cell, range(width)))} FROM raw LIMIT {_SAMPLE}").fetchall()
        columns = [[row[index] for row in samples if row[index]] for index in range(width)]
        holds_figures = list(map(_holds_figures, columns))
        for index, filled in enumerate(columns):
            cell = _cell(index)
            counts_rows = index == 0 and len(filled) > 2 and filled == [str(n + 1) for n in range(len(filled))]
            is_measure = holds_figures[index] and not counts_rows
            if is_measure:
                self.measures.append(index)
            # Where all else is figures, a first column of years or ids labels the rows.
            if not is_measure or (index == 0 and width > 1 and all(holds_figures)):
                self._labels.append(cell)
                if len(filled) >= len(samples) / 3:
                    blanks.append(f"{cell} = ''")
            elif index == 0 or any(re.search(TOTAL_WORD, text) for text in filled):
                self._labels.append(f"if(regexp_matches({cell}, {literal(TOTAL_WORD)}), {cell}, '')")
        self._signs = [*blanks, *(f"regexp_matches({cell}, {literal(SUMMARY_WORD)})" for cell in self._labels)]
        self._figures = [_number(_cell(index), mark) for index in self.measures for mark in spellings.MARKS]

    def first(self, most: int) -> list[Row]:
        cells = ", ".join([*self._labels, *self._figures])
        return self._rows(f"SELECT line, 1, {_any(self._signs)}, {cells} FROM raw ORDER BY line LIMIT {most}")

    def in_runs(self, only_rare: bool) -> list[Row]:
        """All the rows of a long table, with each run of ordinary ones as one.

        With `only_rare`, a look that thousands of rows have, such as a blank town, is ordinary.
        """
        signs = self._signs
        if only_rare and signs:
            bare = literal(f"^(?:{TOTAL_WORD})$")
            signs = [*signs, *(f"regexp_matches({cell}, {bare})" for cell in self._labels)]
            counts = self._db.execute(f"SELECT {', '.join(f'count_if({sign})' for sign in signs)} FROM raw").fetchall()
            signs = [sign for sign, count in zip(signs, counts[0], strict=True) if 0 < count <= _RARE]
        ends = "line IN (SELECT min(line) FROM raw UNION SELECT max(line) FROM raw)"
        labels = [f"if(alone, any_value({cell}), '')" for cell in self._labels]
        cells = ", ".join([*labels, *(f"fsum({figure})" for figure in self._figures)])
        return self._rows(
            f"WITH marked AS (SELECT *, {_any([*signs, ends])} AS alone FROM raw), "
            "runs AS (SELECT *, sum(alone::INT) OVER (ORDER BY line) AS run FROM marked) "
            f"SELECT min(line), count(*), alone AND bool_or(alone AND {_any(self._signs)}), {cells} "
            "FROM runs GROUP BY run, alone ORDER BY 1"
        )

    def _rows(self, query: str) -> list[Row]:
        rows = []
        for line, count, odd, *cells in self._db.execute(query).fetchall():
            labels, figures = tuple(cells[: len(self._labels)]), tuple(cells[len(self._labels) :])
            rows.append(Row(line, _look(labels) if odd else Look.ORDINARY, labels, figures, count))
        return rows


def _cell(index: int) -> str:
    return f"coalesce(c{index}::VARCHAR, '')"


def _any(conditions: list[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"


def _holds_figures(texts: list[str]) -> bool:
    bare = [re.sub(spellings.UNIT, "", text) for text in texts if text.lower() not in ("n/a", "na", "null")]
    numbers = sum(bool(re.fullmatch(r"[-−–+(\s]*\d[\d.,'’\s]*(?:[eE][-+]?\d+)?[-)\s]*", text)) for text in bare)
    return numbers > sum(bool(re.search(r"[^\W\d]", text)) for text in bare)


def _number(cell: str, mark: str) -> str:
    # Cleaning is slow, and only a point before three digits can mark thousands.
    plain = rf"regexp_full_match({cell}, '-?\d+(?:\.(?:\d\d?|\d{{4,}}))?')"
    digits = spellings.digits(spellings.figure(cell), mark)
    return f"try_cast(CASE WHEN {plain} THEN {cell} ELSE {digits} END AS DOUBLE)"


def _look(labels: tuple[str, ...]) -> Look:
    worded = [cell for cell in labels if re.search(TOTAL_WORD, cell)]
    if any(not without_total(cell) for cell in worded):
        return Look.TOTAL
    if worded:
        return Look.PHRASE
    if any(re.search(_STATISTIC, cell) for cell in labels):
        return Look.STATISTIC
    return Look.GAP if any(labels) else Look.UNLABELLED


def without_total(label: str) -> str:
    return re.sub(TOTAL_WORD, " ", label).strip(" ()*:_-").casefold()
