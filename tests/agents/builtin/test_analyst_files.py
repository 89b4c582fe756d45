"""Data files as people save them."""

import re

import pytest

from moot_agents.builtin.analyst import query_data
from moot_core import AgentError
from tests.agents.builtin.spreadsheets import write_workbook

ROWS = [["2024-01-05", "Zoë", 1200.5], ["2024-02-17", "東京", -3]]
SPELLINGS = {
    "clean": "day,name,amount\n2024-01-05,Zoë,1200.50\n2024-02-17,東京,-3\n",
    "windows": "\ufeffday,name,amount\r\n2024-01-05,Zoë,1200.50\r\n\r\n,,\r\n2024-02-17,東京,-3\r\n",
    "german": "day;name;amount\n05.01.2024;Zoë;1.200,50 €\n17.02.2024;東京;-3,00 €\n",
    "american": 'day,name,amount\n1/5/24,Zoë,"$1,200.50"\n2/17/24,東京,($3.00)\n',
    "report": "Sales, by day\n\nday;name;amount\n5 Jan 2024;Zoë;1 200,5\n17-Feb-24;東京;−3\nTotal;;1197,5\n\nDraft\n",
    "words": 'day\tname\tamount\n\t\tUSD\n"January 5th, 2024"\t Zoë \t1200.5\n2024/02/17\t東京\t-3\n',
    "serial": "date,name,amount\n45296,Zoë,1200.5\n45339,東京,-3\n",
    "pasted": "```csv\nday,name,amount\n2024-01-05,Zoë,1200.50\n2024-02-17,東京,-3\n```\n",
}


def read(folder, content, sql="FROM t"):
    (folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return query_data(folder, sql)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.quick_cases(3)
def test_every_spelling_gives_the_same_rows(tmp_path, spelling):
    assert read(tmp_path, SPELLINGS[spelling]).data["rows"] == ROWS


def test_a_workbook_gives_the_same_rows_and_names_its_other_sheets(tmp_path):
    sales = [["Sales"], [], ["day", "name", "amount"], [(45296,), "Zoë", 1200.5], [(45339,), "東京", -3]]
    write_workbook(tmp_path / "book.xlsx", {"Cover": [["Hello"]], "Sales": sales, "Rates": [["rate"], [1.234]]})
    reply = query_data(tmp_path, "FROM book")
    assert reply.data["rows"] == ROWS
    assert "also has `Cover`, `Rates`" in reply.text
    assert query_data(tmp_path, "FROM 'book.xlsx#Rates'").data["rows"] == [[1.234]]


@pytest.mark.parametrize(
    ("value", "readings"),
    [("01/02/2024", ["2024-02-01 00:00:00", "2024-01-02 00:00:00"]), ("1.234", [1.234, 1234])],
)
def test_an_ambiguous_value_stays_text_and_the_fixes_offered_work(tmp_path, value, readings):
    reply = read(tmp_path, f"name;v\na;{value}\n")
    [note] = reply.data["notes"]
    assert reply.data["rows"] == [["a", value]]
    assert f"`{value}` at line 2" in note
    fixes = re.findall("`(.+?)`", note.partition("In SQL")[2])
    assert query_data(tmp_path, f"SELECT {', '.join(fixes)} FROM t").data["rows"] == [readings]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("a;b\n1.234;0,5\n", [[1234, 0.5]]),
        ("zip,n\n01234,n/a\n99999,2\n", [["01234", None], ["99999", 2]]),
        ("amount\n1,5\n2,25\n", [[1.5], [2.25]]),
        ("a,1\nb,2\n", [["a", 1], ["b", 2]]),
        ("name,note\na,\nb,\nc,\nd,x\n", [["a", None], ["b", None], ["c", None], ["d", "x"]]),
        ("a,b\nx,1\n\ny,\n", [["x", 1], ["y", None]]),
        ("a,b,c\nx,1,2\ny\nz\n", [["x", 1, 2], ["y", None, None], ["z", None, None]]),
        ("Period:,2024\nname,n\na,1\nb,2\n", [["a", 1], ["b", 2]]),
        ("Who,,Sales\nname,town,n\na,x,1\nb,y,2\n", [["a", "x", 1], ["b", "y", 2]]),
        ("at,n\n05.01.2024 13:30,1\n", [["2024-01-05 13:30:00", 1]]),
    ],
)
@pytest.mark.quick_cases(2)
def test_awkward_tables_lose_nothing(tmp_path, content, rows):
    assert read(tmp_path, content).data["rows"] == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,n\nx,1\ny,2\nz,about 3\n", "`about 3` at line 4"),
        ("a,n\nx,1\ny,2\nz,3,5\n", "line 4 has 3 cells"),
        ('a,n\n"x,1\ny,2\n', "line 2 opens a quote"),
        ("a,n\nx,$1\ny,€2\n", "mixes $ and €"),
        ("", "is empty"),
    ],
)
@pytest.mark.quick_cases(2)
def test_a_file_that_cannot_be_summed_says_why(tmp_path, content, cause):
    with pytest.raises(AgentError, match=re.escape(cause)):
        read(tmp_path, content, "SELECT sum(n) FROM t")


def test_json_reads_dates_and_missing_numbers_as_a_table_does(tmp_path):
    (tmp_path / "t.json").write_text('[{"day": "17/02/2024", "n": NaN}, {"day": "05/01/2024", "n": 1.5}]')
    assert query_data(tmp_path, "FROM t").data["rows"] == [["2024-02-17", None], ["2024-01-05", 1.5]]


def test_error_cells_are_named_for_the_sheet_that_has_them(tmp_path):
    rows = [["name", "n"], ["a", 1]]
    write_workbook(tmp_path / "book.xlsx", {"Good": rows, "Bad": [*rows, ["b", "#DIV/0!"]]})
    reply = query_data(tmp_path, "SELECT sum(n) FROM 'book.xlsx#Bad'")
    assert reply.data["rows"] == [[1]]
    assert "`B3 #DIV/0!`" in reply.text
    assert "#DIV/0!" not in query_data(tmp_path, "FROM 'book.xlsx#Good'").text
