"""`exec`: every descendant is profiled, and the others are left alone."""

import os
import shlex
import shutil
import signal
import sys

import psutil
import pytest

from profiles import codes, launch_times, launches, message, scenario
from running import TARGETS, until, without_ours


def line(*command):
    return shlex.join(map(str, command))


def program_of(child):
    [program] = [
        each for each in psutil.Process(child.process.pid).children(True) if each.name() == "cuda_scenarios"
    ]
    return program


def test_a_wrapper_scripts_children_are_all_profiled(shell, cuda):
    java = line("java", "-jar", TARGETS / "JCudaVectorAdd.jar")
    dotnet = line("dotnet", TARGETS / "PInvokeVectorAdd/PInvokeVectorAdd.dll")
    script = f"ls /; {line(*scenario('queued', 5))}; {java}; {dotnet}; exit 6"
    outcome, report = shell.profile("exec", "sh", "-c", script)
    assert (outcome.status, report["verdict"], launches(report)) == (6, "complete", (7, 7, 0))
    assert [process["runtime"] for process in report["processes"]] == ["native", "jvm", "clr"]
    assert [process["exit"]["status"] for process in report["processes"]] == [0, *[0 if cuda else 1] * 2]


def test_a_child_that_never_touches_the_gpu_is_undisturbed(shell):
    script = "grep -E '^(Sig(Blk|Ign|Cgt)|Threads)' /proc/self/status; ls /proc/self/fd; kill -TERM $$"
    assert without_ours(shell.profiler("exec", "--quiet", "sh", "-c", script)) == shell.run(
        "sh", "-c", script
    )


def test_a_program_that_records_sees_default_signal_actions(shell, double):
    script = (
        "import ctypes, signal; ctypes.CDLL('libcuda.so.1').cuInit(0); c = ctypes.CDLL(None); "
        "action = (ctypes.c_long * 32)(); c.sigaction(signal.SIGTERM, None, action); "
        "print(action[0], c.signal(signal.SIGHUP, 1), c.signal(signal.SIGHUP, 0), c.signal(signal.SIGHUP, 0))"
    )
    outcome, report = shell.profile("exec", sys.executable, "-c", script)
    assert (outcome.stdout, len(report["processes"])) == ("0 0 1 0\n", 1)


def test_fork_is_safe(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("forks"))
    assert (outcome.stdout, report["verdict"], launches(report)) == ("7 8 -15 ", "complete", (200, 200, 0))
    assert [process["exit"] for process in report["processes"]] == [{"status": 0, "signal": None}]


def test_a_forked_child_records_by_itself(shell, cuda):
    _, report = shell.profile("exec", *scenario("fork-first"))
    assert (report["verdict"], launches(report), len(report["processes"])) == ("complete", (7, 7, 0), 2)


def test_threads_that_still_launch_at_exit_lose_nothing(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("exit-under-threads"))
    assert (outcome.status, report["verdict"]) == (0, "complete")
    assert report["launches"]["seen"] > 4


def test_a_descendant_that_outlives_the_run_makes_it_partial(shell, double):
    script = f"mkfifo said; {line(*scenario('idle', 5))} > said 2>&1 & read ready < said"
    outcome, report = shell.profile("exec", "sh", "-c", script)
    assert (outcome.status, report["verdict"], codes(report)) == (0, "partial", ["process-running"])
    [process] = report["processes"]
    assert (launches(report), process["exit"]) == ((5, 5, 0), None)
    assert psutil.Process(process["pid"]).status() != psutil.STATUS_ZOMBIE


def test_timeout_ends_a_program_that_ignores_sigterm(shell):
    outcome, report = shell.profile(
        "exec", "--timeout", 1, "--exit-wait", 0.1, "sh", "-c", "trap '' TERM; sleep 100"
    )
    assert (outcome.status, report["exit"]) == (124, {"status": 137, "signal": "SIGKILL"})
    assert "stopped by --timeout, " in outcome.stderr
    assert "stopped by --timeout before it touched a GPU" in report["diagnostics"][0]["message"]


def test_timeout_does_not_let_a_script_go_on_to_its_next_command(shell):
    """It would, if its child were signalled first. Many scripts give that many chances."""
    script = "for _ in $(seq 200); do (sleep 0.2; sleep 100; echo went on) & done; wait"
    outcome = shell.profiler("exec", "--quiet", "--timeout", 2, "sh", "-c", script)
    assert (outcome.status, outcome.stdout) == (124, "")


def test_timeout_ends_a_process_that_started_while_the_others_were_killed(shell):
    script = (
        "trap '' TERM; exec > /dev/null 2>&1; while :; do sleep 100 & kill -9 $old; old=$!; sleep 0.001; done"
    )
    outcome, report = shell.profile("exec", "--timeout", 1, "--exit-wait", 0.1, "sh", "-c", script)
    assert outcome.status == 124 and "descendants-left" not in codes(report)


