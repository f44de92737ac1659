"""What the collector records of CUDA. These run on a real GPU where there is one."""

import pytest

from profiles import codes, copies, kernels, launches, message, scenario, stored


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_records_every_kind_of_work(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("everything"))
    assert (outcome.status, report["verdict"], launches(report), codes(report)) == (
        0,
        "complete",
        (3, 3, 0),
        [],
    )
    assert kernels(report) == {"spin": 2, "tiles::reverse<float, 64>": 1}
    assert copies(report) == {"HtoD": (2, 1512), "DtoD": (1, 1024), "DtoH": (1, 256)}
    assert (report["memsets"]["count"], report["memsets"]["bytes"]) == (1, 4096)
    assert report["allocations"] == [
        {"memory": "device", "count": 2, "bytes": 5120},
        {"memory": "pinned", "count": 1, "bytes": 512},
    ]
    [failure] = report["failed_calls"]
    assert (failure["function"], failure["status"]) == ("cuModuleGetFunction", 500)
    assert failure["error"] == "CUDA_ERROR_NOT_FOUND"
    assert by_name(report["api_calls"])["cuMemcpyHtoD_v2"]["count"] == 3
    assert len(report["devices"]) == 1
    assert [process["runtime"] for process in report["processes"]] == ["native"]


def test_records_a_kernels_configuration_and_time(shell, cuda):
    _, report = shell.profile("exec", *scenario("everything"))
    spin, reverse = report["kernels"]
    assert reverse["mangled_name"] == "_ZN5tiles7reverseIfLi64EEEvPT_"
    assert (reverse["grid"], reverse["block"], reverse["shared_bytes"]) == ([3, 2, 1], [64, 1, 1], 256 + 128)
    assert reverse["registers"] > 0
    assert spin["min_ns"] == pytest.approx(1e6, rel=0.02)
    run = shell.folder / "run.iprof"
    assert stored(run, "SELECT count(DISTINCT stream) FROM work WHERE op = 'launch'") == [(2,)]
    sources = stored(run, "SELECT source FROM work WHERE direction = 'HtoD' ORDER BY start_ns")
    assert sources == [("pageable",), ("pinned",)]


def test_device_and_host_times_share_a_clock(shell, cuda):
    shell.profile("exec", *scenario("everything"))
    run = shell.folder / "run.iprof"
    [(called, started, ended)] = stored(
        run,
        "SELECT min(calls.start_ns), min(work.start_ns), max(work.start_ns + work.duration_ns) "
        "FROM calls JOIN work USING (correlation) WHERE work.op = 'launch'",
    )
    [(synchronised,)] = stored(run, "SELECT start_ns + duration_ns FROM calls WHERE op = 'synchronise'")
    assert called < started < ended < synchronised + 50_000


def test_a_runtime_call_and_its_driver_call_count_once(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("runtime-api"))
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (3, 3, 1))
    assert copies(report) == {"HtoD": (1, 4096)}
    assert report["allocations"] == [{"memory": "device", "count": 1, "bytes": 4096}]
    calls = by_name(report["api_calls"])
    assert (calls["cudaLaunchKernel"]["count"], "cuLaunchKernel" in calls) == (4, False)
    assert "cudaErrorInvalidDeviceFunction" in message(report, "launch-failed")


def test_a_librarys_kernels_appear(shell, gpu):
    outcome, report = shell.profile("exec", *scenario("library-only"))
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (1, 1, 0))
    assert "scal" in report["kernels"][0]["name"]


def test_a_graph_launch_is_one_launch_and_capture_is_none(shell, cuda):
    _, report = shell.profile("exec", *scenario("graph"))
    assert (report["verdict"], launches(report), kernels(report)) == ("complete", (5, 5, 0), {"spin": 15})
    assert report["memsets"]["count"] == 5


def test_every_thread_is_recorded(shell, cuda):
    _, report = shell.profile("exec", *scenario("threads", 5000))
    assert (report["verdict"], launches(report)) == ("complete", (40000, 40000, 0))
    counts = stored(
        shell.folder / "run.iprof", "SELECT count(*) FROM calls WHERE op = 'launch' GROUP BY thread"
    )
    assert counts == [(5000,)] * 8


@pytest.mark.parametrize(("options", "recorded"), [([], 100), (["--capture-range", "profiler-api"], 0)])
def test_a_flush_never_meets_a_launch(shell, double, options, recorded):
    slow = {"DOUBLE_CLASH_NS": 2_000_000}
    outcome, report = shell.profile("exec", *options, *scenario("now-and-then", 100), env=slow)
    assert (outcome.status, launches(report)) == (0, (recorded, recorded, 0))


