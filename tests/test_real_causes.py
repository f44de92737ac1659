"""A command that the machine hinders says what is in its way, and blames nothing else."""

import os
import shutil

import duckdb
import pytest

from running import PROFILER, ROOT

RUN = ROOT / "tests/runs/format-1.run"


def after(shell, script, *words, **options):
    return shell.run("bash", "-c", f'{script} && exec "$@"', "-", PROFILER, *words, **options)


@pytest.fixture
def on_a_disk(shell):
    """Runs the profiler with a file system of those mount options in the folder `disk`."""
    (shell.folder / "disk").mkdir()
    if not shutil.which("unshare") or shell.run("unshare", "-rm", "mount", "-t", "tmpfs", "x", "disk").status:
        pytest.skip("needs a mount namespace, for a small disk")

    def run(options, *words, **more):
        script = f'mount -t tmpfs -o {options} none disk && "$@"; status=$?; ls -A disk; exit $status'
        return shell.run("unshare", "-rm", "sh", "-c", script, "-", PROFILER, *words, **more)

    return run


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (125, "", 1), outcome
    assert cause in outcome.stderr and "damaged" not in outcome.stderr


@pytest.mark.parametrize("words", [["report"], ["merge", "-o", "b.iprof"]])
def test_a_run_that_a_notebook_has_open(shell, words):
    with duckdb.connect(shutil.copy(RUN, shell.folder / "a.iprof")):
        assert_refused(shell.profiler(*words, "a.iprof"), f"process {os.getpid()} has a.iprof open")


@pytest.mark.parametrize("kilobytes", [100_000, 300_000, 700_000])
def test_a_limit_on_the_address_space(shell, kilobytes):
    """How much is enough depends on the machine."""
    if (outcome := after(shell, f"ulimit -v {kilobytes}", "report", RUN, "-o", "a.txt")).status:
        assert_refused(outcome, "ulimit -v")


@pytest.mark.parametrize("count", [6, 7, 8])
def test_a_limit_on_open_files(shell, count):
    if (outcome := after(shell, f"ulimit -n {count}", "report", RUN)).status:
        assert_refused(outcome, "ulimit -n")


def test_a_fold_that_is_not_text(shell):
    outcome = shell.profiler("report", RUN, "--fold", os.fsdecode(b"\xff"))
    assert (outcome.status, "--fold: '\\udcff' is not valid UTF-8" in outcome.stderr) == (2, True)


@pytest.mark.usefixtures("no_opencl")
@pytest.mark.parametrize("words", [["report", RUN], ["query", RUN, "FROM kernels"], ["doctor"], ["env", "s"]])
def test_a_closed_standard_output(shell, words):
    assert_refused(after(shell, "exec >&-", *words), "standard output is closed")


@pytest.mark.parametrize(
    "words",
    [["report", RUN, "-o", "a.txt"], ["diff", RUN, RUN], ["exec", "test", "!", "-e", "/proc/self/fd/1"]],
)
def test_a_closed_standard_output_that_is_not_needed(shell, words):
    assert after(shell, "exec >&-", *words).status == 0


def test_a_missing_tmpdir(shell):
    outcome = shell.profiler("exec", "true", env={"TMPDIR": "/proc/none", "TEMP": shell.spools})
    assert outcome.status == 0
    assert f"goes to {shell.spools} because TMPDIR (/proc/none) cannot be used: No such" in outcome.stderr


def test_a_full_tmpdir(shell, on_a_disk):
    outcome = on_a_disk("nr_inodes=1", "exec", "true", env={"TMPDIR": "disk", "TEMP": shell.spools})
    assert (outcome.status, "cannot be used: No space left" in outcome.stderr) == (0, True)


@pytest.mark.usefixtures("double")
@pytest.mark.parametrize("inodes", [3, 6])
def test_a_spool_that_runs_out_of_inodes(on_a_disk, inodes):
    outcome = on_a_disk(f"nr_inodes={inodes}", "exec", "true", env={"TMPDIR": "disk"})
    assert_refused(outcome, "cannot make a spool: No space left on device. Free some space or inodes")


@pytest.mark.parametrize(
    ("options", "cure"),
    [("ro", "Make the file system writable"), ("nr_inodes=1", "inodes"), ("size=16k", "Free some space")],
)
@pytest.mark.parametrize("command", ["merge", "report"])
def test_an_output_that_the_disk_refuses(on_a_disk, command, options, cure):
    assert_refused(on_a_disk(options, command, RUN, "-o", "disk/a.html"), cure)