@pytest.mark.parametrize("to_group", [False, True])
def test_a_signal_reaches_the_program_once(shell, to_group):
    script = (
        "import signal; both = {signal.SIGINT, signal.SIGUSR2}\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, both)\n"
        "print('ready', flush=True)\n"
        "while signal.sigwait(both) == signal.SIGINT: print('interrupted', flush=True)"
    )
    child = shell.start(*shell.profiling("exec", sys.executable, "-c", script))
    child.wait_for("ready")
    (child.signal_group if to_group else child.signal)(signal.SIGINT)
    child.wait_for("interrupted")
    child.signal(signal.SIGUSR2)
    assert child.finish().stdout == "ready\ninterrupted\n"


def test_sigkill_while_launches_stream_loses_few_timings(shell, cuda):
    least = 200_000 if cuda else 2000
    child = shell.start(*shell.profiling("exec", *scenario("streaming", least)))
    child.wait_for("ready")
    program_of(child).kill()
    assert child.finish().status == 137
    report = shell.report("run.iprof")
    seen, timed, _ = launches(report)
    # A real driver queues up to 1,024 launches. CUPTI hands over the finished ones from a thread of its own,
    # which a busy machine can keep waiting for several of its periods.
    starts = launch_times(shell.folder / "run.iprof")
    pending = 1024 + sum(start > starts[-1] - 50e6 for start in starts) if cuda else 0
    assert seen >= least and seen - timed <= pending + 320 < least / 4
    assert seen == timed or f"no timing for {seen - timed:,} launch" in message(report, "timings-lost")


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; :', "sh"]])
def test_a_killed_supervisor_leaves_a_readable_spool_and_no_orphan(shell, cuda, wrapper):
    child = shell.start(*shell.profiling("exec", *wrapper, *scenario("queued-then-wait", 500)))
    child.wait_for("ready")
    program = program_of(child)
    os.kill(child.process.pid, signal.SIGKILL)
    until(lambda: not program.is_running() or program.status() == psutil.STATUS_ZOMBIE)
    [spool] = shell.spools.iterdir()
    until(lambda: "process-running" not in codes(shell.report(spool)))
    report = shell.report(spool)
    assert (report["verdict"], launches(report), report["exit"]) == ("complete", (500, 500, 0), None)
    assert report["processes"][0]["exit"] == {"status": 143, "signal": "SIGTERM"}


def test_a_descendant_that_starts_late_is_waited_for_or_named(shell, double):
    _, report = shell.profile("exec", "sh", "-c", f"(sleep 0.3; {line(*scenario('queued', 5))}) &")
    assert (report["verdict"], launches(report)) == ("complete", (5, 5, 0))
    _, report = shell.profile("exec", "sh", "-c", "sleep 100 > /dev/null 2>&1 &")
    assert (codes(report), ": sleep." in message(report, "descendants-left")) == (
        ["descendants-left", "gpu-unused"],
        True,
    )


def test_a_one_shot_handler_that_raises_again(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("one-shot-handler"))
    assert (outcome.status, report["verdict"], launches(report)) == (143, "complete", (500, 500, 0))


def test_a_containers_first_process_still_ignores_sigterm(shell, double):
    if not shutil.which("unshare") or shell.run("unshare", "-rpf", "true").status:
        pytest.skip("needs a pid namespace")
    outcome, report = shell.profile("exec", "--exit-wait", 1000, "unshare", "-rpf", *scenario("raises"))
    assert (outcome.status, report["verdict"]) == (0, "complete")


def test_a_child_with_address_sanitizer_runs(shell):
    source = "int main() { return 7; }"
    if not shutil.which("c++") or shell.run("c++", "-fsanitize=address", "-xc++", "-", stdin=source).status:
        pytest.skip("needs a compiler with AddressSanitizer")
    assert shell.profiler("exec", "./a.out").status == shell.run("./a.out").status


def test_a_process_with_the_variables_of_a_run_that_is_over_says_nothing(shell, double):
    lines = shell.profiler("exec", "--quiet", "env", "-0").stdout.split("\0")[:-1]
    outcome = shell.run("env", *lines, *scenario("queued", 1))
    assert (outcome.status, outcome.stderr) == (0, "")


def test_every_unrecorded_process_is_named(shell, double):
    """A socket may hold only ten messages."""
    script = f"for _ in $(seq 15); do INTEROP_PROF_SPOOL=/proc/none {line(*scenario('queued', 1))}; done"
    assert codes(shell.profile("exec", "sh", "-c", script)[1]) == ["process-unrecorded"] * 15
