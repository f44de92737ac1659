"""Gives a test its device: the machine's GPU, the test double or PoCL. Tests take turns on a GPU."""

import fcntl
import os
from functools import cache

import pytest

from interop_prof.machine.cuda import find_cuda
from running import DOUBLE, JNI_LIBRARIES, POCL_CACHE, POCL_LOADER


@cache
def machine_has_gpu():
    return bool(find_cuda().devices)


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the groups.
def pytest_collection_modifyitems(items):
    """Gives all the tests that need the GPU alone to one worker, so that they hold up no other.

    That worker starts at once, while the others run the tests that need no GPU. Then it waits while they
    share the GPU. The tests of advice are its last, when the cores are idle, because they judge timings.
    """
    if os.environ.get("PYTEST_XDIST_WORKER") and machine_has_gpu():
        items.sort(key=place_in_the_queue)
        for item in items:
            if "gpu_alone" in item.fixturenames:
                item.add_marker(pytest.mark.xdist_group("gpu_alone"))


def place_in_the_queue(item):
    if "gpu_alone" in item.fixturenames:
        return 1 if item.path.parent.name == "advice" else 0
    if "gpu_turn" not in item.fixturenames:
        return 2
    return 3 if item.path.name == "test_stability.py" else 4  # Those are the longest by far.


def show_devices(shell):
    """Undoes the `shell` fixture's hiding of them, which keeps a test without a turn off the GPU."""
    shell.env.pop("CUDA_VISIBLE_DEVICES", None)
    shell.env.update({name: value for name, value in os.environ.items() if name == "CUDA_VISIBLE_DEVICES"})


@pytest.fixture(scope="session")
def has_gpu():
    return machine_has_gpu()


@pytest.fixture
def gpu_turn(request, shell, has_gpu, tmp_path_factory):
    """Lets a test's programs see the machine's GPU, if it has one."""
    show_devices(shell)
    with (tmp_path_factory.getbasetemp().parent / "gpu.lock").open("w") as lock:
        if has_gpu:
            fcntl.flock(lock, fcntl.LOCK_EX if "gpu_alone" in request.fixturenames else fcntl.LOCK_SH)
        yield
        shell.close()


@pytest.fixture
def gpu_alone(gpu_turn):
    """For a test that reads counters or judges timings. Other tests keep a GPU busy, and crash kernels."""


@pytest.fixture
def gpu(has_gpu, gpu_turn):
    if not has_gpu:
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture
def double(shell):
    """The test double stands in for the driver and CUPTI, even where there is a GPU."""
    show_devices(shell)
    shell.search_first(DOUBLE.parent, JNI_LIBRARIES)
    shell.env["INTEROP_PROF_CUPTI"] = str(DOUBLE)


@pytest.fixture
def cuda(request, shell, has_gpu, gpu_turn):
    """The real driver where there is a GPU, or else the double. True for the real one."""
    if has_gpu:
        shell.search_first(JNI_LIBRARIES)
    else:
        request.getfixturevalue("double")
    return has_gpu


@pytest.fixture
def opencl(shell, has_gpu, gpu_turn, tmp_path_factory):
    """The machine's own OpenCL where it has a GPU, or else PoCL. The programs prefer a GPU."""
    shell.env["POCL_CACHE_DIR"] = str(POCL_CACHE)
    shell.search_first(JNI_LIBRARIES)
    if has_gpu:
        # A container's vendor folder can lack NVIDIA's driver, and a program would then settle for the CPU.
        vendors = tmp_path_factory.mktemp("vendors")
        (vendors / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        shell.env["OCL_ICD_VENDORS"] = f"{vendors}/"
        return "gpu"
    if not POCL_LOADER.exists():
        pytest.skip("PoCL is not installed; `make test` installs it")
    shell.search_first(POCL_LOADER.parent)
    return "pocl"


@pytest.fixture
def no_opencl(shell, tmp_path_factory):
    shell.env.update(OCL_ICD_VENDORS=tmp_path_factory.mktemp("no-vendors"), OCL_ICD_FILENAMES=None)
