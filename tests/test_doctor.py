import os
import re
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from interop_prof import runtimes
from interop_prof.doctor import cupti, parts
from interop_prof.machine import probes
from interop_prof.machine.libraries import installed_libraries
from running import DOUBLE

PLAIN_LIBRARY = DOUBLE.parent.parent / "programs/libcount_allocations.so"


def doctor(shell, **env):
    """The status, and the rows as {(section, subject): [(state, text)]}."""
    outcome = shell.profiler("doctor", env=env)
    assert outcome.stderr == ""
    rows, section = {}, None
    for line in outcome.stdout.splitlines():
        if row := re.fullmatch(r"  (\w+) +(\S+(?: launch)?) +(.*)", line):
            rows.setdefault((section, row[2]), []).append((row[1], row[3]))
        else:
            section = line
    return outcome.status, rows


def only(rows, section, subject, state):
    [(found, text)] = rows[section, subject]
    assert found == state, text
    return text


def test_no_driver(shell, no_opencl):
    if installed_libraries("libcuda.so.1", os.environ):
        pytest.skip("this machine has an NVIDIA driver")
    status, rows = doctor(shell)
    assert "Install the driver" in only(rows, "CUDA", "Driver", "missing")
    assert (status, [key for key in rows if key[1] == "Test launch"]) == (1, [])


def test_a_cuda_device_is_tried(shell, cuda, no_opencl):
    status, rows = doctor(shell)
    assert re.match(r"CUDA 1\d\.\d in /.*libcuda", only(rows, "CUDA", "Driver", "ok"))
    device = rows["CUDA", "Device"][0][1].partition(" (number")[0]
    assert f"timed one kernel on {device}" in only(rows, "CUDA", "Test launch", "ok")
    assert only(rows, "CUDA", "CUPTI", "ok").endswith("fits the driver")
    assert (status, list(shell.spools.iterdir())) == (0, [])


def test_like_devices_share_a_line(shell, double, no_opencl):
    _, rows = doctor(shell, DOUBLE_DEVICES=3, DOUBLE_DRIVER_VERSION=12060)
    assert only(rows, "CUDA", "Driver", "ok") == f"CUDA 12.6 in {DOUBLE.resolve()} (from LD_LIBRARY_PATH)"
    assert only(rows, "CUDA", "Device", "ok") == "Test double (number 0, 1, 2)"


def test_no_device(shell, cuda, no_opencl):
    status, rows = doctor(shell, CUDA_VISIBLE_DEVICES="")
    assert "CUDA_ERROR_NO_DEVICE" in only(rows, "CUDA", "Device", "missing")
    assert (status, ("CUDA", "Test launch") in rows) == (1, False)


def test_cupti_missing(shell, cuda, no_opencl):
    status, rows = doctor(shell, INTEROP_PROF_CUPTI="/absent/libcupti.so")
    assert re.search("/absent/libcupti.so.*Unset INTEROP_PROF_CUPTI", only(rows, "CUDA", "CUPTI", "missing"))
    assert "cupti-missing" in only(rows, "CUDA", "Test launch", "failed")
    assert status == 1


def test_a_launch_that_loses_its_timing_fails(shell, double, no_opencl):
    status, rows = doctor(shell, DOUBLE_DROP_EVERY=1)
    assert "records-dropped" in only(rows, "CUDA", "Test launch", "failed")
    assert status == 1


@pytest.mark.parametrize(("driver", "major"), [(12060, 12), (13000, 13)])
def test_the_wheel_is_chosen_by_the_driver(monkeypatch, driver, major):
    if major == 12 and not list(distributions(name="nvidia-cuda-cupti-cu12")):
        pytest.skip("nvidia-cuda-cupti-cu12 is not installed")
    monkeypatch.delenv("INTEROP_PROF_CUPTI", raising=False)
    assert re.fullmatch(rf"{major}\b.*libcupti.so.{major} .* fits the driver", cupti.check_cupti(driver).text)


def test_a_cupti_that_is_newer_than_the_driver(monkeypatch):
    wheel = next(path for folder in sys.path for path in Path(folder).glob("nvidia/cu13/lib/libcupti.so.13"))
    monkeypatch.setenv("INTEROP_PROF_CUPTI", str(wheel))
    check = cupti.check_cupti(12060)
    assert (check.state, "needs a newer driver" in check.text) == ("failed", True)


def test_a_probe_that_hangs_is_ended(monkeypatch, tmp_path):
    os.mkfifo(tmp_path / "libcupti.so")  # Opening it waits for a writer.
    monkeypatch.setenv("INTEROP_PROF_CUPTI", str(tmp_path / "libcupti.so"))
    monkeypatch.setattr(probes, "PATIENCE", 0.5)
    assert "crashed or hung" in cupti.check_cupti(13000).text


def test_an_opencl_device_is_tried(shell, opencl):
    status, rows = doctor(shell)
    assert "libOpenCL.so.1" in rows["OpenCL", "Loader"][0][1]
    launch = only(rows, "OpenCL", "Test launch", "ok")
    assert any(f"on {device.partition(' (')[0]}" in launch for _, device in rows["OpenCL", "Device"])
    assert status == 0
    if opencl == "pocl":
        assert only(rows, "OpenCL", "Platform", "ok").startswith("Portable Computing Language, OpenCL 3")


def test_the_loader_that_comes_first_is_named(shell, opencl):
    first = shell.folder / "libOpenCL.so.1"
    shutil.copy(PLAIN_LIBRARY, first)
    path = os.pathsep.join(filter(None, [str(shell.folder), shell.env.get("LD_LIBRARY_PATH")]))
    _, rows = doctor(shell, LD_LIBRARY_PATH=path)
    assert rows["OpenCL", "Loader"][0] == ("ok", f"{first} (from LD_LIBRARY_PATH)")
    assert rows["OpenCL", "Loader"][1][1].endswith("comes later")


def test_no_opencl_platform(shell, opencl, no_opencl):
    _, rows = doctor(shell)
    assert "PoCL" in only(rows, "OpenCL", "Platform", "missing")


def test_runtimes_and_parts(shell, no_opencl):
    _, rows = doctor(shell, PATH=shell.folder, JAVA_HOME=None, CUDA_VISIBLE_DEVICES="")
    assert "Install Java" in only(rows, "Runtimes", "Java", "missing")
    assert ("Runtimes", ".NET") in rows
    assert Path(only(rows, "Parts", "Collector", "ok")).is_file()
    assert "java --entry" in only(rows, "Parts", "JPype", "ok")


def test_a_missing_package_says_how_to_get_it(monkeypatch):
    runtimes.installed()  # It is cached, and later tests need it whole.
    monkeypatch.setattr(sys, "path", [])
    checks = {check.subject: check for check in parts.checks()}
    assert checks["JPype"].state == "missing"
    assert "pip install jpype1" in checks["JPype"].text


def test_the_doctor_itself_loads_no_driver(shell, cuda, opencl):
    program = "from interop_prof.cli.main import main; main(); print(open('/proc/self/maps').read())"
    maps = shell.run(sys.executable, "-c", program, "doctor").stdout.partition("Ready to profile")[2]
    assert "libc.so" in maps
    assert re.findall("libcuda|libcupti|libOpenCL|libjvm|libcoreclr", maps) == []
