import re

import pytest

from running import ROOT


def test_the_manual_lists_each_view_with_its_columns(everything):
    page = (ROOT / "docs/reference/query.md").read_text()
    documented = {
        view: re.findall(r"`(\w+)`", columns)
        for view, columns in re.findall(r"^- `(\w+)`: (.*)$", page, re.M)
    }
    columns = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal"
    public = "(database_name, schema_name) = ('memory', 'main')"
    found = {}
    for view, column in everything.query(f"{columns} AND {public} ORDER BY table_name, column_index"):
        found.setdefault(view, []).append(column)
    assert found == documented


def test_the_examples_of_the_manual_run(everything):
    examples = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/reference/query.md").read_text(), re.S)
    assert len(examples) >= 2
    for sql in examples:
        assert everything.query(sql)


def test_a_table_aligns_numbers_and_shows_null(everything):
    sql = "SELECT name, count(*) AS n, max(method) AS m FROM kernels GROUP BY ALL ORDER BY n"
    assert everything.output("query", sql).splitlines() == [
        "name                       n  m",
        "tiles::reverse<float, 64>  1  -",
        "spin                       2  -",
    ]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT nme FROM kernels", "DESCRIBE kernels"),
        ("FROM launches", "The views are arguments, builds, calls, copies"),
        ("SELEC 1", "syntax error"),
        ("SELECT name::INT FROM kernels", "convert"),
        ("SELECT INTERVAL 2000000000 DAY", "days"),
        ("", "one statement"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("DELETE FROM file.work", "only reads"),
        ("COPY kernels TO 'stolen.csv'", "only reads"),
        ("EXPLAIN ANALYZE COPY kernels TO 'stolen.csv'", "only reads"),
        ("FROM read_text('secret')", "disabled"),
    ],
)
def test_bad_sql_is_refused_and_changes_nothing(everything, shell, sql, words):
    (shell.folder / "secret").write_text("hidden")
    before = {file.name: file.read_bytes() for file in shell.folder.iterdir()}
    outcome = shell.profiler("query", "run.iprof", sql)
    assert (outcome.status, outcome.stdout) == (125, "")
    assert words in outcome.stderr and "damaged" not in outcome.stderr
    assert {file.name: file.read_bytes() for file in shell.folder.iterdir()} == before
