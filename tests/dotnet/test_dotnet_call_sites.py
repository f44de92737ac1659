"""Every call from .NET is charged to the line that made it."""

import re
import shutil
import signal
from collections import Counter

import pytest

from interop_prof_dotnet.call_sites import LIBRARY
from matrices import both_toolchains_are_quick
from profiles import codes, launches, message, stored
from running import BUILD, PROGRAMS, ROOT, TARGETS

SITES = BUILD / "tests/dotnet/Sites/Sites.dll"
SOURCES = ROOT / "tests/dotnet/programs/Sites"
NO_PROFILER = {"DOTNET_EnableDiagnostics": "0"}


def marks(path):
    """The comment at the end of each line of code, by the line's number."""
    lines = enumerate(path.read_text().splitlines(), 1)
    return {number: found[1] for number, text in lines if (found := re.search(r"\S // (.+)", text))}


def mark(line):
    return marks(SOURCES / "Program.cs").get(line, line)


def sites(report):
    [kernel] = report["kernels"]
    return kernel["call_sites"]


def counts(report):
    return {mark(site["line"]): site["count"] for site in sites(report)}


def three_lines(rounds):
    return {"direct": 5 * rounds, "wrapped often": 3 * rounds, "wrapped seldom": 2 * rounds}


@pytest.fixture
def query(shell):
    return lambda sql: stored(shell.folder / "run.iprof", sql)


@pytest.fixture
def own_frames(query):
    """For each call that meets a condition, the method and the mark of its innermost frame of the user's."""

    def find(condition):
        rows = query(
            "SELECT arg_min((method, line), depth) FROM calls JOIN frames USING (process, stack) "
            f"WHERE library IS NULL AND {condition} GROUP BY calls.rowid"
        )
        return Counter((method, mark(line)) for [(method, line)] in rows)

    return find


@pytest.fixture
def profile_sites(shell, cuda):
    def run(*arguments, options=(), **more):
        outcome, report = shell.profile("dotnet", *options, SITES, *arguments, **more)
        assert (outcome.status, report["verdict"], codes(report)) == (0, "complete", []), outcome
        return report

    return run


def test_a_million_launches_from_three_lines_on_four_threads(toolchain, profile_sites, query):
    assert counts(profile_sites("lines", 25_000)) == three_lines(100_000)
    # The grid's size says which line launched, so no two mistakes cancel.
    rows = query(
        "SELECT DISTINCT line, global_x FROM work JOIN frames USING (process, stack) "
        "WHERE method = 'Acme.Program.ThreeLines'"
    )
    expected = [("direct", 1), ("wrapped often", 2), ("wrapped seldom", 3)]
    assert sorted((mark(line), size) for line, size in rows) == expected
    assert query("SELECT count(DISTINCT stack) FROM calls")[0][0] < 30


@both_toolchains_are_quick
def test_code_that_is_optimised_from_the_start(toolchain, profile_sites):
    report = profile_sites("lines", 500, env={"DOTNET_TieredCompilation": "0"})
    assert counts(report) == three_lines(2000)


def test_while_collections_run(toolchain, profile_sites):
    report = profile_sites("under-collections")
    assert counts(report) == three_lines(2000)
    assert report["pauses"]["count"] > 0


def test_a_known_stack_takes_no_system_call(shell, double):
    command = (PROGRAMS / "count_system_calls", shutil.which("dotnet"), SITES, "main-thread")
    few, many = (int(shell.profile("exec", *command, rounds)[0].stdout) for rounds in (1000, 11_000))
    assert many - few < 100_000 / 20


def test_a_frame_that_the_jit_removed_is_charged_to_its_caller(toolchain, profile_sites):
    assert counts(profile_sites("inlining")) == {"calls inlined": 100, "calls tail-calling": 100}


def test_exact_call_sites_keeps_every_frame(toolchain, profile_sites):
    report = profile_sites("inlining", options=["--exact-call-sites"])
    assert counts(report) == {"inlined": 100, "tail-calling": 100}


def test_every_kind_of_call(shell, cuda, toolchain, own_frames):
    shell.profile("dotnet", SITES, "operations")
    found = own_frames("(op IN ('allocate', 'copy', 'synchronise', 'free') OR error IS NOT NULL)")
    expected = ("allocate", "copy in", "copy out", "synchronise", "free", "fail")
    assert found == {("Acme.Program.Operations", name): 1 for name in expected}


def test_recursion_keeps_its_depth_up_to_a_limit(profile_sites, query):
    profile_sites("recursion")
    rows = query(
        "SELECT any_value(global_x), count(*) FILTER (method LIKE '%Descend'), arg_max(method, depth) "
        "FROM work JOIN frames USING (process, stack) GROUP BY work.rowid"
    )
    *shallow, deep = sorted(rows)
    assert Counter(shallow) == {(depth, depth, "Acme.Program.Main"): 40 for depth in range(1, 31)}
    assert deep[1] > 1000
    assert deep[2] == "(deeper frames are left out)"


