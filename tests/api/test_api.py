"""Running a program, reading its run, and asserting on it."""

import gc
import re
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

import interop_prof
from failures.mistakes import Mistakes
from interop_prof import ProfilerError, open_run, run_command, run_dotnet, run_java
from profiles import scenario
from running import ROOT, TARGETS


def fails(message):
    return pytest.raises(AssertionError, match=re.escape(message))


def test_importing_the_package_imports_nothing_else(shell):
    code = "import sys; old = set(sys.modules); import interop_prof; print(*set(sys.modules) - old)"
    # -S leaves out the loader of an editable install, which has imports of its own.
    outcome = shell.run(sys.executable, "-S", "-c", code, cwd=Path(interop_prof.__file__).parents[1])
    assert outcome.stdout.split() == ["interop_prof"]


def test_every_public_name_exists_and_is_documented():
    page = (ROOT / "docs/reference/python.md").read_text()
    assert [
        name for name in interop_prof.__all__ if f"`{getattr(interop_prof, name).__name__}" not in page
    ] == []
    assert not hasattr(interop_prof, "run_program")


def test_a_run_and_its_assertions(shell, cuda):
    run = run_command(*scenario("everything"), env=shell.env)
    assert (run.verdict, run.exit.status, run.launches.seen, run.timed_out) == ("complete", 0, 3, False)
    assert {kernel.name: kernel.count for kernel in run.kernels} == {
        "spin": 2,
        "tiles::reverse<float, 64>": 1,
    }
    with pytest.raises(FrozenInstanceError):
        run.verdict = "partial"

    run.assert_launches(3)
    run.assert_launches(at_most=4)
    run.assert_launches(1, kernel="_ZN5tiles7reverseIfLi64EEEvPT_")
    run.assert_copies(2, direction="HtoD", bytes=1512)
    run.assert_synchronisations(1)
    run.assert_driver_errors("CUDA_ERROR_NOT_FOUND")
    with fails("Expected 3 launches of spin, found 2.\n  spin: 2 launches"):
        run.assert_launches(3, kernel="spin")
    with fails("Expected at most 3 copies, found 4."):
        run.assert_copies(at_most=3)
    with fails("Expected 255 bytes copied DtoH, found 256."):
        run.assert_copies(direction="DtoH", bytes=255)
    with fails("Expected 0 synchronisations, found 1.\n  cuCtxSynchronize"):
        run.assert_synchronisations(0)
    with fails("Expected 0 leaked allocations, found 2.\n  cuMemAlloc_v2: 1 allocation, 1,024 bytes"):
        run.assert_no_leaks()
    with fails("Expected no driver error, found CUDA_ERROR_NOT_FOUND.\n  cuModuleGetFunction"):
        run.assert_driver_errors()
    with fails("Expected CUDA_ERROR_NOT_FOUND, CUDA_ERROR_UNKNOWN, found CUDA_ERROR_NOT_FOUND."):
        run.assert_driver_errors("CUDA_ERROR_NOT_FOUND", "CUDA_ERROR_UNKNOWN")

    for wrong in (run.assert_launches, run.assert_copies, lambda: run.assert_launches(1, at_most=1)):
        with pytest.raises(TypeError, match="either a count or at_most"):
            wrong()
    with pytest.raises(ValueError, match="'h2d' is not one of HtoD"):
        run.assert_copies(0, direction="h2d")


def test_an_answer_to_a_query_counts_as_an_error_only_if_it_is_named(shell, opencl):
    run = run_java(*Mistakes(shell, "java", "opencl").program("no-accelerator"), env=shell.env)
    run.assert_driver_errors("CL_DEVICE_NOT_FOUND")
    run.assert_driver_errors()
    assert run.failed_calls == ()
    with fails("CL_INVALID_VALUE, found CL_DEVICE_NOT_FOUND.\n  clGetDeviceIDs returned CL_DEVICE_NOT_FOUND"):
        run.assert_driver_errors("CL_DEVICE_NOT_FOUND", "CL_INVALID_VALUE")


def test_a_kernel_name_that_matches_nothing_warns(shell, cuda, recwarn):
    run = run_command(*scenario("everything"), env=shell.env)
    for bounds in ({"at_most": 5}, {"count": 0}):
        with pytest.warns(
            UserWarning, match="named 'spi'.* Its kernels are spin and tiles::reverse"
        ) as caught:
            run.assert_launches(kernel="spi", **bounds)
        assert [each.filename for each in caught] == [__file__]
    run.assert_launches(0, kernel="fallback")
    [(first,)] = run.query("SELECT min(start_ns) FROM calls")
    run.select(time_range=f":{first + 1}ns").assert_launches(at_most=0, kernel="spin")
    assert [each.message for each in recwarn if each.category is UserWarning] == []


def test_no_assertion_passes_on_a_partial_run(shell, double, tmp_path):
    run = run_command(*scenario("queued", 1), env=shell.env | {"INTEROP_PROF_CUPTI": "/no/libcupti.so"})
    assert (run.verdict, run.stderr) == ("partial", "")
    for assertion in (
        lambda: run.assert_launches(0),
        lambda: run.assert_copies(bytes=0),
        lambda: run.assert_synchronisations(at_most=9),
        lambda: run.assert_matches_baseline(tmp_path / "new.baseline", update=True),
        run.assert_no_leaks,
        run.assert_driver_errors,
    ):
        with pytest.raises(AssertionError, match=r"(?s)run is partial.*cupti-missing"):
            assertion()


def test_a_failure_names_the_line(shell, cuda):
    run = run_java(TARGETS / "JCudaVectorAdd.jar", env=shell.env)
    run.assert_no_leaks()
    with fails("  add: 1 launch\n    1 at JCudaVectorAdd.add (JCudaVectorAdd.java:"):
        run.assert_launches(2)


def test_an_entry_and_a_named_run_file(shell, cuda, tmp_path):
    program, output = TARGETS / "PInvokeVectorAdd/PInvokeVectorAdd.dll", tmp_path / "100%p.iprof"
    run = run_dotnet(program, entry="Program.Main", output=output, env=shell.env)
    assert run.kernels[0].call_sites[0].method == "Program.AddOnDevice"
    assert (run.path, open_run(output).kernels) == (output, run.kernels)
    with pytest.raises(ProfilerError, match="--force"):
        run_dotnet(program, output=output, env=shell.env)


def test_the_program_has_its_own_output_status_folder_and_environment(shell, cuda, tmp_path, monkeypatch):
    monkeypatch.setenv("UNWANTED", "set")
    script = 'echo "$WANTED $UNWANTED $(pwd -P)"; echo oops >&2; exit 125'
    run = run_command("sh", "-c", script, cwd=tmp_path, env=shell.env | {"WANTED": 1, "UNWANTED": None})
    assert (run.stdout, run.stderr, run.exit.status) == (f"1  {tmp_path.resolve()}\n", "oops\n", 125)
    path = run.path
    assert path.exists()
    del run
    gc.collect()
    assert not path.parent.exists()


def test_what_cannot_be_done_raises():
    with pytest.raises(ProfilerError, match=r"^cannot run no-such-program"):
        run_command("no-such-program")
    with pytest.raises(ProfilerError, match="is not a run file"):
        open_run(Path(__file__))
    with pytest.raises(TypeError, match="'time_out'"):
        run_command("true", time_out=1)
    with pytest.raises(TypeError, match="list of words"):
        run_command("true", options="--strict")
