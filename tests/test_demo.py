"""The part of `make demo` that runs the samples."""

import os
import re
import sys

import pytest

from profiles import launches
from running import BUILD, JNI_LIBRARIES, POCL_CACHE, POCL_LOADER, ROOT, TARGETS

SCRIPT = [sys.executable, ROOT / "tools/demo.py"]
DEMO = [*SCRIPT, TARGETS, "--output", "runs"]


def test_it_profiles_both_runtimes_on_what_the_machine_has(shell, has_gpu, gpu_turn):
    if not (has_gpu or POCL_LOADER.exists()):
        pytest.skip("PoCL is not installed; `make test` installs it")
    shell.search_first(JNI_LIBRARIES)
    outcome = shell.run(*DEMO, env={"POCL_CACHE_DIR": POCL_CACHE})
    assert (outcome.status, outcome.stdout) == (0, "PASSED\nPASSED\n"), outcome.stderr
    assert outcome.stderr.startswith("==> Using CUDA on " if has_gpu else "==> Using OpenCL on PoCL")
    assert len(re.findall("^Complete: 1 of 1 launch timed", outcome.stderr, re.MULTILINE)) == 2
    reports = [shell.report(run) for run in shell.folder.glob("runs/*.iprof")]
    found = {(each["processes"][0]["runtime"], each["kernels"][0]["api"], launches(each)) for each in reports}
    assert found == {(runtime, "cuda" if has_gpu else "opencl", (1, 1, 0)) for runtime in ("jvm", "clr")}


def test_its_commands_work_in_a_shell_that_has_sourced_activate(shell, has_gpu):
    if has_gpu or not POCL_LOADER.exists():
        pytest.skip("needs a checkout with PoCL, and no GPU")
    script = """
        . "$1/tools/activate"
        command -v java
        interop-prof java --strict --quiet "$2/JOCLVectorAdd.jar" &&
            interop-prof dotnet --strict --quiet "$2/OpenCLVectorAdd/OpenCLVectorAdd.dll"
    """
    plain = {"PATH": os.defpath, "JAVA_HOME": None, "DOTNET_ROOT": None, "LD_LIBRARY_PATH": None}
    plain["POCL_CACHE_DIR"] = POCL_CACHE
    outcome = shell.run("bash", "-c", script, "bash", ROOT, TARGETS, env=plain)
    java = ROOT / ".toolchains/oldest/lib/jvm/bin/java"
    assert (outcome.status, outcome.stdout) == (0, f"{java}\nPASSED\nPASSED\n"), outcome.stderr


@pytest.mark.parametrize(("visible", "api"), [("0", "cuda"), ("", "opencl")])
def test_it_chooses_cuda_only_with_a_device(shell, double, visible, api):
    assert shell.run(*DEMO, "--choose", env={"CUDA_VISIBLE_DEVICES": visible}).stdout == f"{api}\n"


def test_it_fails_when_a_verdict_is_not_complete(shell, opencl):
    """In the Java sample's place is a program that succeeds without a GPU."""
    (shell.folder / "JOCLVectorAdd.jar").symlink_to(BUILD / "tests/java/greeter.jar")
    (shell.folder / "OpenCLVectorAdd").symlink_to(TARGETS / "OpenCLVectorAdd")
    outcome = shell.run(*SCRIPT, shell.folder, "--output", "runs", "--api", "opencl")
    assert re.findall("^(Empty|Complete):", outcome.stderr, re.MULTILINE) == ["Empty", "Complete"]
    assert outcome.status == 123


def test_it_fails_when_a_sample_does_and_still_runs_the_other(shell, double):
    """The double runs no kernels, so the sums are wrong."""
    outcome = shell.run(*DEMO)
    assert (outcome.status, outcome.stdout) == (1, "FAILED\nFAILED\n")