def test_methods_read_as_they_were_written(toolchain, profile_sites):
    found = {site["line"]: site["method"] for site in sites(profile_sites("spellings"))}
    assert found == {line: f"Acme.{name}" for line, name in marks(SOURCES / "Spellings.cs").items()}


@pytest.mark.parametrize("env", [{}, NO_PROFILER], ids=["notified", "not-notified"])
def test_code_that_takes_the_place_of_unloaded_code(shell, cuda, toolchain, query, env):
    outcome, report = shell.profile("dotnet", SITES, "unloading", env=env)
    assert (outcome.status, codes(report)) == (0, ["call-sites-missing"])  # Emitted code has no lines.
    rows = query(
        "SELECT global_x, regexp_extract(method, 'Round(\\d+)', 1)::INT, count(*) "
        "FROM work JOIN frames USING (process, stack) WHERE method LIKE '%Round%' GROUP BY ALL ORDER BY ALL"
    )
    assert rows == [(number, number, 50) for number in range(1, 21)]


def test_a_thread_that_the_runtime_does_not_know(shell, cuda, own_frames):
    shell.profile("dotnet", SITES, "native-thread")
    assert own_frames("op = 'free'") == {("(no .NET code on this thread)", None): 1}


def test_a_call_that_suppresses_the_gc_transition(shell, cuda, toolchain, own_frames):
    assert shell.profile("dotnet", SITES, "suppressed")[0].status == 0
    assert own_frames("op = 'free'") == {("(called with SuppressGCTransition)", None): 100}
    assert own_frames("op = 'allocate'") == {("Acme.Program.Suppressed", "beside suppressed"): 100}


def test_a_thread_whose_stack_is_nearly_full(shell, cuda):
    _, report = shell.profile("dotnet", SITES, "full-stack")
    assert "For 1, the stack could not be named: too little stack" in message(report, "call-sites-missing")
    [site] = sites(report)
    assert site["method"] == "(too little stack left for a walk)"


@pytest.mark.parametrize("launcher", [("dotnet", SITES), (SITES.with_suffix(""),)], ids=["dotnet", "apphost"])
def test_under_exec(shell, cuda, toolchain, launcher):
    outcome, report = shell.profile("exec", "--quiet", *launcher, "lines", 100)
    assert (outcome.status, re.sub(".*library-linked.*\n", "", outcome.stderr)) == (0, "")
    assert counts(report) == three_lines(400)


def test_with_entry(profile_sites):
    assert counts(profile_sites("lines", 100, options=["--entry", "Program.Main"])) == three_lines(400)


def test_a_crashed_run_has_its_sites(shell, cuda):
    outcome, report = shell.profile("dotnet", SITES, "crash")
    assert outcome.status == 128 + signal.SIGABRT
    assert counts(report) == three_lines(100)


def test_without_a_pdb_a_site_is_a_method(shell, cuda):
    folder = shutil.copytree(SITES.parent, shell.folder / "app", ignore=shutil.ignore_patterns("*.pdb"))
    _, report = shell.profile("dotnet", folder / SITES.name, "lines", 10)
    assert "For 400, the calling method has no line numbers. Keep a" in message(report, "call-sites-missing")
    [site] = sites(report)
    assert (site["method"], site["count"]) == ("Acme.Program.ThreeLines", 400)
    assert (site["file"], site["line"]) == (None, None)


def test_no_call_sites_keeps_the_pauses(profile_sites):
    report = profile_sites("collections", options=["--no-call-sites"])
    assert sites(report) == []
    assert report["pauses"]["count"] >= 2


def test_a_build_without_an_sdk_says_how_to_get_call_sites(shell, cuda):
    alone = shutil.copy(LIBRARY, shell.folder)
    _, report = shell.profile("exec", "env", f"INTEROP_PROF_AGENT_clr={alone}", "dotnet", SITES, "lines", 1)
    assert (report["verdict"], launches(report), sites(report)) == ("complete", (40, 40, 0), [])
    assert "SDK 8" in message(report, "no-call-sites")


def test_opencl(shell, opencl):
    source = (ROOT / "targets/dotnet/OpenCLVectorAdd/Program.cs").read_text()
    line = source[: source.index("clEnqueueNDRangeKernel")].count("\n") + 1
    [site] = sites(shell.profile("dotnet", TARGETS / "OpenCLVectorAdd/OpenCLVectorAdd.dll")[1])
    assert (site["file"], site["line"], site["count"]) == ("Program.cs", line, 1)


def test_a_hot_virtual_call_keeps_its_line(toolchain, profile_sites):
    assert counts(profile_sites("virtual")) == {"virtual": 30_000}


def test_leftover_pointers_into_precompiled_code_are_not_shown_to_the_runtime(shell, cuda):
    outcome, report = shell.profile("dotnet", SITES, "leftovers")
    if "Could not load file or assembly 'System.Private.Xml" in outcome.stderr:
        pytest.skip("this .NET has been trimmed of its XML library")
    assert outcome.status == 0, outcome.stderr
    assert [site["method"] for site in sites(report)] == ["Acme.Leftovers.Copy"]
