"""Real programs on both runtimes. The bounds are wide, and benchmarks/account.py has the accuracy."""

import os
import signal
from pathlib import Path

import pytest

from matrices import both_toolchains_are_quick, matrix
from profiles import codes, stored
from running import BUILD, TARGETS, java_library_path

BUILT, SOURCES = BUILD / "tests/account", Path(__file__).with_name("programs")
CLASS_PATH = os.pathsep.join(map(str, [BUILT, TARGETS / "lib/*"]))
JAVA = ["java", java_library_path(BUILT), "-XX:+UseG1GC", "-cp", CLASS_PATH, "Scenes"]
PROGRAMS = {"java": JAVA, "dotnet": ["dotnet", BUILT / "Scenes.dll"]}
WITH_SIGNALS = PROGRAMS | {"java, Parallel": [word.replace("G1", "Parallel") for word in JAVA]}
LENGTH = 400e6

each_runtime = pytest.mark.parametrize("runtime", PROGRAMS)
pytestmark = pytest.mark.usefixtures("double")


def at(runtime, mark):
    source = SOURCES / ("Scenes.java" if runtime == "java" else "Scenes/Scenes.cs")
    [line] = [
        n for n, text in enumerate(source.read_text().splitlines(), 1) if text.endswith(f"// at: {mark}")
    ]
    return source.name, line


def spent(report, place, part):
    return sum(
        line["parts"].get(part, 0)
        for line in report["time"]["lines"]
        if (line["file"], line["line"]) == place
    )


@both_toolchains_are_quick
@each_runtime
def test_running_is_told_from_waiting_and_each_has_its_line(shell, toolchain, runtime):
    outcome, report = shell.profile(*PROGRAMS[runtime], "phases")
    time, hot = report["time"], report["time"]["lines"][0]
    assert sum(time["parts"].values()) == time["elapsed_ns"] > 2.5 * LENGTH
    assert time["host"][0]["method"] == "Scenes.scramble"
    assert spent(report, at(runtime, "scramble"), "host") > LENGTH
    assert 0.8 * LENGTH < spent(report, at(runtime, "sleep"), "waiting") < 1.5 * LENGTH
    assert [(each["file"], each["line"]) for each in hot["callers"]] == [
        at(runtime, "first"),
        at(runtime, "second"),
    ]
    assert "First fix: Speed up Scenes.scramble" in outcome.stderr and "waiting, in Thread." in outcome.stderr
    assert time["samples"]["failed"] * 10 < time["samples"]["taken"]


@matrix("collector", ["Parallel", "Serial", "Z"], quick=["Parallel"])
def test_a_counted_loop_has_its_samples_under_any_collector(shell, toolchain, collector):
    _, report = shell.profile(*(word.replace("G1", collector) for word in JAVA), "phases")
    assert spent(report, at("java", "scramble"), "host") > LENGTH


@each_runtime
def test_a_worker_is_charged_and_not_the_thread_that_waits_for_it(shell, runtime):
    _, report = shell.profile(*PROGRAMS[runtime], "worker")
    assert spent(report, at(runtime, "scramble"), "host") > 0.6 * LENGTH > report["time"]["parts"]["waiting"]


def test_a_virtual_thread_is_sampled(shell):
    shell.use_toolchain("newest")
    assert spent(shell.profile(*JAVA, "virtual")[1], at("java", "scramble"), "host") > 0.6 * LENGTH


@each_runtime
def test_a_wait_belongs_to_the_thread_that_uses_the_gpu(shell, runtime):
    _, report = shell.profile(*PROGRAMS[runtime], "bystanders")
    assert spent(report, at(runtime, "await"), "waiting") > 0.6 * LENGTH
    idle = "SELECT median(n) FROM (SELECT count(thread) AS n FROM samples WHERE NOT running GROUP BY thread)"
    assert stored(shell.folder / "run.iprof", idle)[0][0] <= 3, "an idle thread is walked again and again"


@each_runtime
def test_start_up_has_lines_only_where_the_runtime_is_hosted(shell, runtime):
    _, hosted = shell.profile(*PROGRAMS[runtime], "early")
    assert spent(hosted, at(runtime, "scramble"), "start-up") > 0.6 * LENGTH
    assert "before the first GPU call" in hosted["time"]["first_fix"]
    assert stored(shell.folder / "run.iprof", "SELECT min(start_ns) < 0.5 * 400e6 FROM calls") == [(True,)]
    _, started = shell.profile("exec", *PROGRAMS[runtime], "early")
    assert started["time"]["parts"]["start-up"] > LENGTH and not spent(
        started, at(runtime, "scramble"), "start-up"
    )


@pytest.mark.parametrize("runtime", WITH_SIGNALS)
def test_no_system_call_is_interrupted(shell, toolchain, runtime):
    outcome, report = shell.profile(*WITH_SIGNALS[runtime], "naps")
    assert (outcome.stdout, report["time"]["samples"]["taken"] > 20) == ("0 interrupted\n", True)


def test_a_suspension_for_a_sample_is_no_gc_pause(shell):
    _, report = shell.profile(*PROGRAMS["dotnet"], "phases", env={"DOTNET_GCgen0size": "10000000"})
    assert (report["pauses"]["count"], report["time"]["parts"]["gc-pause"]) == (0, 0)
    assert report["time"]["samples"]["taken"] > 20


@each_runtime
def test_samples_survive_sigkill(shell, runtime):
    child = shell.start(
        *shell.profiling(*PROGRAMS[runtime][:1], *shell.reporting(), *PROGRAMS[runtime][1:], "endless")
    )
    child.wait_for("computed")
    [record] = shell.spools.rglob("process")
    os.kill(int.from_bytes(record.read_bytes()[4:8], "little"), signal.SIGKILL)
    report = shell.reported(child.finish())
    assert (
        report["exit"]["signal"] == "SIGKILL"
        and spent(report, at(runtime, "scramble"), "host") > 0.5 * LENGTH
    )


@pytest.mark.parametrize("runtime", WITH_SIGNALS)
def test_threads_exceptions_and_unloading_come_and_go(shell, toolchain, runtime):
    outcome, report = shell.profile(*WITH_SIGNALS[runtime], "churn")
    assert (outcome.status, outcome.stdout) == (0, "survived\n")
    assert any(line["method"] == "Scenes.stumble" for line in report["time"]["host"])


def test_java_does_not_see_the_sampling_thread(shell, toolchain):
    stock, (profiled, _) = shell.run(*JAVA, "threads"), shell.profile(*JAVA, "threads")
    assert sorted(profiled.stdout.splitlines()) == sorted(stock.stdout.splitlines()) != []


@each_runtime
def test_samples_can_be_turned_off(shell, runtime):
    command, *rest = PROGRAMS[runtime]
    outcome, report = shell.profile(command, "--no-host-samples", *rest, "phases")
    assert (report["time"]["samples"], report["time"]["host"], codes(report)) == (None, [], ["no-work"])
    assert report["time"]["parts"]["host"] > 2.4 * LENGTH and "host code or waiting" in outcome.stderr
    assert stored(shell.folder / "run.iprof", "FROM samples") == []


def test_main_can_still_set_the_runtimes_switches(shell, toolchain):
    usual = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": None}
    assert shell.profile(*PROGRAMS["dotnet"], "switches", env=usual)[0].stdout == "31\n"


def test_an_assembly_from_memory_has_its_methods(shell, toolchain):
    hot = shell.profile(*PROGRAMS["dotnet"], "copy")[1]["time"]["host"][0]
    assert hot["method"] == "Scenes.scramble"
