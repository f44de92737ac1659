"""The Python that hosts a runtime brings nothing of its environment into the program."""

import os

import pytest

from running import TARGETS

SAMPLES = {"java": "JOCLVectorAdd.jar", "dotnet": "OpenCLVectorAdd/OpenCLVectorAdd.dll"}


@pytest.mark.parametrize("runtime", SAMPLES)
def test_start_up_hooks_stay_out_of_the_program(shell, opencl, runtime):
    (shell.folder / "sitecustomize.py").write_text("import os; open(f'hooked-{os.getpid()}', 'w').close()")
    path = os.pathsep.join([str(shell.folder), os.environ.get("PYTHONPATH", "")])
    _, report = shell.profile(runtime, TARGETS / SAMPLES[runtime], env={"PYTHONPATH": path})
    hooked = {int(file.name.removeprefix("hooked-")) for file in shell.folder.glob("hooked-*")}
    assert hooked and report["processes"][0]["pid"] not in hooked
