"""Where a run is saved, and that none is lost."""

import os
import stat
import zipfile

import pytest

from profiles import launches, scenario
from running import PROFILER, ROOT

MARK = ["sh", "-c", "touch ran"]
RUN = ROOT / "tests/runs/format-1.run"
WRITERS = {
    "exec": lambda file: ["exec", "--force", "-o", file, "true"],
    "--report": lambda file: ["exec", "--report", file, "true"],
    "merge": lambda file: ["merge", "--force", "-o", file, RUN],
    "report": lambda file: ["report", RUN, "-o", file],
    "diff": lambda file: ["diff", RUN, RUN, "-o", file],
}


def names(shell):
    return sorted(path.name for path in shell.folder.iterdir())


def test_the_default_name_is_numbered_when_taken(shell, double):
    for count in (1, 2, 3):
        outcome = shell.profiler("exec", *scenario("queued", count))
    assert names(shell) == ["cuda_scenarios-2.iprof", "cuda_scenarios-3.iprof", "cuda_scenarios.iprof"]
    assert launches(shell.report("cuda_scenarios.iprof")) == (1, 1, 0)
    assert "interop-prof report cuda_scenarios-3.iprof" in outcome.stderr
    assert list(shell.spools.iterdir()) == []


def test_a_named_file_is_replaced_only_by_force(shell):
    (shell.folder / "old.iprof").write_text("precious")
    outcome = shell.profiler("exec", "-o", "old.iprof", *MARK)
    assert (outcome.status, names(shell)) == (125, ["old.iprof"])
    assert "--force" in outcome.stderr
    assert shell.profiler("exec", "-o", "old.iprof", "--force", "true").status == 0
    assert shell.report("old.iprof")["verdict"] == "empty"


def test_a_file_that_appears_during_the_run_is_kept(shell):
    outcome = shell.profiler("exec", "-o", "a.iprof", "sh", "-c", "echo precious > a.iprof")
    assert (shell.folder / "a.iprof").read_text() == "precious\n"
    assert "a-2.iprof" in outcome.stderr


@pytest.mark.parametrize("path", ["/proc/new/a.iprof", "/proc/a.iprof", ".", "/dev/null", "", "x" * 300])
def test_an_unwritable_path_is_found_before_the_program_runs(shell, path):
    outcome = shell.profiler("exec", "--force", "-o", path, *MARK)
    assert (outcome.status, names(shell)) == (125, [])
    assert outcome.stderr.startswith("interop-prof: cannot write") and outcome.stderr.count("\n") == 1


def test_placeholders_expand(shell):
    outcome = shell.profiler("exec", "-o", "%h-%q{RANK}-%p-100%%", "sh", "-c", "echo $$", env={"RANK": 7})
    assert names(shell) == [f"{os.uname().nodename}-7-{outcome.stdout.strip()}-100%"]


@pytest.mark.parametrize("template", ["%q{UNSET_VARIABLE}.iprof", "%z.iprof", "a%"])
def test_a_wrong_placeholder_is_a_usage_error(shell, template):
    assert (shell.profiler("exec", "-o", template, *MARK).status, names(shell)) == (2, [])


@pytest.mark.parametrize("name", ["it's a ?run*.iprof", "md:x", "größe.iprof", os.fsdecode(b"\xff.iprof")])
def test_any_file_name_works(shell, double, name):
    assert shell.profiler("exec", "-o", name, *scenario("queued", 1)).status == 0
    assert launches(shell.report(name)) == (1, 1, 0)


def test_a_run_file_follows_the_umask_and_holds_no_environment(shell, double):
    command = [PROFILER, "exec", "-o", "a.iprof", *scenario("queued", 1)]
    shell.run("sh", "-c", 'umask 027; exec "$@"', "sh", *command, env={"TOKEN": "hunter2"})
    run = shell.folder / "a.iprof"
    assert stat.S_IMODE(run.stat().st_mode) == 0o640
    assert b"cuda_scenarios" in run.read_bytes() and b"hunter2" not in run.read_bytes()


def test_the_default_spool_is_private(shell):
    assert shell.profiler("exec", "sh", "-c", 'stat -c %a "$INTEROP_PROF_SPOOL"').stdout == "700\n"


