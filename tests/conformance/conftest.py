import pytest


@pytest.fixture
def never_records(request):
    """For all but the reference. Otherwise whichever binding or fault ran last would be the baseline."""
    if request.config.getoption("--update-gpu-baselines"):
        pytest.skip("only the reference records a baseline")


@pytest.fixture
def opencl(opencl, shell):
    """A container's vendor folder can lack NVIDIA's driver, and a program would then settle for the CPU."""
    if opencl == "gpu":
        (shell.folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        shell.env["OCL_ICD_VENDORS"] = f"{shell.folder}/"
    return opencl


@pytest.fixture
def profile(gpu_profiler, shell):
    """Profiles a program with its arguments, on the driver that the `cuda` or `opencl` fixture chose."""

    def run(verb, *words, **settings):
        if verb == "java":
            # JCuda and JOCL unpack their libraries there, and another JVM could load half of one.
            words = f"-Djava.io.tmpdir={shell.spools}", *words
        return getattr(gpu_profiler, verb)(*words, capture_args=True, env=shell.env, **settings)

    return run
