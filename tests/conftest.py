import os
import resource

import pytest

from interop_prof.machine import find_cuda
from running import DOUBLE, POCL_LOADER, ROOT, Shell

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
def shell(tmp_path, tmp_path_factory):
    shell = Shell(tmp_path, spools=tmp_path_factory.mktemp("tmp"))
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


@pytest.fixture(scope="session")
def has_gpu():
    return bool(find_cuda().devices)


@pytest.fixture
def double(shell):
    """The test double stands in for the driver and CUPTI, even where there is a GPU."""
    path = os.pathsep.join(filter(None, [str(DOUBLE.parent), shell.env.get("LD_LIBRARY_PATH")]))
    shell.env.update(LD_LIBRARY_PATH=path, INTEROP_PROF_CUPTI=str(DOUBLE))


@pytest.fixture
def cuda(request, has_gpu):
    """The real driver where there is a GPU, or else the double. True for the real one."""
    if not has_gpu:
        request.getfixturevalue("double")
    return has_gpu


@pytest.fixture
def opencl(shell, has_gpu, tmp_path_factory):
    """The machine's own OpenCL where it has a GPU, or else PoCL. The programs prefer a GPU."""
    shell.env["POCL_CACHE_DIR"] = str(tmp_path_factory.getbasetemp() / "pocl-cache")
    if has_gpu:
        return "gpu"
    if not POCL_LOADER.exists():
        pytest.skip("PoCL is not installed; `make test` installs it")
    path = os.pathsep.join(filter(None, [shell.env.get("LD_LIBRARY_PATH"), str(POCL_LOADER.parent)]))
    shell.env["LD_LIBRARY_PATH"] = path
    return "pocl"


@pytest.fixture
def gpu(has_gpu):
    if not has_gpu:
        pytest.skip("needs an NVIDIA GPU")
