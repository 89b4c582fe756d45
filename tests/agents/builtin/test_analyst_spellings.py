"""A known table, saved in a seeded choice of spellings, gives its own rows back."""

import csv
import io
import json
import random
import re
from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.agents.builtin.spreadsheets import query, write_workbook

HEADER = ["day", "region", "item", "units", "amount"]
ITEMS = ["Café", "Crème brûlée", "Müsli", "Nuts, salted", 'The "big" one', "Total Gym", "Tea; green"]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y-%m-%dT23:30:00-05:00"]
# Thousands and decimal marks.
LOCALES = [("", "."), (",", "."), (".", ","), ("\u00a0", ","), ("'", "."), ("", ",")]
# Above zero, below it, and zero.
MONEY = [
    ("{}", "-{}", "{}"),
    ("{}", "{}-", "{}"),
    ("£{}", "-£{}", "£{}"),
    (" ${} ", " $({})", " $-   "),
    ("{} €", "-{} €", " -   € "),
    ("USD {}", "(USD {})", "USD {}"),
]
SUBTOTALS = [None, ("Subtotal", "", ""), ("", "{} Total", ""), ("", "{}", "Total"), ("", "", ""), ("Summe {}", "", "")]
TOTALS = [None, ("Total", "", ""), ("", "", "Grand Total"), ("", "", ""), ("Total Q1", "", ""), ("Gesamt:", "", "")]


def known_table(chance):
    """Groups of rows. Each day is past the 12th, as otherwise the order of day and month can be in doubt."""

    def row(region):
        day = date(2024, chance.randint(1, 12), 13) + timedelta(chance.randint(0, 15))
        cents = chance.choice([0, chance.randint(-99_999, -1), *(chance.randint(1, 10**n) for n in (3, 5, 6, 9))])
        return [day, region, chance.choice(ITEMS), chance.randint(1, 99), Decimal(cents).scaleb(-2)]

    return [[row(region) for _ in range(chance.randint(2, 5))] for region in ("North", "Süd", "West")]


def with_totals(chance, groups):
    def summary(labels, rows):
        if not labels:
            return []
        return [[*(label.format(rows[0][1]) for label in labels), *(sum(row[at] for row in rows) for at in (3, 4))]]

    subtotal = chance.choice(SUBTOTALS)
    rows = [row for group in groups for row in (*group, *summary(subtotal, group))]
    return rows + summary(chance.choice(TOTALS), [row for group in groups for row in group])


def spelled(chance, rows):
    days, (thousands, decimal), (above, below, zero) = map(chance.choice, (DAYS, LOCALES, MONEY))

    def cell(value):
        if isinstance(value, date):
            return value.strftime(days)
        if not isinstance(value, Decimal):
            return value
        form = {1: above, -1: below, 0: zero}[int(value.compare(0))]
        return form.format(f"{abs(value):,.2f}".translate({ord(","): thousands, ord("."): decimal}))

    return [list(map(cell, row)) for row in rows]


def as_report(chance, rows):
    title = chance.choice([[], [["Sales report"], []], [["Sales, by région"], ["Period:", "2024"], []]])
    footer = chance.choice([[], [[], ["Source: the ledger"]]])
    return [*title, HEADER, *rows, *footer]


def save_text(chance, path, rows):
    delimiter = "\t" if path.suffix == ".tsv" else chance.choice(",;|")
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=chance.choice(["\n", "\r\n"]))
    width = chance.choice([0, len(HEADER)])
    writer.writerows(row + [""] * (width - len(row)) for row in as_report(chance, spelled(chance, rows)))
    path.write_bytes(text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])))


def save_json(chance, path, rows):
    if chance.random() < 0.5:
        rows = spelled(chance, rows)
    records = [{key: None if cell == "" else cell for key, cell in zip(HEADER, row, strict=True)} for row in rows]
    whole = chance.choice([[records], [{"rows": records}], records])

    def plain(value):
        return float(value) if isinstance(value, Decimal) else str(value)

    text = "\n".join(json.dumps(each, default=plain, ensure_ascii=False) for each in whole)
    path.write_bytes(text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))


def save_workbook(chance, path, rows):
    if chance.random() < 0.5:
        rows = spelled(chance, rows)
    rows = [[((cell - date(1899, 12, 30)).days,) if isinstance(cell, date) else cell for cell in row] for row in rows]
    write_workbook(path, {"Sales": as_report(chance, rows)})


SAVERS = [("csv", save_text), ("json", save_json), ("xlsx", save_workbook), ("tsv", save_text), ("csv", save_text)]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.quick_cases(4)
def test_any_spelling_gives_the_known_rows(tmp_path, seed):
    chance = random.Random(seed)
    groups = known_table(chance)
    known = [[str(day), *rest, float(amount)] for group in groups for day, *rest, amount in group]
    rows = with_totals(chance, groups)
    suffix, save = SAVERS[seed % len(SAVERS)]
    save(chance, tmp_path / f"t.{suffix}", rows)

    reply = query(tmp_path, "SELECT strftime(day, '%Y-%m-%d'), region, item, units, amount FROM t")

    assert reply.data["rows"] == known
    left_out = "".join(note for note in reply.data["notes"] if "as a total" in note)
    assert len(re.findall(r"(?:line|record) \d+", left_out)) == len(rows) - len(known)
