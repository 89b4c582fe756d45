"""The analyst gives the right number, or says what is in doubt."""

import json
import re

import duckdb
import pytest

from moot_core import AgentError
from tests.agents.builtin.spreadsheets import query, write_workbook

SUM = "SELECT sum(amount) FROM t"


@pytest.fixture
def ask(tmp_path):
    """` / ` stands between rows."""

    def ask(table, sql=SUM, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(table.replace(" / ", "\r\n").encode(encoding))
        return query(tmp_path, sql)

    return ask


def value(reply):
    [[found]] = reply.data["rows"]
    return found


def notes(reply):
    return " ".join(reply.data["notes"])


@pytest.mark.parametrize(
    ("table", "total", "lines"),
    [
        ("item,amount / a,10 / b,25 / ,35", 35, [4]),
        ("item,amount / a,10 / b,25 / Total Q1,35", 35, [4]),
        ("item,amount / a,10 / b,5 / Subtotal,15 / c,20 / Subtotal,20 / Total,35", 35, [4, 6, 7]),
        ("item,amount / a,10 / b,5 / ,15 / c,20 / ,20 / ,35", 35, [4, 6, 7]),
        ("item,amount / a,10 / b,5 / Subtotal,15 / Tax,20 / Total due,35", 35, [4, 6]),
        ("item,amount / ,35 / a,10 / b,25", 35, [2]),
        ("item,amount / a,10 / b,25 / ---,--- / Total,35", 35, [5]),
        ("item,amount / Total,35 / a,10 / b,25", 35, [2]),
        ("item,amount / All,35 / North total,15 / a,10 / b,5 / South total,20 / c,12 / d,8", 35, [2, 3, 6]),
        ("area,item,amount / N,a,10 / N,b,5 / N,,15 / S,c,12 / S,d,8 / S,,20", 35, [4, 7]),
        ("area,amount / N,10 / S,20 / N,5 / N total,15 / S total,20 / Grand Total,35", 35, [5, 6, 7]),
        ("item,rate,amount / a,2,10 / b,4,25 / Total,3,35", 35, [4]),
        ("item,note,amount / a,x,10 / b,y,25 /  / ,,35", 35, [5]),
        ("year,amount / 2023,10 / 2024,25 / ,35", 35, [4]),
        ("id,item,amount / 7,a,10 / 9,b,25 / Total,,35", 35, [4]),
        ("item,amount / a,3.33 / b,3.33 / c,3.33 / Total,10.00", 9.99, [5]),
        ("item;amount / a;1.000,50 € / b;2,25 € / Summe;1.002,75 €", 1002.75, [4]),
    ],
)
@pytest.mark.quick_cases(4)
def test_totals_are_left_out_and_named(ask, table, total, lines):
    reply = ask(table)
    assert value(reply) == total
    assert re.findall(r"line (\d+)", notes(reply)) == list(map(str, lines))


def test_the_totals_can_be_had_back(ask):
    table = "item,amount / a,10 / b,25 / ,35"
    assert "`'t.csv?all'`" in notes(ask(table))
    assert value(ask(table, "SELECT sum(amount) FROM 't.csv?all'")) == 70


@pytest.mark.parametrize(
    ("table", "total", "named"),
    [
        ("item,amount / a,1 / b,2 / c,3", 6, False),
        ("item,amount / a,10 / b,25 / Total,40", 75, True),
        ("item,amount / a,10 / b,25 / ,7", 42, False),
        ("item,amount / a,10 / ,10 / b,3", 23, True),
        ("item,amount / a,10 / Total Gym,10 / b,3", 23, True),
        ("item,amount / a,100 / b,250 / Kopā,350", 700, True),
        ("item,amount / a,10 / b,20 / Average,15", 45, True),
        ("item,amount / a,1 / b,2 / ,3 / c,9 / ,4 / d,5", 24, True),
        ("item,amount / a,10 / b,5 / North,15 / c,12 / d,8 / South,20", 70, True),
        ("item,amount / North,15 / a,10 / b,5 / South,20 / c,12 / d,8", 70, True),
        ("item,amount / North, / a,10 / b,5 / Total North,15", 15, True),
        ("id,item,amount / 1,a,10 / 2,b,25 / 3,,17", 52, False),
        ("who,town,amount / a,Rome,10 / b,Oslo,25 / Total Energies,Paris,35 / c,Bern,1", 71, True),
    ],
)
@pytest.mark.quick_cases(2)
def test_other_rows_are_data_and_are_named_if_they_may_not_be(ask, table, total, named):
    reply = ask(table)
    assert value(reply) == total
    assert ("Counted as data" in notes(reply)) == named


@pytest.mark.parametrize(("label", "times", "note"), [("", 1, "Left out"), ("Kopā", 2, "Counted as data")])
def test_a_long_table_has_its_total_found(ask, label, times, note):
    amounts = range(7, 40_000, 3)
    reply = ask(" / ".join(["item,amount", *(f"a,{amount}" for amount in amounts), f"{label},{sum(amounts)}"]))
    assert value(reply) == times * sum(amounts)
    assert note in notes(reply)


@pytest.mark.slow
def test_a_long_table_has_its_subtotals_found(ask):
    groups = [f"g{n},a,{n} / g{n},b,7 / g{n},,{n + 7}" for n in range(4_000)]
    assert value(ask(" / ".join(["area,item,amount", *groups]))) == sum(range(7, 4_007))


def test_a_row_in_doubt_is_given_with_both_sums(ask):
    assert "`amount` adds up to 700 as it is, or 350 without" in notes(ask("item,amount / a,100 / b,250 / Kopā,350"))


def test_ids_that_a_spreadsheet_rounded_are_named(ask):
    assert "may have become one" in notes(
        ask("id,n / 1.23457E+22,1 / 1.23457E+22,2", "SELECT count(DISTINCT id) FROM t")
    )


def test_json_has_no_dates_in_the_year_ten(ask):
    assert value(ask('[{"v": "10-11-12"}]', "FROM t", "t.json")) == "10-11-12"


@pytest.mark.parametrize(
    "table", ['item,rate,amount / a,"3,5","1,250" / b,"4,2",992', "item;rate;amount / a;3.5;1.250 / b;4.25;992"]
)
def test_another_column_does_not_settle_a_mark(ask, table):
    with pytest.raises(AgentError, match=r"`amount` has `1.250` at line 2, which is 1.25 .* or 1250") as error:
        ask(table)
    decimals, thousands = re.findall(r"`(decimal_.+?)`", str(error.value))
    assert ask(table, f"SELECT sum({decimals}), sum({thousands}) FROM t").data["rows"] == [[993.25, 2242]]


@pytest.mark.parametrize("table", ['item,amount / a,"$1,250" / b,$992', "rate;amount / 3,5;1.250 / 4,2;992"])
def test_the_usual_mark_is_named_with_the_way_to_the_other(ask, table):
    reply = ask(table)
    assert value(reply) == 2242
    call, source = re.search(r"For 1.25, select `(.+?)` `(.+?)`", notes(reply)).groups()
    assert value(ask(table, f"SELECT sum({call}) {source}")) == 993.25


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("version", ["1.1", "1.10", "1.2"]),
        ("python", ["3.1", "3.10", "3.2"]),
        ("appVersion", ["2.10", "2.20"]),
        ("version", ["10.11.12", "10.11.13"]),
        ("firefox", ["10.11.12", "10.11.13"]),
        ("code", ["1E2", "100"]),
        ("n", ["12345678901234567890123", "12345678901234567890124", "1E+22"]),
    ],
)
@pytest.mark.quick_cases(2)
def test_versions_and_codes_stay_as_typed(ask, name, values):
    table = " / ".join([f"item,{name}", *(f"a,{each}" for each in values)])
    assert ask(table, f"SELECT {name} FROM t").data["rows"] == [[each] for each in values]


