"""Installs the committed source outside the checkout, as a user would."""

import sys

import pytest

from profiles import launches
from running import ROOT, TARGETS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_profiles_a_jar_and_an_assembly(shell, cuda, source):
    def run(*command):
        outcome = shell.start(*command).finish(timeout=900)
        assert outcome.status == 0, outcome

    prefix = shell.folder / "a venv"  # LD_PRELOAD cannot hold a space.
    run(sys.executable, "-m", "venv", prefix)
    requirement = f"git+file://{ROOT}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)  # By way of the sdist.
        [requirement] = shell.folder.glob("dist/*.whl")
    run(prefix / "bin/python", "-m", "pip", "install", "--no-compile", requirement)
    for command, program in [
        ("java", "JCudaVectorAdd.jar"),
        ("dotnet", "PInvokeVectorAdd/PInvokeVectorAdd.dll"),
    ]:
        outcome = shell.run(prefix / "bin/interop-prof", command, "-o", command, TARGETS / program)
        assert outcome.stderr.lstrip().startswith("Complete")
        assert launches(shell.report(command)) == (1, 1, 0)