def test_nor_does_the_flush_at_exit(shell, double):
    slow = {"DOUBLE_CLASH_NS": 100_000_000}
    outcome, report = shell.profile("exec", *scenario("ends-in-a-launch", 30), env=slow)
    assert (outcome.status, launches(report)) == (0, (2, 2, 0))


def test_the_first_signal_gives_the_status(shell, cuda):
    for _ in range(4):
        outcome, report = shell.profile("exec", *scenario("aborts-after-a-signal"))
        assert (outcome.status, launches(report)) == (130, (1, 1, 0))


def test_a_block_that_is_not_needed_yet_stops_no_recording(shell, double):
    """The thread asks for a spare of 256 KiB, and ends before it has filled its own block."""
    limited = ["bash", "-c", 'ulimit -f 370; exec "$@"', "bash", *scenario("many", 1200)]
    outcome, report = shell.profile("exec", *limited, env={"DOUBLE_CALL_NS": 200_000})
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (1200, 1200, 0))


def test_busy_threads_keep_their_calls_in_order(shell, cuda):
    """Some of their blocks come from the flusher, and some they map themselves."""
    _, report = shell.profile("exec", *scenario("threads", 40_000))
    assert (report["verdict"], launches(report)) == ("complete", (320_000, 320_000, 0))
    steps = "SELECT start_ns - lag(start_ns) OVER (PARTITION BY thread ORDER BY rowid) AS step FROM calls"
    [(smallest,)] = stored(shell.folder / "run.iprof", f"SELECT min(step) FROM ({steps})")
    assert smallest > 0


def test_every_device_is_recorded(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("each-device"), env={"DOUBLE_DEVICES": 3})
    count = int(outcome.stdout)
    assert (report["verdict"], launches(report)) == ("complete", (count, count, 0))
    assert [device["index"] for device in report["devices"]] == list(range(count))


def test_a_destroyed_context_loses_nothing(shell, cuda):
    _, report = shell.profile("exec", *scenario("two-contexts"))
    assert (report["verdict"], launches(report)) == ("complete", (2, 2, 0))


def test_nvtx_ranges(shell, cuda):
    _, report = shell.profile("exec", *scenario("nvtx"))
    ranges = by_name(report["ranges"])
    assert {name: row["count"] for name, row in ranges.items()} == {
        **dict.fromkeys(["before the driver starts", "größe 😀", "step", "\033[2Jacross threads"], 1),
        **{"mark": 1, "": 2, "never closed": 1},
    }
    assert ranges["größe 😀"]["total_ns"] < 20e6 < ranges["step"]["total_ns"]
    assert (ranges["step"]["domain"], ranges["never closed"]["total_ns"]) == ("library", None)


def test_refused_launches_are_counted_apart(shell, cuda):
    _, report = shell.profile("exec", *scenario("refused", 3))
    assert (report["verdict"], launches(report), kernels(report)) == ("complete", (3, 3, 2), {"spin": 3})
    assert "2 launches of spin: cuLaunchKernel returned CUDA_ERROR_INVALID_VALUE" in message(
        report, "launch-failed"
    )


def test_null_arguments_are_never_followed(shell, cuda):
    outcome, report = shell.profile("exec", *scenario("nulls"))
    assert (outcome.status, report["verdict"], launches(report), copies(report)) == (
        0,
        "complete",
        (1, 1, 2),
        {},
    )


def test_odd_records_cost_nothing_else(shell, double):
    _, report = shell.profile("exec", *scenario("everything"), env={"DOUBLE_ODD_RECORDS": 1})
    assert (report["verdict"], launches(report), kernels(report)) == ("complete", (3, 3, 0), {"(unnamed)": 3})


@pytest.mark.parametrize("cupti", [130000, 130500])
def test_dropped_records_are_counted(shell, double, cupti):
    variables = {"DOUBLE_CUPTI_VERSION": cupti, "DOUBLE_DROP_EVERY": 100}
    _, report = shell.profile("exec", *scenario("many", 1000), env=variables)
    assert (report["verdict"], launches(report), kernels(report)) == (
        "partial",
        (1000, 990, 0),
        {"spin": 1000},
    )
    assert "dropped 10 records" in message(report, "records-dropped")
