import json

import pytest

from interop_prof import units
from interop_prof.runfile.kernel_names import kernel_name
from profiles import scenario
from running import PROFILER


def test_the_summary_fits_a_screen_and_report_repeats_it(shell, cuda):
    outcome = shell.profiler("exec", "-o", "a.iprof", *scenario("everything"))
    lines = outcome.stderr.strip().splitlines()
    assert (outcome.stdout, lines[0]) == ("", "Complete: 3 of 3 launches timed, 4 copies")
    assert len(lines) <= 40 and max(map(len, lines)) <= 110
    assert lines[3].startswith("Elapsed time: ")
    [table] = [number for number, line in enumerate(lines) if line.startswith("Kernel ")]
    assert table <= 24 and lines[table].split()[:7] == [
        "Kernel",
        "Total",
        "Count",
        "Mean",
        "Median",
        "Min",
        "Max",
    ]
    assert lines[table + 1].split()[:4] in (["spin", f"2.0{digit}", "ms", "2"] for digit in range(5))
    assert "interop-prof report a.iprof" in lines[-1]
    assert shell.profiler("report", "a.iprof").stdout.strip().splitlines() == lines[:-2]


def test_quiet_prints_only_losses(shell, double):
    assert shell.profiler("exec", "--quiet", *scenario("many", 10)).stderr == ""
    lossy = shell.profiler("exec", "--quiet", *scenario("many", 10), env={"DOUBLE_DROP_EVERY": 5})
    prefixes = [line.split(": ")[:2] for line in lossy.stderr.splitlines()]
    assert prefixes == [["interop-prof", "timings-lost"], ["interop-prof", "records-dropped"]]


def test_names_cannot_act_on_the_terminal(shell, double):
    outcome = shell.profiler("exec", *scenario("nvtx"))
    assert "\033" not in outcome.stderr and r"\x1b[2Jacross" in outcome.stderr


def test_a_reports_ending_gives_its_format(shell, double):
    shell.profiler("exec", "-o", "a.iprof", "--report", "a.json", "--report=a.TXT", *scenario("queued", 2))
    shell.profiler("report", "a.iprof", "-o", "b.json")
    documents = [json.loads((shell.folder / name).read_text()) for name in ("a.json", "b.json")]
    assert documents == [shell.report("a.iprof")] * 2
    assert (shell.folder / "a.TXT").read_text().startswith("Complete: 2 of 2")
    assert shell.profiler("exec", "--report", "a.doc", "true").status == 2
    assert shell.profiler("report", "a.iprof", "--format", "text", "-o", "a.iprof").status == 125


@pytest.mark.parametrize("report_format", ["text", "json"])
def test_a_closed_pipe_is_no_error(shell, double, report_format):
    shell.profiler("exec", "-o", "a.iprof", *scenario("everything"))
    script = f"set -o pipefail; {PROFILER} report a.iprof --format {report_format} | true"
    outcome = shell.run("bash", "-c", script)
    assert (outcome.status, outcome.stderr) == (0, "")


def test_an_ascii_locale_gets_a_summary(shell, double):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    assert "Complete" in shell.profiler("exec", "-o", "a.iprof", *scenario("nvtx"), env=ascii_only).stderr
    assert "Complete" in shell.profiler("report", "a.iprof", env=ascii_only).stdout


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("add", "add"),
        ("f", "f"),
        ("_Z3addPfS_i", "add"),
        ("_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"),
        ("_Z3mapIZ4mainEUliE_EvT_", "map<main::{lambda(int)#1}>"),
        ("_Z5applyPFviE", "apply"),
        ("_Znot mangled", "_Znot mangled"),
    ],
)
def test_kernel_names(symbol, name):
    assert kernel_name(symbol) == name


def test_units():
    durations = [units.duration(value) for value in (None, 0, 999, 999.7, 12_340, 9_996_000, 4e12)]
    assert durations == ["-", "0 ns", "999 ns", "1.00 µs", "12.3 µs", "10.0 ms", "4000 s"]
    assert [units.counted(1, "copy"), units.counted(2000, "launch")] == ["1 copy", "2,000 launches"]
