"""Decides what becomes of a test that has no device to run on."""

import os
from functools import cache
from typing import NoReturn

import pytest

APIS = ("cuda", "opencl")
# The variables that decide which drivers a process loads, and which devices they show it.
_DECIDING = ("LD_", "CUDA", "NVIDIA_", "OCL_", "OPENCL_", "POCL_DEVICES", "INTEROP_PROF_", "CONDA_PREFIX")

__tracebackhide__ = True


def marked_apis(item: pytest.Item) -> list[str]:
    """Many suites have a `gpu` marker of their own, so one that names neither API is left alone."""
    named = [api for mark in item.iter_markers("gpu") for api in (*mark.args, mark.kwargs.get("api"))]
    return [api for api in APIS if api in named]


def require_marked_devices(item: pytest.Item) -> None:
    for api in marked_apis(item):
        variables = frozenset(entry for entry in os.environ.items() if entry[0].startswith(_DECIDING))
        if problem := _problem(api, variables):
            lacks_device(item, problem)


def lacks_device(item: pytest.Item, reason: str) -> NoReturn:
    if item.config.getoption("require_gpu_device"):
        pytest.fail(f"--require-gpu-device: {reason}", pytrace=False)
    raise pytest.skip.Exception(reason, _use_item_location=True)


@cache
def _problem(api: str, _variables: frozenset[tuple[str, str]]) -> str | None:
    from interop_prof.pytest_plugin import probing

    return probing.why_no_cuda() if api == "cuda" else probing.why_no_opencl()
