"""The pytest plugin, as a suite of someone else's meets it."""

import sys
from xml.etree import ElementTree

import pytest

from failures.mistakes import Mistakes
from java.site_programs import program
from profiles import scenario
from running import TIMEOUT

pytest_plugins = ["pytester"]

PRELUDE = f"""
import pytest

def scenario(*words):
    return [*{[str(word) for word in scenario("")[:2]]}, *words]
"""


@pytest.fixture
def suite(pytester, shell, monkeypatch):
    """Runs some tests in a pytest of their own, with the driver that the other fixtures chose."""

    def run(tests, *options, **variables):
        for name, value in (shell.env | variables).items():
            monkeypatch.setenv(name, value)
        pytester.makepyfile(test_theirs=PRELUDE + tests)
        return pytester.runpytest_subprocess("-ra", "--strict-markers", *options, timeout=4 * TIMEOUT)

    return run


def cases(pytester):
    return {case.get("name"): case for case in ElementTree.parse(pytester.path / "out.xml").iter("testcase")}


def test_a_suite_that_does_not_use_it_pays_nothing(suite):
    tests = """
import sys

@pytest.mark.gpu
@pytest.mark.gpu("a100", count=2)
def test_with_a_gpu_marker_of_its_own():
    ours = {name.split(".")[1] for name in sys.modules if name.startswith("interop_prof.")}
    assert ours == {"pytest_plugin"}
    assert not {"duckdb", "numpy", "rich", "psutil", "cuda", "jpype", "clr"} & set(sys.modules)
"""
    suite(tests, "-p", "interop_prof", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").assert_outcomes(passed=1)


def test_each_bad_ending_fails_its_own_test_under_xdist(suite, cuda, pytester):
    tests = """
@pytest.mark.gpu("cuda")
def test_good(gpu_profiler):
    gpu_profiler.exec(*scenario("queued", 3)).assert_launches(3)

def test_crash(gpu_profiler):
    gpu_profiler.exec(*scenario("raises"))

def test_hang(gpu_profiler):
    gpu_profiler.exec("sleep", 600, timeout=0.1)

def test_status(gpu_profiler):
    gpu_profiler.exec("sh", "-c", "echo last words >&2; exit 3")

def test_expected(gpu_profiler):
    gpu_profiler.exec("sh", "-c", "exit 3", status=3, allow_empty=True).assert_launches(0)

def test_fallback(gpu_profiler):
    gpu_profiler.exec(*scenario("falls-back"))
"""
    suite(tests, "-n", "2", "--junitxml=out.xml").assert_outcomes(passed=2, failed=4)
    found = cases(pytester)
    said = {name: each.get("message") for name, case in found.items() for each in case.iter("failure")}
    assert "ended by SIGTERM. Its last driver call was cuLaunchKernel of spin" in said["test_crash"]
    assert "The program timed out. It made no driver call." in said["test_hang"]
    assert "Expected exit status 0, but the program exited with 3." in said["test_status"]
    assert "| last words" in said["test_status"]
    assert "Expected work on the device, found none." in said["test_fallback"]
    properties = {each.get("name"): each.get("value") for each in found["test_good"].iter("property")}
    assert properties.items() >= {"gpu.verdict": "complete", "gpu.launches": "3", "gpu.copies": "0"}.items()


def test_the_last_driver_call_has_its_call_site(suite, cuda):
    words = [str(word) for word in program("ThreeLines", 1)]
    result = suite(f"def test_it(gpu_profiler): gpu_profiler.java(*{words}, status=7)")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*was cuLaunchKernel of spin at sites.ThreeLines.rest (ThreeLines.java:*"])


@pytest.mark.parametrize(
    ("mistake", "function", "mark", "error"),
    [
        ("misspelt-and-closed", "clCreateKernel", "kernel", "CL_INVALID_KERNEL_NAME"),
        ("no-accelerator", "clGetDeviceIDs", "accelerator", "CL_DEVICE_NOT_FOUND"),
    ],
)
def test_a_failure_leads_with_the_call_that_failed(suite, shell, opencl, mistake, function, mark, error):
    mistakes = Mistakes(shell, "java", "opencl")
    words = [str(word) for word in mistakes.program(mistake)]
    result = suite(f"def test_it(gpu_profiler): gpu_profiler.java(*{words})")
    result.assert_outcomes(failed=1)
    place = mistakes.placed(f"{{{mark}}}")
    result.stdout.fnmatch_lines([f"E *exited with 1. *{function} at * ({place})* {error}."])


def test_a_failure_that_the_program_got_over_is_not_blamed(suite, shell, opencl):
    words = [str(word) for word in Mistakes(shell, "java", "opencl").program("got-over")]
    result = suite(f"def test_it(gpu_profiler): gpu_profiler.java(*{words})")
    result.stdout.fnmatch_lines(["E *Its last driver call was *, which returned success."])


def test_baselines_are_recorded_by_a_switch_and_then_checked(suite, cuda):
    tests = """
def test_it(gpu_profiler):
    gpu_profiler.exec(*scenario("queued", {})).assert_matches_baseline("spin.baseline")
"""
    suite(tests.format(2), "--update-gpu-baselines").assert_outcomes(passed=1)
    result = suite(tests.format(2) + tests.format(3).replace("test_it", "test_more"))
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["E * --- spin.baseline", "E * +*spin*"])


def test_no_device_is_a_visible_skip_or_a_failure_by_switch(suite, cuda):
    tests = """
@pytest.mark.gpu("cuda")
def test_marked():
    raise RuntimeError

def test_unmarked(gpu_profiler):
    gpu_profiler.exec(*scenario("queued", 1))

@pytest.fixture
def run(gpu_profiler):
    return gpu_profiler.exec(*scenario("queued", 1))

@pytest.mark.gpu("cuda")
def test_run_by_a_fixture(run):
    raise RuntimeError
"""
    result = suite(tests, CUDA_VISIBLE_DEVICES="")
    result.assert_outcomes(skipped=3)
    result.stdout.fnmatch_lines(
        ["SKIPPED*test_theirs.py*no CUDA device*", "SKIPPED*test_theirs.py*no-device*"]
    )
    result = suite(tests, "--require-gpu-device", CUDA_VISIBLE_DEVICES="")
    result.assert_outcomes(failed=2, errors=1)
    result.stdout.fnmatch_lines(["--require-gpu-device: no CUDA device*", "--require-gpu-device: no-device*"])


def test_the_marker_goes_by_the_environment_that_fixtures_leave(suite, cuda):
    tests = """
@pytest.fixture(params=["", "0"])
def devices(request, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", request.param)
    return request.param

@pytest.mark.gpu("cuda")
def test_it(devices):
    assert devices == "0"
"""
    suite(tests).assert_outcomes(passed=1, skipped=1)


def test_falling_back_from_opencl_fails_even_with_no_cuda(suite, opencl):
    tests = f"""
pytestmark = pytest.mark.gpu("opencl")

def test_launches(gpu_profiler):
    probe = [{sys.executable!r}, "-m", "interop_prof.machine.probes.opencl", "launch"]
    gpu_profiler.exec(*probe).assert_launches(1, kernel="probe")

def test_falls_back(gpu_profiler):
    gpu_profiler.exec("true")
"""
    result = suite(tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*Expected work on the device, found none.*"])
