"""Every binding sends the driver the same work for the same scenario: see docs/reference/baselines.md."""

import pytest

from conformance.bindings import BASELINES, CUDA, MANAGEDCUDA, OPENCL
from interop_prof.baselines.checking import check
from matrices import matrix

CUDA_SCENARIOS = [
    "vector-add",
    "arguments",
    "streams",
    "pinned-copies",
    "pitched-copies",
    "texture",
    "graph",
    "refused-launch",
]
OPENCL_SCENARIOS = ["vector-add", "arguments", "queues", "rectangular-copies", "image", "refused-launch"]

needs_managedcuda = pytest.mark.skipif(
    not MANAGEDCUDA.exists(),
    reason="needs managedCuda: `make test MANAGEDCUDA=nuget`, or the path of a ManagedCuda.dll",
)


def conforms(run, baseline):
    run.assert_matches_baseline(BASELINES / f"{baseline}.baseline")
    released = check(run.path, BASELINES / f"format-1/{baseline}.baseline")  # No option ever records these.
    assert released.passed, released.message
    run.assert_no_races()
    assert run.stdout == "PASSED\n"


@pytest.mark.gpu("cuda")
@matrix("scenario", CUDA_SCENARIOS, quick=["vector-add", "arguments", "streams", "graph"])
class TestCuda:
    def test_cuda_python(self, profile, scenario):
        conforms(profile(*CUDA["cuda-python"], scenario), f"cuda/{scenario}")

    def test_jcuda(self, profile, never_records, scenario):
        conforms(profile(*CUDA["JCuda"], scenario), f"cuda/{scenario}")

    @needs_managedcuda
    def test_managedcuda(self, profile, never_records, scenario):
        conforms(profile(*CUDA["managedCuda"], scenario), f"cuda/{scenario}")


@pytest.mark.gpu("cuda")
@needs_managedcuda
def test_managedcuda_fills_too_much_when_a_graph_is_given_a_variable(profile):
    conforms(profile(*CUDA["managedCuda"], "graph-fill-by-variable"), "cuda/graph.managedcuda")


@matrix("scenario", OPENCL_SCENARIOS, quick=["arguments", "queues"])
class TestOpenCL:
    def test_jocl(self, profile, opencl, scenario):
        conforms(profile(*OPENCL["JOCL"], scenario), f"opencl/{scenario}")

    def test_pinvoke(self, profile, opencl, never_records, scenario):
        conforms(profile(*OPENCL["PInvoke"], scenario), f"opencl/{scenario}")
