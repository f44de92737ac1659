"""`env` and `merge`."""

import os
import shlex
import shutil
import signal

from profiles import codes, kernels, launches, scenario, stored
from running import PROFILER, until

UNRECORDED = ["env", "INTEROP_PROF_SPOOL=/proc/none", *scenario("queued", 1)]


def record(shell, spool, *command, **options):
    script = f'eval "$({PROFILER} env "$0")" && exec "$@"'
    outcome = shell.run("sh", "-c", script, spool, *command, **options)
    assert (outcome.status, outcome.stderr) == (0, "")


def test_processes_that_we_do_not_start_record_into_a_spool(shell, cuda):
    record(shell, "a spool", *scenario("queued", 3), env={"SLURM_PROCID": 4})
    record(shell, "a spool", *scenario("graph"))
    report = shell.report("a spool")
    assert (report["verdict"], launches(report), report["exit"]) == ("complete", (8, 8, 0), None)
    assert [(each["rank"], each["exit"]["status"]) for each in report["processes"]] == [(4, 0), (None, 0)]


def test_plain_variables_suit_env(shell, double):
    variables = shell.profiler("env", "--plain", "spool").stdout.splitlines()
    assert codes(shell.report("spool")) == ["gpu-unused"]
    assert shell.run("env", *variables, *scenario("queued", 2)).status == 0
    assert launches(shell.report("spool")) == (2, 2, 0)


def test_without_a_supervisor_an_unwritable_spool_is_said_on_stderr(shell, double):
    variables = shell.profiler("env", "--plain", "spool").stdout.splitlines()
    outcome = shell.run("env", *variables, "INTEROP_PROF_SPOOL=/proc/none", *scenario("queued", 2))
    assert (outcome.status, "is not recorded" in outcome.stderr) == (0, True)


def test_env_refuses_a_folder_that_cannot_work(shell):
    assert [shell.profiler("env", folder).status for folder in ("/proc/none", "a:b")] == [125, 125]


def test_merge_joins_runs_and_spools_and_counts_each_process_once(shell, double):
    shell.profiler("exec", "-o", "a.iprof", *scenario("everything"), env={"OMPI_COMM_WORLD_RANK": 1})
    shell.profiler("exec", "-o", "empty.iprof", "true")
    record(shell, "spool", *scenario("queued", 4))
    assert shell.profiler("merge", "-o", "ab.iprof", "spool", "a.iprof", "empty.iprof").status == 0
    assert shell.profiler("merge", "-o", "all.iprof", "a.iprof", "ab.iprof", "spool", "a.iprof").status == 0
    report = shell.report("all.iprof")
    assert report == shell.report("ab.iprof")
    assert (report["verdict"], launches(report), report["exit"]) == ("complete", (7, 7, 0), None)
    assert kernels(report) == {"spin": 6, "tiles::reverse<float, 64>": 1}
    assert [process["rank"] for process in report["processes"]] == [1, None]
    assert report["processes"][0] == shell.report("a.iprof")["processes"][0]
    by_wall_clock = (
        "SELECT rank FROM work JOIN processes USING (process) "
        "WHERE op = 'launch' ORDER BY origin_ns + start_ns"
    )
    assert stored(shell.folder / "all.iprof", by_wall_clock) == [(1,)] * 3 + [(None,)] * 4


def test_a_merged_run_keeps_each_parts_losses(shell, double):
    shell.profiler("exec", "-o", "a.iprof", *scenario("queued", 1))
    shell.profiler("exec", "-o", "b.iprof", *UNRECORDED)
    shell.profiler("merge", "-o", "all.iprof", "a.iprof", "b.iprof")
    report = shell.report("all.iprof")
    assert (report["verdict"], codes(report)) == ("partial", ["process-unrecorded"])


def test_merge_loses_no_file(shell):
    shell.profiler("exec", "-o", "a.iprof", "true")
    before = (shell.folder / "a.iprof").read_bytes()
    assert shell.profiler("merge", "-o", "a.iprof", "a.iprof").status == 125
    assert shell.profiler("merge", "--force", "-o", "a.iprof", "a.iprof", "missing.iprof").status == 125
    assert [path.read_bytes() for path in shell.folder.iterdir()] == [before]


def line(*command):
    return shlex.join(map(str, command))


def test_a_run_that_could_not_be_saved_is_recovered_as_it_was(shell, double):
    (shell.folder / "out").mkdir()
    script = f"{line(*scenario('queued', 2))}; {line(*UNRECORDED)}; rmdir out; touch out; exit 3"
    outcome = shell.profiler("exec", "-o", "out/a.iprof", "sh", "-c", script, "--token=hunter2")
    *_, spool = printed = shlex.split(outcome.stderr.rpartition("interop-prof ")[2])
    assert shell.profiler(*printed).status == 0
    for report in map(shell.report, ("FILE", spool)):
        assert (report["verdict"], codes(report)) == ("partial", ["process-unrecorded"])
        assert (report["exit"]["status"], launches(report)) == (3, (2, 2, 0))
        assert report["command"].endswith("'--token=***'")


def test_a_killed_supervisor_leaves_what_it_had_heard(shell, double):
    child = shell.start(*shell.profiling("exec", "sh", "-c", f"{line(*UNRECORDED)}; echo ready; read never"))
    child.wait_for("ready")
    [spool] = shell.spools.iterdir()
    until(lambda: b"process_unrecorded" in (spool / "journal").read_bytes())
    os.kill(child.process.pid, signal.SIGKILL)
    assert codes(shell.report(spool)) == ["process-unrecorded"]


def test_merge_keeps_the_fuller_copy_of_a_process(shell, double):
    variables = shell.profiler("env", "--plain", "--no-library-links", "spool").stdout.splitlines()
    child = shell.start("env", *variables, *scenario("streaming", 50))
    child.wait_for("ready")
    child.signal(signal.SIGSTOP)
    assert shell.profiler("merge", "-o", "early.iprof", "spool").status == 0
    early = shell.report("early.iprof")
    child.signal(signal.SIGTERM)
    child.signal(signal.SIGCONT)
    child.finish()
    whole = shell.report("spool")
    assert ("process-running" in codes(early), "process-running" in codes(whole)) == (True, False)
    [calls] = shutil.copytree(shell.folder / "spool", shell.folder / "cut", symlinks=True).glob("*/call")
    os.truncate(calls, 640)
    for sources in (["early.iprof", "spool"], ["cut", "spool", "early.iprof"], ["early.iprof", "all.iprof"]):
        assert shell.profiler("merge", "--force", "-o", "all.iprof", *sources).status == 0
        assert shell.report("all.iprof") == whole
