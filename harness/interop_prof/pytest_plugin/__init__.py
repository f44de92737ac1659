"""The pytest plugin. Every suite loads this, so the API is imported only once a test runs a program."""

import pytest

from interop_prof.pytest_plugin.devices import require_marked_devices
from interop_prof.pytest_plugin.profiler import GpuProfiler

__all__ = ["GpuProfiler"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("interop-prof", "GPU profiling").addoption
    add("--update-gpu-baselines", action="store_true", help="record each baseline instead of checking it")
    add(
        "--require-gpu-device",
        action="store_true",
        help="fail each test that would be skipped for want of a device",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", 'gpu(api): skip the test unless "cuda" or "opencl" has a device')


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """After the test's fixtures, which may set the variables that choose a driver."""
    require_marked_devices(item)


@pytest.fixture
def gpu_profiler(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> GpuProfiler:
    """Profiles programs, each in a process of its own: `.java(...)`, `.dotnet(...)` and `.exec(...)`."""
    return GpuProfiler(request.node, tmp_path_factory.mktemp("interop-prof"))
