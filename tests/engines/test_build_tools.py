"""`exec` in front of Maven and the .NET SDK."""

import shutil
import uuid

import pytest

from profiles import codes, kernels, launches
from running import BUILD, ROOT

MAVEN = ROOT / ".toolchains/oldest/bin/mvn"
REPOSITORY = ROOT / ".toolchains/maven-repository"
NO_REGISTRY = "<configuration><packageSources><clear /></packageSources></configuration>"


@pytest.fixture
def mvn(shell):
    if not (MAVEN.exists() and REPOSITORY.exists()):
        pytest.skip("needs Maven; `make test` installs it")
    shutil.copytree(BUILD / "tests/engines/junit", shell.folder, dirs_exist_ok=True)
    return [MAVEN, "--batch-mode", "--offline", f"-Dmaven.repo.local={REPOSITORY}"]


@pytest.mark.parametrize(("options", "jvms"), [([], 1), (["-DforkCount=2", "-DreuseForks=false"], 2)])
def test_mvn_test_has_the_forked_jvms_and_not_maven(shell, cuda, mvn, options, jvms):
    outcome, report = shell.profile("exec", *mvn, *options, "test")
    assert (outcome.status, "Tests run: 2, Failures: 0" in outcome.stdout) == (0, True), outcome
    assert "Corrupted" not in outcome.stdout  # Surefire's word for stray output of a forked JVM.
    assert (report["verdict"], launches(report), codes(report)) == ("complete", (43, 43, 0), [])
    assert [(each["runtime"], each["exit"]["status"]) for each in report["processes"]] == [("jvm", 0)] * jvms


@pytest.fixture
def dotnet_project(shell):
    """A copy of the OpenCL sample that was never built."""
    if not (shutil.which("dotnet") and shell.run("dotnet", "--list-sdks").stdout):
        pytest.skip("needs a .NET SDK; `make test` installs one")
    for folder in ("dotnet/OpenCLVectorAdd", "kernels"):
        shutil.copytree(ROOT / "targets" / folder, shell.folder / folder)
    shutil.copy(ROOT / "Directory.Build.props", shell.folder)
    (shell.folder / "nuget.config").write_text(NO_REGISTRY)
    project = shell.folder / "dotnet/OpenCLVectorAdd/OpenCLVectorAdd.csproj"
    return project.rename(project.with_stem("App"))


def test_dotnet_run_has_the_program_and_not_the_build(shell, opencl, dotnet_project):
    server = uuid.uuid4().hex  # A compiler server of the test's own, which ends with its process group.
    options = ["--project", dotnet_project, f"--property:SharedCompilationId={server}"]
    outcome, report = shell.profile("exec", "dotnet", "run", *options, env={"UseSharedCompilation": "true"})
    assert (outcome.status, outcome.stdout.splitlines()[-1:]) == (0, ["PASSED"]), outcome
    assert (report["verdict"], kernels(report)) == ("complete", {"add": 1})
    assert [process["runtime"] for process in report["processes"]] == ["clr"]
    assert codes(report) == ["descendants-left"]  # The server, which lives on.
