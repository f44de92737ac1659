"""Real programs that mark ranges, on both runtimes."""

import os
import zipfile

import pytest

from matrices import both_toolchains_are_quick, matrix
from profiles import codes, stored
from running import BUILD, TARGETS, without_ours

BUILT, MS = BUILD / "tests/ranges", 1_000_000
SET_UP = "set-up é🚀"
REQUESTS = {SET_UP: 1, "inner": 20} | {f"request {number}": 5 + 5 * number for number in (1, 2, 3, 4)}

each_runtime = pytest.mark.parametrize("runtime", ["java", "dotnet"])


@pytest.fixture
def jar(shell):
    return shell.profiler("path", "java-api").stdout.removesuffix("\n")


@pytest.fixture
def phases(runtime, jar):
    class_path = os.pathsep.join(map(str, [BUILT, TARGETS / "lib/*", jar]))
    return ["java", "-cp", class_path, "Phases"] if runtime == "java" else ["dotnet", BUILT / "Phases.dll"]


def ranges(report):
    return {row["name"]: row for row in report["ranges"]}


def launches(report):
    return {row["name"]: row["launches"] for row in report["ranges"]}


@both_toolchains_are_quick
@each_runtime
def test_ranges_nest_and_own_their_work_whenever_it_runs(shell, cuda, toolchain, phases):
    outcome, report = shell.profile(*phases, "steps")
    assert (outcome.status, report["verdict"], codes(report)) == (0, "complete", []), outcome
    assert launches(report) == {SET_UP: 1, "all": 63, "step": 43, "enqueue": 1}
    step, enqueue = ranges(report)["step"], ranges(report)["enqueue"]
    assert enqueue["parts"]["kernels"] == enqueue["gpu_ns"] >= 39 * MS
    assert step["count"] == 20 and MS <= step["median_ns"] < 300 * MS <= step["p99_ns"]
    assert sum(step["parts"].values()) == pytest.approx(step["total_ns"], rel=0.01)
    slowest = step["slowest"]
    assert (slowest["number"], slowest["launches"], slowest["usual"]["launches"]) == (13, 5, 2)
    assert (slowest["part"], slowest["site"]["method"]) == ("host", "Phases.scramble")
    assert f"step: {slowest['message']}" in " ".join(outcome.stderr.split())


@each_runtime
def test_a_range_owns_only_its_own_threads_work(shell, cuda, phases):
    _, report = shell.profile(*phases, "threads")
    assert (launches(report), report["launches"]["seen"]) == (REQUESTS, 106)


@each_runtime
def test_a_range_follows_await_and_a_virtual_thread(shell, cuda, runtime, phases):
    if runtime == "java" and 'version "2' not in shell.run("java", "-version").stderr:
        shell.use_toolchain("newest")
    _, report = shell.profile(*phases, "flows")
    assert (launches(report), report["launches"]["seen"]) == (REQUESTS, 106)
    request = ranges(report)["request 4"]
    assert sum(request["parts"].values()) >= request["total_ns"] > 40 * MS


@each_runtime
@matrix("options", [["exec"], ["--no-host-samples"], ["--no-call-sites"]], quick=[["exec"]])
def test_a_range_before_the_first_gpu_call_is_seen_however_the_program_runs(shell, double, phases, options):
    command = [*options, *phases] if options == ["exec"] else [phases[0], *options, *phases[1:]]
    outcome, report = shell.profile(*command, "crash")
    assert (outcome.status, launches(report)) == (7, {SET_UP: 1, "last": 3})
    assert ranges(report)[SET_UP]["parts"]["start-up"] > 0 and ranges(report)["last"]["total_ns"] is None


@both_toolchains_are_quick
@each_runtime
def test_ranges_change_no_output_and_make_no_profile_without_a_gpu(shell, toolchain, runtime, phases):
    command = [phases[0], *(["-Xcheck:jni"] if runtime == "java" else []), *phases[1:], "no-gpu"]
    plain = shell.run(*command)
    outcome, report = shell.profile("exec", "--quiet", *command)
    assert (plain.status, plain.stdout, plain.stderr) == (0, "done\n", "")
    assert (without_ours(outcome), report["processes"]) == (without_ours(plain), [])


