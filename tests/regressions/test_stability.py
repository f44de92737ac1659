"""A correct program has one baseline, whichever threads carried its work."""

import re

import pytest

from matrices import matrix
from regressions.marked import BUILT, check, java, profile, record

pytestmark = pytest.mark.usefixtures("opencl")

SUSPENDING = ["virtual", "coroutine", "await"]
SHARING = ["shared-by-threads", "shared-by-tasks"]


@pytest.fixture
def command(shell, carrier):
    if carrier == "await":
        return ["dotnet", BUILT / "Awaits/Awaits.dll"]
    if carrier == "virtual":
        shell.use_toolchain("newest")
    return [*java("Carriers", libraries=["kotlin*"]), carrier]


@matrix(
    ("carrier", "runs"),
    [*((carrier, runs) for runs in (2, 51) for carrier in SUSPENDING), ("pool", 11)],
    quick=[(carrier, 2) for carrier in SUSPENDING],
)
def test_sequential_work_is_one_sequence_on_every_run(shell, command, runs):
    profile(shell, command)
    first = record(shell)
    assert len(re.findall(r"^sequence\b", first, re.M)) == 1, first
    for _ in range(runs - 1):
        profile(shell, command)
        status, output = check(shell)
        assert status == 0, output
        (shell.folder / "x.baseline").unlink()
        assert record(shell) == first


@pytest.mark.slow
@pytest.mark.parametrize("carrier", SHARING)
def test_threads_that_share_a_queue_pass_on_every_run(shell, command):
    profile(shell, command)
    record(shell)
    for _ in range(10):
        profile(shell, command)
        status, output = check(shell)
        assert status == 0, output


@pytest.mark.slow
@pytest.mark.parametrize("carrier", [*SUSPENDING, "pool", *SHARING])
def test_a_change_still_fails(shell, command):
    """Two steps of sequential work are swapped. Of the tasks that share a queue, one has another value."""
    profile(shell, command)
    record(shell)
    profile(shell, command, "changed")
    status, output = check(shell)
    assert status == 1, output
