"""`exec` in front of Maven, Gradle and the .NET SDK."""

import shutil
import uuid
from pathlib import Path

import pytest

from matrices import matrix
from profiles import codes, kernels, launches, message
from running import BUILD, ROOT, TARGETS

MAVEN = ROOT / ".toolchains/oldest/bin/mvn"
REPOSITORY = ROOT / ".toolchains/maven-repository"
TWO_FORKS = ["-DforkCount=2", "-DreuseForks=false"]
TESTS = {"FewLaunchesTest.finish": 3, "ManyLaunchesTest.finish": 40}
NO_REGISTRY = "<configuration><packageSources><clear /></packageSources></configuration>"


@pytest.fixture
def mvn(shell):
    if not (MAVEN.exists() and REPOSITORY.exists()):
        pytest.skip("needs Maven; `make test` installs it")
    shutil.copytree(BUILD / "tests/engines/junit", shell.folder, dirs_exist_ok=True)
    shell.env["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1"  # Maven ends before more compiling would pay.
    return [MAVEN, "--batch-mode", "--offline", f"-Dmaven.repo.local={REPOSITORY}"]


@matrix(("options", "jvms"), [([], 1), (TWO_FORKS, 2)], quick=[(TWO_FORKS, 2)])
def test_mvn_test_has_the_forked_jvms_and_not_maven(shell, cuda, mvn, options, jvms):
    outcome, report = shell.profile("exec", *mvn, *options, "test")
    assert (outcome.status, "Tests run: 2, Failures: 0" in outcome.stdout) == (0, True), outcome
    assert "Corrupted" not in outcome.stdout  # Surefire's word for stray output of a forked JVM.
    assert (report["verdict"], launches(report), codes(report)) == ("complete", (43, 43, 0), [])
    assert [(each["runtime"], each["exit"]["status"]) for each in report["processes"]] == [("jvm", 0)] * jvms
    assert not [line for line in report["time"]["lines"] if "surefire" in line["method"]]
    assert {row["name"]: row["launches"] for row in report["ranges"]} == TESTS


@pytest.mark.slow
def test_tests_need_not_be_ranges(shell, cuda, mvn):
    _, report = shell.profile("exec", "--no-runner-ranges", *mvn, "test")
    assert (launches(report), report["ranges"]) == ((43, 43, 0), [])


def test_a_baseline_guards_a_junit_suite(shell, cuda, mvn):
    def check():
        outcome = shell.run(*shell.profiling("exec", "--capture-args", *mvn, "test"))
        assert outcome.status == 0, outcome
        return shell.profiler("check", "run.iprof", Path(__file__).with_name("junit.baseline"))

    assert check().status == 0
    source = shell.folder / "src/main/java/Spin.java"
    source.write_text(source.read_text().replace("2_000_000", "1_000_000"))
    outcome = check()
    assert outcome.status == 1
    assert "at Spin.launch (Spin.java:" in outcome.stdout
    assert "argument 0 is 0x00000000000f4240 (1000000), not 0x00000000001e8480 (2000000)" in outcome.stdout


@pytest.fixture
def dotnet_project(shell):
    """A copy of the OpenCL sample that was never built."""
    if not (shutil.which("dotnet") and shell.run("dotnet", "--list-sdks").stdout):
        pytest.skip("needs a .NET SDK; `make test` installs one")
    for folder in ("dotnet/OpenCLVectorAdd", "kernels"):
        shutil.copytree(ROOT / "targets" / folder, shell.folder / folder)
    shutil.copy(ROOT / "Directory.Build.props", shell.folder)
    (shell.folder / "nuget.config").write_text(NO_REGISTRY)
    return shell.folder / "dotnet/OpenCLVectorAdd/OpenCLVectorAdd.csproj"


def test_dotnet_run_has_the_program_and_not_the_build(shell, opencl, dotnet_project):
    server = uuid.uuid4().hex  # A compiler server of the test's own, which ends with its process group.
    options = ["--project", dotnet_project, f"--property:SharedCompilationId={server}"]
    outcome, report = shell.profile("exec", "dotnet", "run", *options, env={"UseSharedCompilation": "true"})
    assert (outcome.status, outcome.stdout.splitlines()[-1:]) == (0, ["PASSED"]), outcome
    assert (report["verdict"], kernels(report)) == ("complete", {"add": 1})
    assert [process["runtime"] for process in report["processes"]] == ["clr"]
    assert codes(report) == ["descendants-left"]  # The server, which lives on.


@pytest.fixture
def gradle(shell, mvn):
    """On Maven's project, with the libraries that Maven fetched."""
    found = shutil.which("gradle", path=f"{ROOT / '.toolchains/gradle/bin'}:{shell.env['PATH']}")
    if not found:
        pytest.skip("needs Gradle; `make test-slow` installs it")
    shutil.copy(Path(__file__).with_name("programs") / "build.gradle", shell.folder)
    shell.env.update(GRADLE_USER_HOME=shell.folder / "home", JARS=REPOSITORY, TARGETS=TARGETS)
    yield [found, "--offline", "--configuration-cache", "cleanTest", "test"]
    shell.run(found, "--stop")


@pytest.mark.slow
@pytest.mark.parametrize("daemon", ["--daemon", "--no-daemon"])
def test_gradles_configuration_cache_keeps_no_runs_variables(shell, cuda, gradle, daemon):
    assert shell.run(*gradle, daemon).status == 0
    for _ in range(2):
        outcome, report = shell.profile("exec", *gradle, daemon)
        assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (43, 43, 0)), outcome
        assert {row["name"]: row["launches"] for row in report["ranges"]} == TESTS
    plain = shell.run(*gradle, daemon)
    assert (plain.status, "interop-prof" in plain.stdout + plain.stderr) == (0, False), plain
    assert "Reusing configuration cache" in plain.stdout


@pytest.mark.slow
def test_a_task_that_is_up_to_date_is_the_cause_given(shell, cuda, gradle):
    command = [word for word in gradle if word != "cleanTest"]
    assert shell.run(*command).status == 0
    outcome, report = shell.profile("exec", *command)
    assert ("UP-TO-DATE" in outcome.stdout, report["verdict"], codes(report)) == (
        True,
        "empty",
        ["gpu-unused"],
    )
    assert "runs no test that it takes to be up to date" in message(report, "gpu-unused")