@pytest.mark.parametrize("runtime", ["dotnet"])
@pytest.mark.parametrize(
    ("options", "printed", "more"),
    [
        ([], "unheard", []),
        (["--activities", "Shop.*", "--activities", "x"], "recorded: False", ["Shop.Orders"]),
    ],
)
def test_other_sources_are_ranges_only_when_asked_for(shell, double, phases, options, printed, more):
    outcome, report = shell.profile("dotnet", *options, *phases[1:], "sources")
    found = {(row["name"], row["domain"], row["launches"]) for row in report["ranges"]}
    assert found == {(SET_UP, None, 1), ("outer", None, 2), *(("order", source, 2) for source in more)}
    assert outcome.stdout == f"{printed}\n"


@pytest.mark.parametrize("runtime", ["dotnet"])
def test_a_chain_of_activities_takes_linear_space(shell, double, phases):
    _, report = shell.profile(*phases, "chain")
    [(visits,)] = stored(shell.folder / "run.iprof", "SELECT count(*) FROM visits")
    assert launches(report)["frame"] == 300 <= visits < 3000


def test_the_class_path_is_not_opened_before_the_program_asks(shell, jar):
    class_path = os.pathsep.join(map(str, [BUILT, TARGETS / "lib/*", "late.jar"]))
    outcome, _ = shell.profile("exec", "java", "-cp", class_path, "Phases", "late", jar)
    assert outcome.stdout == "class interopprof.Range\n", outcome


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["java"])
def test_java_25_still_writes_its_aot_cache(shell, phases):
    shell.use_toolchain("newest")
    with zipfile.ZipFile(shell.folder / "app.jar", "w") as archive:
        archive.write(BUILT / "Phases.class", "Phases.class")
    class_path = phases[2].replace(str(BUILT), "app.jar")
    outcome, _ = shell.profile(
        "exec", "java", "-XX:AOTCacheOutput=a.aot", "-cp", class_path, "Phases", "no-gpu"
    )
    assert (shell.folder / "a.aot").exists(), outcome


def test_the_jar_is_small_and_for_java_8(jar):
    with zipfile.ZipFile(jar) as archive:
        versions = {name: archive.read(name)[7] for name in archive.namelist() if name.endswith(".class")}
    assert versions == {f"interopprof/{name}.class": 52 for name in ("Range", "JUnit", "Jmh")}


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["java"])
@pytest.mark.parametrize("version", ["java8", "java11"])
def test_old_javas(shell, double, phases, version):
    shell.use_toolchain(version)
    assert launches(shell.profile(*phases, "threads")[1]) == REQUESTS


@pytest.mark.slow
@pytest.mark.java21
@pytest.mark.parametrize("runtime", ["java"])
def test_virtual_threads_of_java_21(shell, double, phases):
    shell.use_toolchain("java21")
    assert launches(shell.profile(*phases, "flows")[1]) == REQUESTS


@pytest.mark.slow
def test_jmh_has_a_range_for_warm_up_and_one_for_measurement(shell, cuda):
    if not (target := BUILT / "jmh/target").exists():
        pytest.skip("needs JMH; `make test-slow` fetches it")
    jars = [
        target / "classes",
        target / "dependency/*",
        TARGETS / "lib/*",
        BUILD / "tests/engines/family.jar",
    ]
    jmh = ["-Djmh.ignoreLock=true", "-cp", os.pathsep.join(map(str, jars)), "org.openjdk.jmh.Main"]
    outcome, report = shell.profile("java", *jmh, "-prof", "interopprof.Jmh")
    assert {row["name"]: (row["count"], row["launches"]) for row in report["ranges"]} == {
        "warm-up bench.Launches.launch count=4": (2, 8),
        "measurement bench.Launches.launch count=4": (3, 24),
    }, outcome
