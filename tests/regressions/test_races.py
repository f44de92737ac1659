"""Each planted race is found at its lines, and correct programs raise no alarm. The marks list the races."""

import sys

import pytest

from interop_prof import open_run
from matrices import matrix
from regressions.marked import APIS, SOURCES, Program, alarms, java, profile

pytestmark = pytest.mark.usefixtures("gpu_turn")

PROGRAMS = {binding: Program(binding, "Races") for binding in APIS}
RACES = [
    (binding, mark.removesuffix(" 2"))
    for binding, program in PROGRAMS.items()
    for mark in program.marks
    if mark.endswith(" 2")
]

WITH_KERNELS = {
    *("write-write", "write-read", "read-write", "upload-kernel", "kernel-download"),
    *("out-of-order", "sub-buffers", "captured-edge", "graph-stream"),
}
"""These need --capture-args. The others have only copies and fills, and run without it."""

IN_HOST_MEMORY = {"host-relay", "host-downloads"}

EVERYWHERE = [
    *("copied-halves", "halves", "scalar-offset", "interleaved-rows", "shared-input"),
    *("polled-event", "safe-free", "hand-over"),
]
ONLY = {"OpenCL": ["user-event"], "Cuda": ["legacy-stream", "polled-stream"]}
CORRECT = [(binding, name) for binding, api in APIS.items() for name in EVERYWHERE + ONLY[api]]


@pytest.fixture
def run(request, shell, binding):
    """Gives the message of each alarm."""
    command = PROGRAMS[binding].on_its_device(request)

    def run(*arguments, capture=True):
        return alarms(profile(shell, command, *arguments, capture=capture)[1])

    return run


def test_both_cuda_bindings_have_the_same_races():
    assert PROGRAMS["JCuda"].marks.keys() == PROGRAMS["managedCuda"].marks.keys()
    assert all(sum(each == binding for each, _ in RACES) >= 15 for binding in APIS)


@matrix(("binding", "race"), RACES, quick=[("JOCL", "download-fill"), ("JCuda", "write-read")])
def test_a_race_is_found_at_its_lines(run, binding, race):
    program = PROGRAMS[binding]
    found = run(race, "racing", capture=race in WITH_KERNELS)
    assert len(found) == 1, found
    memory = f"{race} memory" if f"{race} memory" in program.marks else "data"
    for mark in [f"{race} 1", f"{race} 2"] + [memory] * (race not in IN_HOST_MEMORY):
        assert program.is_named(mark, found[0]), (mark, program.marks[mark], found[0])


@matrix(("binding", "race"), RACES, quick=[("JCuda", "write-read")])
def test_a_corrected_twin_raises_no_alarm(run, race):
    assert run(race, "ordered", capture=race in WITH_KERNELS) == []


@matrix(("binding", "name"), CORRECT, quick=[("JOCL", "scalar-offset")])
def test_a_correct_program_raises_no_alarm(run, name):
    assert run(name) == []


@pytest.mark.parametrize(
    ("name", "races", "codes"),
    [
        ("written-value", 1, []),
        ("value-written-elsewhere", 0, []),
        ("graph-moved-here", 1, []),
        ("graph-moved-away", 0, []),
        ("context-event", 0, ["races-unchecked"]),
    ],
)
def test_rare_calls_are_followed_or_said_not_to_be(shell, cuda, name, races, codes):
    if not cuda and "value" not in name:
        pytest.skip("needs an NVIDIA GPU")
    _, report = profile(shell, ["exec", sys.executable, SOURCES / "rare_orders.py"], name, capture=False)
    assert (len(alarms(report)), [each["code"] for each in report["diagnostics"]]) == (races, codes)


def test_the_assertion_names_a_race_and_proves_nothing_without_arguments(shell, opencl):
    program = PROGRAMS["JOCL"]

    def assert_no_races(*arguments, capture=True):
        profile(shell, java(program.name), "write-read", *arguments, capture=capture)
        open_run(shell.folder / "run.iprof").assert_no_races()

    assert_no_races("ordered")
    with pytest.raises(AssertionError, match="Expected no races, found 1 pair") as caught:
        assert_no_races("racing")
    assert all(program.is_named(f"write-read {which}", str(caught.value)) for which in (1, 2))
    with pytest.raises(AssertionError, match="capture_args=True"):
        assert_no_races("racing", capture=False)
