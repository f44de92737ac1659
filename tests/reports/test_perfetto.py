import json
from decimal import Decimal
from itertools import pairwise

import duckdb

from page.sketching import MS, Sketch
from profiles import scenario


def events(run, *words):
    text = run.output("report", "--format", "perfetto", *words)
    return json.loads(text, parse_float=Decimal)["traceEvents"]


def slice_under(end, slices):
    [found] = [
        each
        for each in slices
        if (each["pid"], each["tid"]) == (end["pid"], end["tid"])
        and 0 <= end["ts"] - each["ts"] < each["dur"]
    ]
    return found


def test_each_kernel_of_a_graph_has_an_arrow_from_its_call(record, cuda):
    trace = events(record(*scenario("graph")))
    slices = [event for event in trace if event["ph"] == "X"]
    starts, ends = ({event["id"]: event for event in trace if event["ph"] == phase} for phase in "sf")
    pairs = [(slice_under(starts[id_], slices), slice_under(ends[id_], slices)) for id_ in starts]
    assert sorted((call["name"], work["name"]) for call, work in pairs) == [
        *[("cuGraphLaunch", "memset")] * 5,
        *[("cuGraphLaunch", "spin")] * 15,
    ]
    assert all(call["args"]["correlation"] == work["args"]["correlation"] for call, work in pairs)


def test_every_track_is_named_and_a_name_stays_whole(everything, hostile):
    trace = events(everything)
    named = {(event["pid"], event["tid"]) for event in trace if event["name"] == "thread_name"}
    assert {(event["pid"], event["tid"]) for event in trace if event["ph"] == "X"} == named
    assert len(named) == 3  # A thread and two streams.
    assert sum(event["name"] == hostile for event in trace) == 2


def test_work_that_overlaps_on_a_stream_gets_tracks_of_its_own(record, shell, cuda):
    run = record(*scenario("queued", 9))
    with duckdb.connect(shell.folder / "run.iprof") as file:
        file.execute("UPDATE work SET start_ns = 1000 * correlation, duration_ns = 2500")
    kernels = sorted((e["tid"], e["ts"], e["dur"]) for e in events(run) if e.get("cat") == "kernel")
    assert len(kernels) == 9 and 1 < len({tid for tid, _, _ in kernels}) <= 4
    assert all(a[0] != b[0] or a[1] + a[2] <= b[1] for a, b in pairwise(kernels))


def test_nvtx_ranges_keep_their_counts(record, cuda):
    run = record(*scenario("nvtx"))
    begun = [event["name"] for event in events(run) if event.get("cat") == "nvtx"]
    assert sorted(begun) == sorted(each["name"] for each in run.json["ranges"] for _ in range(each["count"]))
    assert begun


def test_ranges_nest_on_their_thread_and_only_a_straddler_moves(record, shell, cuda):
    run = record(*scenario("nvtx"))
    spans = [(1000, 9000), (2000, 1000), (4000, 1000), (4500, 1000), (20000, None)]
    with duckdb.connect(shell.folder / "run.iprof") as file:
        file.execute("DELETE FROM ranges")
        file.executemany("INSERT INTO ranges VALUES (1, 7, ?, ?, 0, 0, 'thread', NULL)", spans)
    trace = events(run)
    names = {event["tid"]: event["args"]["name"] for event in trace if event["name"] == "thread_name"}
    tracks = [
        names[event["tid"]].removeprefix("Ranges, thread 7") for event in trace if event.get("cat") == "nvtx"
    ]
    assert tracks == ["", "", "", " (overlap 1)", ""]


def test_host_samples_merge_and_begin_at_time_zero(shell):
    run = Sketch(shell.folder)
    run.rounds(-5 * MS, -2 * MS, {1: run.stack("Main.read")})
    run.rounds(-2 * MS, 3 * MS, {1: run.stack("Main.step")})
    run.wait(3 * MS, 7 * MS, run.stack("Main.step"))
    trace = json.loads(shell.profiler("report", run.save(), "--format", "perfetto").stdout)["traceEvents"]
    slices = sorted((event["ts"], event["dur"], event["name"]) for event in trace if event["ph"] == "X")
    assert slices == [(0, 3000, "Main.step"), (3000, 4000, "waiting in Main.step")]
    assert [event["args"]["name"] for event in trace if event["name"] == "thread_name"] == [
        "Thread 1, sampled"
    ]
