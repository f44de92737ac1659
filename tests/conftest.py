import os
import resource

import pytest

from running import ROOT, Shell

# Several tests crash a program on purpose.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail each test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"--no-skips: {report.longrepr[2]}"
    return report


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.close()


@pytest.fixture(params=["default", "newest"])
def toolchain(request, shell):
    """Runs a test on the Java and .NET that the environment names, and on the newest supported ones."""
    if request.param == "newest":
        prefix = ROOT / ".toolchains/newest"
        if not prefix.exists():
            pytest.skip("the newest Java and .NET are not installed; `make test` installs them")
        java, dotnet = prefix / "lib/jvm", prefix / "lib/dotnet"
        path = os.pathsep.join([str(java / "bin"), str(dotnet), shell.env["PATH"]])
        shell.env.update(JAVA_HOME=str(java), DOTNET_ROOT=str(dotnet), PATH=path)
    return request.param
