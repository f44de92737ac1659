"""The agent where a JVM is least forgiving, and the pauses that it reports."""

import re
from collections import Counter

import pytest

from interop_prof import open_run
from java.site_programs import at, counts, program, sites, stacks
from matrices import matrix
from profiles import launch_times, stored

FAILED = "error IS NOT NULL"
GARBAGE_COLLECTORS = ["-XX:+UseG1GC", "-XX:+UseParallelGC", "-XX:+UseSerialGC", "-XX:+UseZGC"]


def reason(text):
    return [(f"({text})", None, None)]


@matrix("collector", GARBAGE_COLLECTORS, quick=["-XX:+UseG1GC", "-XX:+UseParallelGC"])
def test_critical_regions_under_heavy_collection(shell, cuda, each_java, collector):
    outcome, report = shell.profile("java", collector, "-Xmx64m", *program("CriticalRegions"))
    copies = int(re.search(r"^copies (\d+)", outcome.stdout, re.MULTILINE)[1])
    assert counts(report["copies"][0]) == {at("CriticalRegions.copy", "critical"): copies}
    written = "SELECT count(DISTINCT stack) FROM calls WHERE op = 'copy'"
    assert stored(shell.folder / "run.iprof", written) == [(200,)]
    assert report["pauses"]["count"] > 0


def test_the_first_call_may_be_in_a_critical_region(shell, cuda, each_java):
    outcome, _ = shell.profile("java", "-Xcheck:jni", *program("Native", "critical-region"))
    assert sites(shell, FAILED)[0] == at("Native.main", "first")
    assert "Calling other JNI functions in the scope" not in outcome.stdout + outcome.stderr


def test_checked_jni_has_nothing_to_say_about_a_deep_stack(shell, cuda, each_java):
    command = ("-Xcheck:jni", *program("Recursion", 200))
    outcome, _ = shell.profile("java", *command)
    assert outcome.stdout == shell.run("java", *command).stdout
    assert "JNI local refs" not in outcome.stdout + outcome.stderr
    assert [len(stack) for stack in stacks(shell, "op = 'launch'")] == [202, 202]


def test_the_first_call_may_be_on_an_unknown_thread(shell, cuda, each_java):
    shell.profile("java", *program("Native", "unknown-thread"))
    assert stacks(shell, FAILED) == [reason("thread unknown to the JVM")]
    assert sites(shell, "op = 'launch'") == [at("Gpu.launch", "launch")]


def test_a_call_after_the_jvm_has_ended(shell, cuda, each_java):
    outcome, _ = shell.profile("java", *program("Native", "after-end"))
    assert (outcome.status, stacks(shell, FAILED)) == (0, [reason("JVM has ended")])


def test_unloaded_classes_keep_their_own_lines(shell, cuda, each_java):
    _, report = shell.profile("java", "--fold", "sites.Gpu", *program("Unloading"))
    expected = {at("Unloading.Once.run", "once"): 10, at("Unloading.Twice.run", "twice"): 20}
    assert counts(report["kernels"][0]) == expected


def test_virtual_threads(shell, cuda, modern_program):
    shell.profile("java", "--fold", "sites.Gpu", *modern_program("VirtualThreads"))
    expected = {at("VirtualThreads.work", mark): 1000 for mark in ("before-yield", "after-yield")}
    assert Counter(sites(shell, "op = 'launch'")) == expected
    launchers = "SELECT threads.name FROM calls JOIN threads USING (thread) WHERE op = 'launch'"
    names = {name for (name,) in open_run(shell.folder / "run.iprof").query(launchers)}
    assert all(name is None or name.startswith("ForkJoinPool") for name in names)


def test_foreign_function_calls(shell, cuda, java_25):
    outcome, _ = shell.profile("java", *program("Downcalls", jar="sites-modern"))
    assert outcome.status == 0
    plain, critical = stacks(shell, "op = 'synchronise'")
    assert (plain, critical) == ([at("Downcalls.main", "downcall")], reason("critical downcall"))


@pytest.mark.parametrize("options", [(), ("--no-call-sites",)], ids=["call-sites", "no-call-sites"])
def test_pauses_are_on_the_clock_of_the_calls(shell, cuda, each_java, options):
    outcome, report = shell.profile("java", *options, "-XX:+UseSerialGC", "-Xmn256m", *program("Pauses"))
    run = shell.folder / "run.iprof"
    first, second = launch_times(run)
    (start, duration), (last_start, _) = stored(run, "SELECT start_ns, duration_ns FROM pauses ORDER BY 1")
    assert first < start < start + duration < second < last_start
    assert 100_000 < duration < int(outcome.stdout)
    assert report["pauses"]["count"] == 2