def test_prices_typed_in_two_ways_are_numbers(ask):
    assert value(ask("item,amount / a,1.5 / b,1.50 / c,2")) == 5


@pytest.mark.parametrize("first", [12345678901234567890123, 2**53, 10**45])
def test_long_ids_in_json_stay_apart(ask, first):
    records = json.dumps([{"id": first, "of": {"id": first}}, {"id": first + 1, "of": {"id": first + 1}}])
    rows = ask(records, "SELECT id, t.of.id FROM t", "t.json").data["rows"]
    assert rows == [[str(first)] * 2, [str(first + 1)] * 2]


def test_long_ids_in_a_workbook_stay_apart(tmp_path):
    write_workbook(tmp_path / "t.xlsx", {"Ids": [["id"], [1234567890123456], [1234567890123457]]})
    assert value(query(tmp_path, "SELECT count(DISTINCT id) FROM t")) == 2


@pytest.mark.parametrize("moment", ["2026-01-31T23:30:00-05:00", "2026-01-31 23:30:00.5 -0500", "2026-01-31T23:30Z"])
@pytest.mark.parametrize("name", ["t.csv", "t.json"])
@pytest.mark.quick_cases(2)
def test_a_time_stays_on_the_day_written(ask, moment, name):
    table = json.dumps([{"sent": moment}]) if name == "t.json" else f"sent,n / {moment},1"
    assert ask(table, "SELECT month(sent), hour(sent) FROM t", name).data["rows"] == [[1, 23]]


