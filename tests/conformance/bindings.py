"""Names each binding's program, and the baselines that they share."""

import sys
from pathlib import Path

from running import BUILD, TARGETS

SOURCES = Path(__file__).with_name("programs")
BASELINES = Path(__file__).with_name("baselines")
BUILT = BUILD / "tests/conformance"
MANAGEDCUDA = BUILT / "ManagedCudaScenarios/ManagedCudaScenarios.dll"


def java(name):
    return "java", "-cp", f"{BUILT}/conformance.jar:{TARGETS}/lib/*", f"conformance.{name}"


CUDA = {
    "cuda-python": ("exec", sys.executable, SOURCES / "cuda_python_scenarios.py", TARGETS / "kernels.ptx"),
    "JCuda": java("JCudaScenarios"),
    "managedCuda": ("dotnet", MANAGEDCUDA),
}
OPENCL = {
    "JOCL": java("JOCLScenarios"),
    "PInvoke": ("dotnet", BUILT / "OpenCLScenarios/OpenCLScenarios.dll"),
}
