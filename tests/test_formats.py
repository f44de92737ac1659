"""Files that a release wrote keep their meaning. tests/runs/README.md says where each comes from."""

import json
import lzma
import shutil

import duckdb
import pytest

from interop_prof import open_run
from interop_prof.analysis.run import analyse
from interop_prof.reports.json_report import document
from interop_prof.runfile import formats
from profiles import kernels, launches, scenario, stored
from running import ROOT

KEPT = ROOT / "tests/runs/format-1"
NAMES = sorted(file.stem for file in KEPT.glob("*.json"))


@pytest.fixture
def kept(tmp_path):
    def unpack(name):
        (path := tmp_path / f"{name}.iprof").write_bytes(lzma.decompress((KEPT / f"{name}.xz").read_bytes()))
        return path

    return unpack


def read(path):
    with analyse(path) as analysis:
        return json.loads(json.dumps(document(analysis)))


def as_released(value, released):
    """Without the keys that were added since. A sum of fractions depends on its order, so it is rounded."""
    if isinstance(value, dict) and isinstance(released, dict):
        return {key: as_released(value[key], released[key]) for key in released if key in value}
    if isinstance(value, list) and isinstance(released, list) and len(value) == len(released):
        return list(map(as_released, value, released))
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def alter(run, sql):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{run}' AS run; USE run; {sql}")


@pytest.mark.parametrize("name", NAMES)
def test_a_kept_run_gives_the_json_of_its_release(kept, name):
    released = json.loads((KEPT / f"{name}.json").read_text())
    assert as_released(read(kept(name)), released) == released


def test_the_kept_runs_cover_each_kind():
    assert {"cuda", "opencl", "counters", "arguments", "killed", "merged"} <= set(NAMES)


def test_a_kept_baseline_matches_its_run_and_is_written_the_same(kept, tmp_path):
    run = open_run(kept("arguments"))
    run.assert_matches_baseline(KEPT / "arguments.baseline")
    run.assert_matches_baseline(tmp_path / "again", update=True)
    assert (tmp_path / "again").read_text() == (KEPT / "arguments.baseline").read_text()


@pytest.mark.parametrize("report_format", ["text", "html", "perfetto", "cuda-profile", "csv"])
def test_opening_changes_nothing_even_in_a_read_only_folder(shell, kept, report_format):
    (folder := shell.folder / "archive").mkdir()
    run = shutil.move(kept("merged"), folder / "run.iprof")
    run.chmod(0o444)
    folder.chmod(0o555)
    before = run.read_bytes(), run.stat().st_mtime_ns, folder.stat().st_mtime_ns
    outcome = shell.profiler("report", run.name, "--format", report_format, cwd=folder)
    # Modes do not stop root, but the folder's time shows a file that came and went.
    after = run.read_bytes(), run.stat().st_mtime_ns, folder.stat().st_mtime_ns
    folder.chmod(0o755)
    assert (outcome.status, after == before, list(folder.iterdir())) == (0, True, [run])


def test_merge_and_diff_take_mixed_formats(shell, cuda, kept):
    old = kept("arguments")
    _, new = shell.profile("exec", *scenario("queued", 3))
    assert shell.profiler("merge", "-o", "both.iprof", old, "run.iprof").status == 0
    both = shell.folder / "both.iprof"
    assert stored(both, "SELECT format FROM run") == [(formats.FORMAT,)]
    report = read(both)
    assert (launches(report), kernels(report)) == ((4, 4, 0), {"add": 1, **kernels(new)})
    recorded = "SELECT list_contains(recorded, 'calls.arguments'), list_contains(recorded, 'pauses')"
    assert stored(both, f"{recorded} FROM processes ORDER BY process") == [(True, True), (False, False)]
    changes = json.loads(shell.profiler("diff", old, "run.iprof", "--format", "json").stdout)["kernels"]
    assert {change["name"]: change["status"] for change in changes} == {"add": "gone", "spin": "new"}


def test_a_table_that_a_process_lacks_is_not_recorded(shell, cuda, kept):
    old = read(kept("opencl"))
    unrecorded = {what: [old["processes"][0]["id"]] for what in ("implicit_copies", "modules", "time")}
    assert (old["implicit_copies"], old["time"], old["not_recorded"]) == (None, None, unrecorded)
    _, new = shell.profile("exec", *scenario("queued", 1))
    assert (new["implicit_copies"], new["not_recorded"]) == ([], {})
    merged = shell.profiler("merge", "-o", "both.iprof", kept("opencl"), "run.iprof")
    assert "Implicit copies were not recorded for 1 of 2 processes." in merged.stderr
    assert "The elapsed time was not recorded for 1 of 2 processes." in merged.stderr
    assert read(shell.folder / "both.iprof")["time"]["parts"] == new["time"]["parts"]
    assert read(shell.folder / "both.iprof")["not_recorded"] == unrecorded


def test_what_a_process_did_not_record_is_unknown_and_not_zero(kept):
    with analyse(kept("cuda")) as native, analyse(kept("arguments")) as java:
        assert (native.totals.pauses, java.totals.pauses.count) == (None, 0)
        assert [run.is_recorded("calls.arguments") for run in (native, java)] == [False, True]
        assert [java.is_recorded(name) for name in ("work", "processes.recorded")] == [True, False]


@pytest.fixture
def current(shell, kept):
    assert shell.profiler("merge", "--quiet", "-o", "current.iprof", kept("arguments")).status == 0
    return shell.folder / "current.iprof"


def test_a_column_that_a_file_lacks_reads_as_not_recorded(current):
    expected = read(current)
    alter(current, "ALTER TABLE processes DROP COLUMN recorded")
    assert read(current) == expected | {"pauses": None} != expected


def test_a_format_that_has_grown_since_is_read_but_not_merged(shell, current):
    expected = read(current)
    alter(current, "CREATE TABLE moods (process INT); ALTER TABLE work ADD COLUMN colour TEXT")
    assert read(current) == expected
    outcome = shell.profiler("merge", "-o", "lossy.iprof", current)
    assert (outcome.status, "moods.process" in outcome.stderr, "Upgrade" in outcome.stderr) == (
        125,
        True,
        True,
    )


@pytest.mark.parametrize("number", range(1, formats.FORMAT + 1))
def test_a_schema_is_understood_as_duckdb_understands_it(number):
    made = {}
    with duckdb.connect() as connection:
        columns = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"
        for table, *column in connection.execute(formats.schema(number)).execute(columns).fetchall():
            made.setdefault(table, []).append(tuple(column))
    assert {table: list(columns.items()) for table, columns in formats.tables(number).items()} == made


def test_the_schema_of_format_1_is_that_of_its_files(kept):
    columns = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE database_name = 'run'"
    declared = {(table, *column) for table, each in formats.tables(1).items() for column in each.items()}
    assert set(stored(kept("cuda"), columns)) == declared