def test_times_in_several_zones_can_be_had_in_utc(ask):
    table = "sent,n / 2026-01-31T23:30:00-05:00,1 / 2026-02-01T01:00:00+01:00,2"
    call, source = re.search(r"UTC, select `(.+?)` `(.+?)`", notes(ask(table, "FROM t"))).groups()
    assert value(ask(table, f"SELECT arg_max(n, {call}) {source}")) == "1"


def test_a_century_is_never_guessed_silently(ask):
    table = "name,born / a,15/03/55 / b,20/07/81"
    reply = ask(table, "SELECT born FROM t")
    assert reply.data["rows"] == [["15/03/55"], ["20/07/81"]]
    past = re.search(r"use `(.+?)` for 1955", notes(reply))[1]
    assert ask(table, f"SELECT year({past}) FROM t").data["rows"] == [[1955], [1981]]
    assert "It is read as 2024-03-15" in notes(ask("day,n / 15/03/24,1", "FROM t"))


@pytest.mark.parametrize(
    "table",
    [
        'item,amount / a," $1,000.00 " / b, $-   / c, $(20.00)',
        'item,amount / a," $ 1,000.00 " / b, $ -   / c,"($ 20.00)"',
        "item;amount / a; 1.000,00\u00a0€ / b; -   € / c;-\u00a020,00\u00a0€",
    ],
)
def test_the_accounting_format_is_read(ask, table):
    assert ask(table, "SELECT sum(amount), count(amount) FROM t").data["rows"] == [[980, 3]]


def test_percentages_beside_bare_numbers_are_not_added(ask):
    with pytest.raises(AgentError, match="mixes % and bare numbers"):
        ask("item,amount / a,50% / b,0.5")


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ","), ("utf-16", "\t")])
def test_excels_own_encodings_are_read(ask, encoding, separator):
    table = "item,amount / Café,£10 / Thé,£25".replace(",", separator)
    assert ask(table, "FROM t", encoding=encoding).data["rows"] == [["Café", 10], ["Thé", 25]]


def test_notes_come_before_a_long_result(ask):
    table = " / ".join(["item,amount", *[f"{'long ' * 24},2"] * 100, ",200"])
    assert "Left out" in ask(table, "FROM t").text[:100]


def test_a_total_in_a_parquet_file_is_left_out_and_the_types_are_kept(tmp_path):
    rows = "FROM (VALUES ('a', 10.5, '01'), ('b', 25, '02'), ('Total', 35.5, NULL)) AS t(line, amount, rowid)"
    duckdb.connect().execute(f"COPY ({rows}) TO '{tmp_path}/t.parquet'")
    reply = query(tmp_path, "SELECT sum(amount), max(rowid) FROM t")
    assert reply.data["rows"] == [[35.5, "02"]]
    assert "row 3 (`Total`)" in reply.text
    assert value(query(tmp_path, "SELECT sum(amount) FROM 't.parquet?all'")) == 71


def test_excels_unicode_text_is_a_table_under_its_own_suffix_and_other_text_is_not(ask):
    assert value(ask("item\tamount / café\t£10 / b\t£25", name="t.txt", encoding="utf-16")) == 35
    with pytest.raises(AgentError, match="is not a CSV"):
        ask("Some notes / and more", "FROM 'notes.txt'", name="notes.txt", encoding="utf-16")
