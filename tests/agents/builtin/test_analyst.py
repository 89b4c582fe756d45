import re

import duckdb
import pytest

from moot_agents.builtin.analyst import calculate, handle, isolation, query_data
from moot_core import AgentError, File, Job

SALES = "region,revenue\nNorth,1200.50\nSouth,0.10\nNorth,0.20\nEast,\n"


@pytest.fixture
def workspace(tmp_path):
    root = tmp_path / "project"
    (root / "data").mkdir(parents=True)
    (root / "data/sales.csv").write_text(SALES)
    return root


def test_a_named_file_gets_its_profile_and_a_query_that_runs(workspace):
    reply = handle(Job("Summarise sales.csv", workspace=workspace))
    [profile] = reply.data["profiles"]
    region, revenue = profile["columns"]
    assert (profile["rows"], revenue["sum"], revenue["nulls"], revenue["max"]) == (4, 1200.8, 1, 1200.5)
    assert region["commonest"][0] == ["North", 2]
    assert "1200.8" in reply.text
    assert query_data(workspace, profile["example"]).data["rows"][0] == ["North", 1200.7]


@pytest.mark.parametrize(
    "request_",
    [
        "SELECT sum(revenue) FROM 'data/sales.csv';",
        "Could you help with this? select sum(revenue) from sales",
        "Try:\n```sql\nwith sales as (from sales.csv)\nselect sum(revenue) from sales\n```\nThanks!",
        "select sum(revenue) from read_csv_auto('data/sales.csv')",
    ],
)
@pytest.mark.quick_cases(1)
def test_sql_runs_however_it_is_sent(workspace, request_):
    assert query_data(workspace, request_).data["rows"] == [[1200.8]]


def test_files_of_every_kind_and_attachments_join(workspace):
    duckdb.connect().execute(f"COPY (SELECT 'North' AS region, 2 AS a) TO '{workspace}/p.parquet'")
    (workspace / "p.parquet").rename(workspace / "p[1].parquet")
    (workspace / "j.json").write_text('\ufeff{"items": [{"region": "North", "b": 3}]}')
    (workspace / "l.jsonl").write_text('{"region": "North", "c": 4}\r\n\r\n{"region": "West", "c": 0}\r\n')
    sql = "SELECT a, b, c, d FROM 'p[1].parquet' NATURAL JOIN j NATURAL JOIN l NATURAL JOIN sent"
    job = Job(sql, files=[File.of("../sent.tsv", b"region\td\nNorth\t5\n")], workspace=workspace)
    assert handle(job).data["rows"] == [[2, 3, 4, 5]]


@pytest.mark.slow
def test_with_no_file_named_it_profiles_the_attachment_or_lists_the_files(workspace, tmp_path):
    attached = handle(Job("Summarise this", files=[File.of("a.csv", b"n\n1\n2\n")], workspace=workspace))
    assert attached.data["profiles"][0]["columns"][0]["sum"] == 3
    assert [file["path"] for file in query_data(workspace, "What data is there?").data["files"]] == ["data/sales.csv"]
    (tmp_path / "empty").mkdir()
    assert "I found no CSV" in query_data(tmp_path / "empty", "").text


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("FROM '../outside.csv'", "outside the workspace"),
        ("FROM 'link.csv'", "outside the workspace"),
        ("profile link.csv", "outside the workspace"),
        ("FROM 'data/*.csv'", "is a pattern"),
        ("FROM 'file:///outside.csv'", "is a URL"),
        ("FROM '.env.csv'", "off limits"),
        ("FROM '.git/a.csv'", "off limits"),
        ("FROM 'home/a.csv'", "MOOT_HOME"),
        ("SELECT * FROM read_text('.env.csv')", "not allowed"),
        ("SELECT getenv('MOOT_HOME')", "does not exist"),
        ("COPY sales TO 'copy.csv'", "read-only"),
        ("ATTACH 'other.db'", "read-only"),
        ("LOAD json", "read-only"),
        ("SET enable_external_access = true", "read-only"),
        ("SELECT 1; DROP TABLE sales", "read-only"),
        ("SELECT profit FROM sales", "`region` VARCHAR, `revenue` DECIMAL"),
        ("SELECT FROM WHERE", "does not parse"),
        ("describe costs.csv", "Use one of `data/sales.csv`"),
    ],
)
@pytest.mark.quick_cases(1)
def test_a_refusal_names_its_cause_and_nothing_is_written(workspace, monkeypatch, request_, cause):
    for name in ("../outside.csv", ".env.csv", ".git/a.csv", "home/a.csv"):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text("a\n1\n")
    (workspace / "link.csv").symlink_to("../outside.csv")
    monkeypatch.setenv("MOOT_HOME", str(workspace / "home"))
    before = sorted(workspace.parent.rglob("*"))
    with pytest.raises(AgentError, match=re.escape(cause)):
        query_data(workspace, request_)
    assert sorted(workspace.parent.rglob("*")) == before


def test_a_query_has_no_file_access_of_its_own(workspace):
    sql = "SELECT current_setting('enable_external_access'), current_setting('lock_configuration')"
    assert query_data(workspace, sql).data["rows"] == [[False, True]]


def test_rows_time_and_memory_are_bounded(workspace, monkeypatch):
    reply = query_data(workspace, "SELECT * FROM range(1000000000000)")
    assert (len(reply.data["rows"]), reply.data["truncated"]) == (100, True)
    endless = "SELECT sum(hash(range)) FROM range(1000000000000)"
    monkeypatch.setattr(isolation, "SECONDS", 1)
    with pytest.raises(AgentError, match="over 1 s"):
        query_data(workspace, endless)
    monkeypatch.setattr(isolation, "MEGABYTES", 20)
    with pytest.raises(AgentError, match="over 20 MB"):
        query_data(workspace, endless)


def test_a_cell_stays_text_in_the_table(workspace):
    reply = query_data(workspace, "SELECT 'a|<b>' || chr(10) || chr(27) || '[x](y)' AS v")
    assert reply.text.splitlines()[2] == r"| a\|\<b> \[x](y) |"


@pytest.mark.parametrize(
    ("request_", "value"),
    [
        ("what is 17% of 2,340?", 397.8),
        ("(3+4)*12", 84),
        ("0.1 + 0.2", 0.3),
        ("Calculate 2^64", 2**64),
        ("200 + 10%", 220),
        ("-7 % 3", 2),
        ("$1,200.50 divided by 2", 600.25),
        ("round(2.675, 2) × max(1, 2)", 5.36),
        ("square root of 144", 12),
    ],
)
def test_arithmetic(tmp_path, request_, value):
    assert handle(Job(request_, workspace=tmp_path)).data["value"] == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1/0", "divides by zero"),
        ("9**9**9", "over 10"),
        ("sqrt(-1)", "no real value"),
        ("1,5 * 2", "comma in 1,5"),
        ("max(1,200)", "comma in 1,200"),
        ("open('a').read()", "not arithmetic"),
        ("1+" * 300 + "1", "over 500 characters"),
    ],
    ids=range(7),
)
def test_bad_arithmetic_names_its_cause(expression, cause):
    with pytest.raises(AgentError, match=cause):
        calculate(expression)
