"""What Python cannot host runs under `java` itself, and an option that Java refuses is named."""

import pytest

from java.launchers import HOSTED, PROBE, STOCK
from profiles import codes
from running import ROOT, TARGETS

NOTICE = "itself instead of hosting the runtime, because"
SOURCE = ROOT / "tests/java/programs/old/Launch.java"
[LINE] = [number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// launch" in text]


def sites(report):
    return [(site["file"], site["line"], site["count"]) for site in report["kernels"][0]["call_sites"]]


@pytest.mark.slow
@pytest.mark.parametrize("release", [8, 11])
def test_old_java_has_exact_lines(shell, cuda, release):
    shell.use_toolchain(f"java{release}")
    class_path = f".:{TARGETS}/lib/*"
    assert shell.run("javac", "-g", "-cp", class_path, "-d", ".", SOURCE).status == 0
    command = ("-cp", class_path, "Launch", TARGETS / "kernels.ptx")
    outcome, report = shell.profile("java", *command)
    assert (outcome.status, codes(report), sites(report)) == (0, [], [("Launch.java", LINE, 3)])
    assert outcome.stderr.count(f"{NOTICE} hosting needs Java 17, and this is Java {release}") == 1
    assert "Java refused an option" in shell.profiler("java", "--qiuet", *command).stderr
    assert shell.profiler("java", "missing.jar").status == 125
    assert shell.profiler("java", "--entry", "Launch.main", *command).status == 125


@pytest.mark.slow
def test_a_source_file_has_its_lines(shell, cuda, toolchain):
    if "jdk.compiler" not in shell.run("java", "--list-modules").stdout:
        pytest.skip("this Java has no compiler")
    outcome, report = shell.profile("java", "-cp", f"{TARGETS}/lib/*", SOURCE, TARGETS / "kernels.ptx")
    assert (outcome.status, sites(report)) == (0, [("Launch.java", LINE, 3)])
    assert NOTICE not in outcome.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("--qiuet", PROBE), 1, "Unrecognized option: --qiuet"),
        (("--timout", 5, PROBE), 1, "Unrecognized option: --timout"),
        (("-Xmx1q", "-jar", PROBE), 1, "Invalid maximum heap size: -Xmx1q"),
        (("-XX:+UseNoGC", PROBE), 1, "Unrecognized VM option 'UseNoGC'"),
        (("--qiuet",), 2, "Unrecognized option: --qiuet"),
        pytest.param(
            ("--entry", "probe.Probe.main", "--qiuet", PROBE), 125, "--qiuet", marks=pytest.mark.slow
        ),
    ],
)
def test_a_refused_option_is_the_only_cause_given(shell, toolchain, arguments, status, said):
    outcome = shell.profiler("java", *arguments)
    last = outcome.stderr.splitlines()[-1]
    assert outcome.status == status
    assert last.startswith("interop-prof: Java refused an option") and said in last
    assert "driver" not in outcome.stderr and ".so" not in outcome.stderr
    assert not list(shell.folder.glob("*.iprof"))


def test_a_program_that_fails_by_itself_is_not_started_twice(shell):
    outcome = shell.profiler("java", "-Xmx64m", "-Xlog:gc:file=gc.log", PROBE, "exit", 1)
    assert (outcome.status, "refused" in outcome.stderr) == (1, False)
    assert sorted(file.name for file in shell.folder.iterdir()) == ["gc.log", "probe.iprof"]


def test_the_compilers_have_the_flags_that_they_have_without_us(shell, toolchain):
    def flags(launcher):
        printed = shell.run(*launcher, "-Xmx64m", "-XX:+PrintFlagsFinal", "-jar", PROBE, "exit", 0).stdout
        return [line for line in printed.splitlines() if "SharedBaseAddress" not in line]  # It is random.

    assert flags(HOSTED) == flags(STOCK) != []
