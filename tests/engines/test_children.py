"""The processes that Java and .NET programs start."""

import signal

import psutil
import pytest

from profiles import codes, launches, scenario
from running import BUILD, TARGETS, without_ours

CLASS_PATH = ["-cp", f"{BUILD}/tests/engines/family.jar:{TARGETS}/lib/*"]
PARENTS = {
    "java": ["java", *CLASS_PATH, "Parent", 0, "--"],
    "dotnet": ["dotnet", BUILD / "tests/engines/Parent/Parent.dll"],
}
"""Each runs the command that follows it, and does not touch the GPU itself."""


def runtimes(report):
    return [process["runtime"] for process in report["processes"]]


@pytest.mark.parametrize("parent", PARENTS)
def test_a_hosted_programs_child_is_profiled(shell, cuda, parent):
    outcome, report = shell.profile(*PARENTS[parent], "java", *CLASS_PATH, "Spin", 20)
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (20, 20, 0))
    assert runtimes(report) == ["jvm"]


@pytest.mark.parametrize("parent", PARENTS)
def test_a_child_that_never_touches_the_gpu_is_undisturbed_and_leaves_nothing(shell, cuda, parent):
    command, *arguments = *PARENTS[parent], "sh", "-c", "echo out; echo error >&2; ls /proc/self/fd; exit 5"
    outcome, report = shell.profile(command, "--quiet", *arguments)
    assert without_ours(outcome) == shell.run(command, *arguments)
    assert (outcome.status, report["processes"]) == (5, [])


def test_a_hosted_program_and_its_children_share_a_run(shell, cuda):
    children = ["--", *scenario("queued", 4), "--", "true"]
    outcome, report = shell.profile("java", *CLASS_PATH, "Parent", 30, *children)
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (34, 34, 0))
    assert runtimes(report) == ["jvm", "native"]


@pytest.mark.parametrize("command", [["exec", "java"], ["java"]], ids=["exec", "hosted"])
def test_sigterm_reaches_the_jvms_that_a_test_runner_forked(shell, cuda, command):
    forks = [word for count in (100, 200) for word in ("--", "java", *CLASS_PATH, "Spin", count, "stay")]
    child = shell.start(*shell.profiling(*command, *CLASS_PATH, "Parent", 0, *forks))
    pids = [int(child.wait_for("ready").split()[1]) for _ in range(2)]
    child.signal(signal.SIGTERM)
    assert child.finish().status == 143
    report = shell.report("run.iprof")
    assert (report["verdict"], launches(report), codes(report)) == ("complete", (300, 300, 0), [])
    assert {each["pid"]: each["exit"]["status"] for each in report["processes"]} == dict.fromkeys(pids, 143)
    assert not any(map(psutil.pid_exists, pids))
