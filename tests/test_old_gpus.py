"""A GPU or a driver that the CUPTI in use does not support."""

import pytest

from interop_prof.machine import cupti, pci
from interop_prof.machine.cuda import Cuda
from interop_prof.machine.cupti_fit import misfit
from profiles import codes, launches, message, scenario

VOLTA = {"DOUBLE_CAPABILITY": 70}
REFUSES, SILENT = {"DOUBLE_SUBSCRIBE_RESULT": 2}, {"DOUBLE_NO_RECORDS": 1}
DROPPED = "CUPTI 13.5 no longer supports Test double, whose compute capability is 7.0."


@pytest.mark.parametrize(
    ("release", "driver", "capability", "said"),
    [
        ((13, 5), 13000, [7, 5], None),
        ((12, 9), 13000, [5, 0], None),
        ((12, 6), 12000, [9, 0], None),
        ((13,), 13000, [10, 3], None),
        ((13, 0), 13000, [6, 1], "nvidia-cuda-cupti-cu12"),
        ((13, 5), 12080, [9, 0], "nvidia-cuda-cupti-cu12"),
        ((12, 4), 12040, [8, 0], "pip install --upgrade nvidia-cuda-cupti-cu12`"),
        ((12, 6), 12080, [12, 0], "needs 12.8 or later"),
        ((13, 0), 13040, [10, 7], "needs 13.4 or later"),
        ((12, 9), 11080, [8, 0], "Update the driver to 525"),
        ((12, 9), 11040, [3, 7], "No supported CUPTI can trace"),
    ],
)
def test_the_limits(release, driver, capability, said):
    found = misfit(release, Cuda(driver, ["a GPU"], capabilities=[capability]))
    assert said in found if said else found is None


@pytest.mark.parametrize(
    ("behaviour", "found"), [(REFUSES, ["cupti-mismatch"]), (SILENT, ["cupti-unsupported", "timings-lost"])]
)
def test_a_run_on_an_old_gpu_names_the_cupti_to_use(shell, double, behaviour, found):
    outcome, report = shell.profile("exec", *scenario("queued", 3), env=VOLTA | behaviour)
    assert (outcome.status, report["verdict"], codes(report)) == (0, "partial", found)
    assert all(each in message(report, found[0]) for each in (DROPPED, "cupti-cu12", "libcupti.so.12"))


def test_a_new_gpu_is_not_blamed_nor_an_old_one_that_works(shell, double):
    assert codes(shell.profile("exec", *scenario("queued", 3), env=SILENT)[1]) == ["timings-lost"]
    _, report = shell.profile("exec", *scenario("queued", 3), env=VOLTA)
    assert (codes(report), launches(report)) == ([], (3, 3, 0))


@pytest.mark.parametrize("behaviour", [REFUSES, SILENT, {"INTEROP_PROF_CUPTI": "libm.so.6"}])
def test_a_run_on_an_old_driver_says_to_update_it(shell, double, behaviour):
    _, report = shell.profile(
        "exec", *scenario("queued", 3), env=behaviour | {"DOUBLE_DRIVER_VERSION": 11080}
    )
    said = message(report, codes(report)[0])
    assert ("Update the driver to 525" in said, "pip install" in said) == (True, False)


def test_the_doctor_says_it_too(shell, double, no_opencl):
    outcome = shell.profiler("doctor", env=VOLTA | SILENT)
    [line] = [each for each in outcome.stdout.splitlines() if each.split()[:2] == ["failed", "CUPTI"]]
    assert (outcome.status, DROPPED in line, "cupti-cu12" in line) == (1, True, True)


@pytest.mark.parametrize(
    ("ids", "majors"), [(["0x2330", "0x1db4"], "12"), (["0x1eb8"], "13,12"), ([], "13,12")]
)
def test_cupti_12_is_chosen_where_the_kernel_lists_an_old_gpu(monkeypatch, tmp_path, ids, majors):
    """The ids are those of an H100, a V100 and a T4."""
    for number, device in enumerate(ids):
        (gpu := tmp_path / f"0000:0{number}:00.0").mkdir()
        (gpu / "device").write_text(f"{device}\n")
    monkeypatch.setattr(pci, "DRIVEN", tmp_path)
    monkeypatch.setattr(pci, "DEVICES", tmp_path)
    monkeypatch.delenv(cupti.VARIABLE, raising=False)
    assert cupti.cupti_variables()["INTEROP_PROF_CUPTI_MAJORS"] == majors
    assert cupti.chosen_cupti(13000)[0].endswith(f"libcupti.so.{majors[:2]}")