@pytest.mark.parametrize(("program_status", "status"), [(0, 125), (9, 9)])
def test_a_run_that_cannot_be_saved_keeps_its_spool(shell, double, program_status, status):
    (shell.folder / "out").mkdir()
    script = f'"$@"; rmdir out; touch out; exit {program_status}'
    outcome = shell.profiler("exec", "-o", "out/a.iprof", "sh", "-c", script, "sh", *scenario("queued", 4))
    [spool] = shell.spools.iterdir()
    assert (outcome.status, str(spool) in outcome.stderr) == (status, True)
    assert launches(shell.report(spool)) == (4, 4, 0)


@pytest.mark.parametrize("redirection", ["2>&1 | true", "2> /dev/full", "2>&-"])
def test_a_broken_standard_error_changes_neither_status_nor_reports(shell, redirection):
    script = f"set -o pipefail; {PROFILER} exec --report a.json sh -c 'exit 7' {redirection}"
    outcome = shell.run("bash", "-c", script)
    assert (outcome.status, outcome.stdout, names(shell)) == (7, "", ["a.json", "sh.iprof"])


def test_a_report_never_replaces_a_run_file(shell):
    for name in ("a.iprof", "b.iprof"):
        shell.profiler("exec", "-o", name, "true")
    assert shell.profiler("report", "a.iprof", "--format", "json", "-o", "b.iprof").status == 125
    assert shell.report("b.iprof")["verdict"] == "empty"
    full = shell.run("sh", "-c", f"{PROFILER} report a.iprof > /dev/full")
    assert (full.status, full.stderr.count("\n")) == (125, 1)


def test_a_stale_log_is_found_before_the_program_runs(shell):
    (shell.folder / "a.iprof.wal").touch()
    assert (shell.profiler("exec", "-o", "a.iprof", *MARK).status, names(shell)) == (125, ["a.iprof.wal"])


@pytest.mark.parametrize("writer", WRITERS)
def test_replacing_a_file_keeps_its_mode_and_a_link_to_it(shell, writer):
    (file := shell.folder / "private").touch(0o600)
    (link := shell.folder / "link.json").symlink_to(file.name)
    assert shell.profiler(*WRITERS[writer](link.name)).status == 0
    assert (link.is_symlink(), stat.S_IMODE(file.stat().st_mode)) == (True, 0o600) and file.stat().st_size


@pytest.mark.parametrize("writer", WRITERS)
def test_a_jar_is_never_replaced(shell, writer):
    with zipfile.ZipFile(jar := shell.folder / "app.json", "w") as archive:
        archive.writestr("Main.class", "")
    outcome = shell.profiler(*WRITERS[writer](jar.name))
    assert (outcome.status, "is a program" in outcome.stderr, zipfile.is_zipfile(jar)) == (125, True, True)


@pytest.mark.parametrize("word", ["in.json", "--data=./in.json", "lib:in.json", "@in.json"])
@pytest.mark.parametrize("writer", ["exec", "--report"])
def test_a_file_that_the_program_is_given_is_never_replaced(shell, writer, word):
    (file := shell.folder / "in.json").write_text("precious")
    outcome = shell.profiler(*WRITERS[writer](file.name), word, "x" * 5000)
    assert (outcome.status, "is given" in outcome.stderr, file.read_text()) == (125, True, "precious")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_missing_folder_is_made(shell, writer):
    assert shell.profiler(*WRITERS[writer]("new/er/a.json")).status == 0
    assert (shell.folder / "new/er/a.json").is_file()


def test_a_folder_that_the_program_removes_is_made_again(shell):
    (shell.folder / "target").mkdir()
    assert shell.profiler("exec", "-o", "target/a.iprof", "rmdir", "target").status == 0
    assert (shell.folder / "target/a.iprof").is_file()


def test_a_name_that_ends_in_a_slash_is_a_folder(shell):
    for words in (["exec", "-o", "d/", "true"], ["exec", "-o", "d/", "true"], ["merge", "-o", "d/", RUN]):
        assert shell.profiler(*words).status == 0
    assert {path.name for path in (shell.folder / "d").iterdir()} == {
        "true.iprof",
        "true-2.iprof",
        "merged.iprof",
    }
    assert (shell.profiler("report", RUN, "--format", "json", "-o", "e/").status, names(shell)) == (2, ["d"])


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("path", "cure"), [("file/a.json", "Move the file"), ("loop.json", "Remove the link")]
)
def test_a_path_that_cannot_exist_gets_its_own_cure(shell, writer, path, cure):
    (shell.folder / "file").touch()
    (shell.folder / "loop.json").symlink_to("loop.json")
    outcome = shell.profiler(*WRITERS[writer](path))
    assert (outcome.status, cure in outcome.stderr) == (125, True), outcome
