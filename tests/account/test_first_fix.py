"""What the report leads with, and what advice expects to save."""

import pytest

from account.sketches import MS, span


def rebuild(run, times, each, device=lambda turn: 0):
    run.work("launch", 0, 1)
    for turn in range(times):
        row = {"api": "cuda", "stack": 2, "module": 7, "device": device(turn), "function": 1}
        run.insert("builds", **row, **span(1 + turn * each, 1 + (turn + 1) * each))
    run.work("launch", 999, 1000)


def advised(report):
    return {item["code"]: item["expected_ns"] / MS for item in report["advice"]}


@pytest.mark.parametrize(
    ("each", "leader"), [(20, "Speed up Main.at3,"), (150, "compile-in-loop at Main.java:2.")]
)
def test_host_code_leads_unless_advice_is_worth_more(run, each, leader):
    rebuild(run.begin(born=0, ended=1000), 5, each)
    run.rounds([0, 900])
    run.runs([900], stack=3)
    report = run.report()
    assert (advised(report), report["time"]["first_fix"].startswith(leader)) == (
        {"compile-in-loop": 4 * each},
        True,
    )


def test_a_build_for_each_device_is_no_repeat(run):
    rebuild(run.begin(born=0, ended=1000), 8, 100, device=lambda turn: turn)
    assert advised(run.report()) == {}


def test_a_short_run_has_nothing_to_fix(run):
    run.begin().work("launch", 0, 1)
    assert run.report()["time"]["first_fix"] is None


def copy(run, direction, start, stack):
    row = {"direction": direction, "bytes": 10**7}
    run.work("copy", start, start + 2, stack, call=row | {"address": 4096}, buffer_offset=0, **row)


@pytest.mark.parametrize(
    ("same", "whole", "host_time", "said"),
    [
        (True, True, 5, "sent the device what had just"),
        (False, True, 0, None),
        (True, False, 0, "probably sent"),
        (True, False, 5, None),
        (False, False, 0, None),
        (None, None, 0, None),
    ],
)
def test_a_round_trip_is_fact_if_compared_and_inference_if_not(run, same, whole, host_time, said):
    run.begin(born=0, ended=200)
    for turn in range(10):
        copy(run, "HtoD", start := turn * (4 + host_time), stack=2)
        if turn == 5 and same is not None:
            run.insert("comparisons", api="cuda", correlation=run.calls, same=same, whole=whole)
        copy(run, "DtoH", start + 2, stack=3)
    items = run.report()["advice"]
    assert [(item["expected_ns"], item["at_stake_ns"]) for item in items] == [(18 * MS, 36 * MS)] * bool(said)
    assert all(
        f"9 uploads (90.0 MB) {said}" in item["message"] and "Main.java:2" in item["message"]
        for item in items
    )


def test_a_free_that_waits_for_a_kernel_saves_only_its_own_time(run):
    run.begin(born=0, ended=300)
    for start in range(0, 300, 10):
        run.call("allocate", start, start + 1, address=4096, bytes=8, memory="device")
        run.work("launch", start + 1, start + 6)
        run.call("free", start + 1, start + 7, address=4096)
    assert advised(run.report()) == {"allocation-in-loop": 30 * 2}


def test_a_wrappers_callers_are_shown_where_their_ways_part(run):
    run.begin()
    for stack, (caller, length) in enumerate([(21, 30), (22, 10)], 10):
        run.stack(stack, ("Gpu.enqueue", 8), ("Gpu.run", 9), ("Main.step", caller), ("Main.main", 30))
        run.work("launch", 4 * stack * (stack - 10), 4 * stack * (stack - 10) + length, stack)
    run.work("launch", 80, 81, stack=1)
    report = run.report()
    for wrapper, plain in (report["time"]["lines"], report["kernels"][0]["call_sites"]):
        assert [(each["line"], each["total_ns"] / MS) for each in wrapper["callers"]] == [(21, 30), (22, 10)]
        assert (wrapper["line"], plain["callers"]) == (8, [])
