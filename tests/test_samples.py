"""The samples, hosted. The double runs no kernels, so only a GPU can get their results right."""

import pytest

from profiles import copies, kernels, launches
from running import TARGETS

VECTORS = {"HtoD": (2, 400_000), "DtoH": (1, 200_000)}
SAMPLES = {
    "JCudaVectorAdd.jar": ("add", {"HtoD": (2, 800_000), "DtoH": (1, 400_000)}),
    "JCudaTexture.jar": ("transpose", dict.fromkeys(["HtoA", "AtoH", "DtoH"], (1, 131_072))),
    "PInvokeVectorAdd/PInvokeVectorAdd.dll": ("add", VECTORS),
    "vectorAdd/vectorAdd.dll": ("add", VECTORS),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_sample(shell, cuda, sample):
    if sample.startswith("vectorAdd") and not (cuda and (TARGETS / sample).exists()):
        pytest.skip("needs an NVIDIA GPU, and managedCuda: see MANAGEDCUDA in docs/development.md")
    command, runtime = ("java", "jvm") if sample.endswith(".jar") else ("dotnet", "clr")
    outcome, report = shell.profile(command, TARGETS / sample)
    kernel, expected_copies = SAMPLES[sample]
    assert (report["verdict"], launches(report), kernels(report)) == ("complete", (1, 1, 0), {kernel: 1})
    assert copies(report) == expected_copies
    assert [process["runtime"] for process in report["processes"]] == [runtime]
    assert (outcome.status, outcome.stdout.split()[-1]) == ((0, "PASSED") if cuda else (1, "FAILED"))
