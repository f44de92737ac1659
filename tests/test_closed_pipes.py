"""A reader that leaves early, as `head` does, never changes the status of a gate."""

import pytest

from running import BUILD, PROFILER, ROOT

RUN = ROOT / "tests/runs/format-1.run"
GATES = {
    "check": ["check", RUN, "other.baseline"],
    "audit": ["audit", BUILD / "tests/audit/Planted.dll"],
    "doctor": ["doctor"],
}


@pytest.mark.usefixtures("no_opencl")
@pytest.mark.parametrize("unbuffered", ["1", None])
@pytest.mark.parametrize("gate", GATES)
def test_a_failing_gate_keeps_its_status(shell, gate, unbuffered):
    if gate == "audit":
        pytest.importorskip("clang.cindex", reason="needs the extra `audit`; `make test` installs it")
    if gate == "check":
        assert shell.profiler(*GATES[gate], "--update").status == 0
        baseline = shell.folder / "other.baseline"
        baseline.write_text(baseline.read_text().replace("bytes=", "bytes=1"))
    script = 'exec > >(true); wait $!; "$@"'
    outcome = shell.run(
        "bash", "-c", script, "-", PROFILER, *GATES[gate], env={"PYTHONUNBUFFERED": unbuffered}
    )
    assert (outcome.status, outcome.stderr) == (1, "")
