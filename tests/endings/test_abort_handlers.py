"""The collector stands behind a program's SIGABRT handler, and the program cannot tell."""

import pytest

from endings.program import FOLDER
from profiles import launches
from running import TARGETS


@pytest.mark.parametrize("when", ["early", "late"])
@pytest.mark.parametrize(("ending", "status"), [("abort", 134), ("survive", 5)])
def test_a_handler_that_returns(shell, cuda, when, ending, status):
    """The shell reaps the program, so the report has only the collector's word for how it ended."""
    command = [FOLDER / "abort_handler", TARGETS / "kernels.ptx", when, ending]
    outcome, report = shell.profile("exec", "--exit-wait", 60, "sh", "-c", '"$@"; exit $?', "sh", *command)
    assert (outcome.status, outcome.stdout) == (status, "handled\n")
    assert (report["verdict"], launches(report)) == ("complete", (200, 200, 0))
    assert [process["exit"]["status"] for process in report["processes"]] == [status]
