"""Each single change to a correct program fails its baseline, at its line. The programs' marks list them."""

import fcntl
import os

import pytest

from matrices import matrix
from regressions.marked import APIS, Program, alarms, check, profile, record

pytestmark = pytest.mark.usefixtures("gpu_turn")

PROGRAMS = {binding: Program(binding, "Changes") for binding in APIS}
CHANGES = [(binding, change) for binding, program in PROGRAMS.items() for change in program.marks]


@pytest.fixture
def command(request, shell, tmp_path_factory, binding):
    """Also leaves the reference's baseline in the test's folder. The first worker to need it records it."""
    command = PROGRAMS[binding].on_its_device(request)
    session = tmp_path_factory.getbasetemp()
    session = session.parent if os.environ.get("PYTEST_XDIST_WORKER") else session
    with (session / f"{binding}.baseline").open("a+") as shared:
        fcntl.flock(shared, fcntl.LOCK_EX)
        shared.seek(0)
        if not (text := shared.read()):
            profile(shell, command, "none")
            shared.write(text := record(shell))
    (shell.folder / "x.baseline").write_text(text)
    return command


def test_both_cuda_bindings_have_the_same_changes():
    assert PROGRAMS["JCuda"].marks.keys() == PROGRAMS["managedCuda"].marks.keys()
    assert all(len(program.marks) >= 24 for program in PROGRAMS.values())


@matrix("binding", APIS, quick=["JOCL"])
def test_the_reference_passes_again_and_has_no_race(shell, command):
    _, report = profile(shell, command, "none")
    status, output = check(shell)
    assert status == 0, output
    assert alarms(report) == []


@matrix(("binding", "change"), CHANGES, quick=[("JOCL", "dropped-wait"), ("JCuda", "captured-argument")])
def test_a_change_fails_at_its_line(shell, command, binding, change):
    profile(shell, command, change)
    status, output = check(shell)
    assert status == 1, output
    assert PROGRAMS[binding].is_named(change, output), (PROGRAMS[binding].marks[change], output)
