"""The definition of each part."""

import random
from collections import Counter

import pytest

from account.sketches import FAILED, LIBRARY, MS, lines, parts, span
from interop_prof.analysis.time import spans


def test_each_moment_goes_to_the_first_part_that_fits(run):
    run.begin(born=-20, ending=90)
    run.insert("overheads", **span(-20, -15))
    run.call("load", 0, 12, stack=2)
    run.work("launch", 10, 20, stack=3)
    run.work("copy", 17, 25, stack=4, direction="HtoD")
    run.call("synchronise", 12, 40, stack=5)
    run.insert("pauses", **span(22, 30))
    run.insert("builds", api="cuda", stack=6, **span(50, 54))
    time = run.report()["time"]
    assert parts(time) == {
        **{"start-up": 15, "profiler": 5, "compiling": 14, "kernels": 10, "copies": 5},
        **{"gc-pause": 5, "driver": 10, "host": 46, "shutdown": 10},
    }
    assert (time["elapsed_ns"], time["overlap_ns"]) == (120 * MS, 3 * MS)
    assert lines(time) == {
        **{2: {"compiling": 10}, 3: {"kernels": 10}, 4: {"copies": 5}},
        **{5: {"driver": 10}, 6: {"compiling": 4}},
    }


def test_devices_share_a_process_and_processes_are_summed(run):
    run.begin().work("launch", 0, 30, device=0)
    run.work("launch", 20, 50, stack=2, device=1)
    run.begin(origin=5).work("launch", 0, 30)
    time = run.report()["time"]
    assert parts(time) == {"start-up": 20, "kernels": 80, "host": 120}
    assert lines(time) == {1: {"kernels": 60}, 2: {"kernels": 20}}


def test_a_call_that_never_returns_lasts_to_the_end(run):
    run.begin().call("synchronise", 40, None, stack=2)
    assert lines(run.report()["time"]) == {2: {"driver": 60}}


def test_a_time_range_clips_the_account(run):
    run.begin().work("launch", 10, 30)
    run.rounds(range(0, 100, 5))
    run.waits(30, 100, stack=2)
    time = run.report(20, 50)["time"]
    assert (time["elapsed_ns"], lines(time)) == (30 * MS, {1: {"kernels": 10}, 2: {"waiting": 20}})
    assert run.report(200, 300)["time"]["elapsed_ns"] == 0


def test_only_capture_ranges_count(run):
    run.begin().work("launch", 20, 25)
    for event, time in [
        ("capture_range", None),
        ("capture_started", 15),
        ("capture_stopped", 30),
        ("capture_started", 90),
    ]:
        run.insert("events", event=event, time_ns=time and time * MS)
    assert parts(run.report()["time"]) == {"kernels": 5, "host": 20}


def test_gaps_far_shorter_than_a_round_go_to_the_samples_that_fell_in_them(run):
    run.begin(ended=40)
    for start in range(40):
        run.work("launch", start, start + 0.75)
    run.rounds([0, 0.8, 5.2, 10.9, 20.8, 25.5, 30.8])
    run.rounds([35.9], in_call=True)
    run.runs([0.8, 10.9, 20.8], stack=2)
    run.runs([5.2, 25.5], stack=3)  # Behind a kernel.
    run.runs([30.8], stack=4)
    assert lines(run.report()["time"]) == {1: {"kernels": 30}, 2: {"host": 7.55}, 4: {"host": 2.45}}


def test_running_threads_share_a_round_and_a_library_works_for_the_line_that_waits(run):
    run.begin(ended=40).rounds([0, 10, 20, 30])
    run.waits(0, 40, stack=1)
    run.runs([0], stack=2, thread=2)
    run.runs([0], stack=3, thread=3)
    run.runs([0, 10], stack=LIBRARY, thread=4)
    run.runs([20], stack=None, thread=5)  # The runtime's own.
    run.runs([30], stack=FAILED, thread=2)
    time = run.report()["time"]
    assert lines(time) == {
        **{1: {"host": 10, "waiting": 10}, 2: {"host": 5}, 3: {"host": 5}},
        "(JVM refused to walk the stack)": {"host": 10},
    }
    assert time["samples"] == {"taken": 6, "failed": 1}


def test_a_wait_goes_to_the_gpus_thread_or_else_to_the_one_that_woke_first(run):
    run.begin(ended=30).rounds([0, 10, 20])
    run.waits(0, 10, stack=1, thread=1)
    run.waits(0, 5, stack=2, thread=2)
    run.waits(0, 30, stack=3, thread=3)
    run.waits(10, 20, stack=4, thread=4)
    run.waits(20, 21, stack=LIBRARY, thread=5)
    assert lines(run.report()["time"]) == {1: {"waiting": 10}, 4: {"waiting": 10}, 3: {"waiting": 10}}


def test_start_up_before_the_first_sample_has_no_line(run):
    run.begin(born=-100, ended=0).rounds([-30, -20])
    run.runs([-30, -20], stack=2)
    time = run.report()["time"]
    assert (parts(time), lines(time), time["host"]) == ({"start-up": 100}, {2: {"start-up": 30}}, [])


def test_a_quick_call_goes_with_its_threads_nearest_call_that_has_a_line(run):
    run.begin().call("launch", 10, 11, stack=2)
    run.call("other", 11.01, 11.02, stack=None)
    run.call("other", 11.08, 11.1, stack=None)
    run.call("copy", 11.11, 12.11, stack=3)
    run.call("other", 12.12, 12.13, stack=None, thread=2)
    run.call("other", 50, 50.01, stack=None)
    assert lines(run.report()["time"]) == {2: {"driver": 1.01}, 3: {"driver": 1.02}}


@pytest.mark.parametrize("most_calls", [7, 1000])
def test_random_spans_agree_with_counting_each_millisecond(run, monkeypatch, most_calls):
    monkeypatch.setattr(spans, "MOST_CALLS", most_calls)
    chance, owners = random.Random(most_calls), ["host"] * 300
    run.begin(born=0, ended=300)
    for part, add in [
        ("driver", lambda *times: run.call("free", *times, thread=chance.randint(1, 3))),
        ("compiling", lambda *times: run.call("load", *times)),
        ("gc-pause", lambda *times: run.insert("pauses", **span(*times))),
        ("profiler", lambda *times: run.insert("overheads", **span(*times))),
        ("copies", lambda *times: run.work("copy", *times)),
        ("kernels", lambda *times: run.work("launch", *times)),
    ]:
        for start in chance.sample(range(280), 8):
            add(start, end := start + chance.randint(0, 19))
            owners[start:end] = [part] * (end - start)
    assert parts(run.report()["time"]) == Counter(owners)
