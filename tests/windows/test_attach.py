"""A window of a process that was started with no preparation is exact, and honest about its edges."""

import time

import pytest

from interop_prof import open_run
from windows.services import CUDA, OPENCL, Service, Window, codes, line_of, window_of


def kernels(report):
    return {each["name"]: (each["count"], each["timed"]) for each in report["kernels"]}


def lines(report):
    return {site["line"]: site["count"] for kernel in report["kernels"] for site in kernel["call_sites"]}


def test_each_window_has_the_launches_made_in_it_and_no_others(shell, cuda, toolchain):
    service = Service(shell, *CUDA)
    for count in (7, 300):
        service.ask("launch", 11)
        report = window_of(service, ("launch", count), ("graph", 3))

        assert (report["verdict"], codes(report), report["exit"]) == ("complete", [], None)
        assert report["launches"] == {"seen": count + 3, "timed": count + 3, "failed": 0}
        assert kernels(report) == {"add": (count + 6, count + 6)}
        assert lines(report) == {line_of("launch"): count, line_of("graph"): 6}
        assert report["devices"] and report["processes"][0]["runtime"] == "jvm"
        assert "CudaService" in report["command"]
        callers = "SELECT DISTINCT threads.name FROM calls JOIN threads USING (thread)"
        assert open_run(shell.folder / "run.iprof").query(callers) == [("main",)]
    assert service.ask("stop") == 0 or not cuda
    service.ends_well()


@pytest.mark.parametrize("runtime", OPENCL)
def test_a_window_has_call_sites_samples_and_the_account_of_its_time(shell, opencl, toolchain, runtime):
    service = Service(shell, *OPENCL[runtime], "opencl-profiled")
    service.ask("serve", 2)
    for _ in range(2):
        report = Window(service, "--duration", 0.5).report()

        assert (report["verdict"], codes(report)) == ("complete", [])
        assert report["launches"]["seen"] == report["launches"]["timed"] > 0
        files = {site["file"] for kernel in report["kernels"] for site in kernel["call_sites"]}
        assert files == {"OpenCLDevice.java" if runtime == "java" else "Device.cs"}
        account = report["time"]
        assert 0.49e9 < account["elapsed_ns"] == sum(account["parts"].values()) < 2e9
        assert account["samples"]["taken"] > 0
        assert any(line["file"].startswith("Service.") for line in account["lines"] if line["file"])
    service.ends_well()


def test_a_queue_that_cannot_be_timed_says_to_use_standby(shell, opencl):
    report = window_of(Service(shell, *OPENCL["java"], "opencl"), ("one", 20))
    assert report["launches"]["seen"] == 20
    if report["launches"]["timed"] < 20:  # Some drivers can turn profiling on for a queue that exists.
        assert report["verdict"] == "partial"
        assert "--standby" in report["diagnostics"][codes(report).index("opencl-started-early")]["message"]


def test_work_in_flight_at_either_edge_leaves_it_complete(shell, cuda):
    service = Service(shell, *CUDA)
    window_of(service)  # CUPTI's first start waits for the running kernels.
    service.ask("spin", 2000)
    report = window_of(service, ("wait",), ("launch", 2), ("spin", 300))
    assert (report["verdict"], codes(report)) == ("complete", ["earlier-work"])
    assert kernels(report) == {"add": (2, 2), "spin": (1, 1)}

    report = window_of(service, ("launch", 2), ("spin", 3000), options=["--exit-wait", 0.2])
    assert (report["verdict"], codes(report), report["failures"]) == ("complete", ["work-in-flight"], [])
    assert report["launches"] == {"seen": 3, "timed": 2, "failed": 0}

    report = window_of(service, ("wait",), ("launch", 1))
    assert (report["verdict"], kernels(report)) == ("complete", {"add": (1, 1)})


def test_a_blocking_copy_that_outlasts_the_window_is_in_flight(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service, "--exit-wait", 0.2)
    service.send("block", 3000)
    time.sleep(0.5)
    report = window.close()
    assert (report["verdict"], codes(report), report["failures"]) == ("complete", ["work-in-flight"], [])


def test_edges_that_fall_on_graphs_and_captures_harm_nothing(shell, cuda):
    service = Service(shell, *CUDA)
    service.ask("serve")
    for _ in range(4):
        report = Window(service, "--duration", 0.2).report()
        assert (report["verdict"], codes(report)) == ("complete", [])
        assert report["launches"]["seen"] == report["launches"]["timed"] > 0
    assert service.ask("stop") == 0 or not cuda
    service.ends_well()


def test_older_memory_is_from_before_the_window_and_a_real_leak_still_shows(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service)
    service.ask("replace", 30)
    report = window.close()
    assert (report["failures"], report["memory"]["freed_from_before"]) == ([], 30)
    assert not {each["code"] for each in report["advice"]} & {"memory-leak", "memory-growth"}
    assert (
        "Memory from before the window is not counted. The program freed 30 buffers" in window.outcome.stderr
    )

    (leak,) = (each for each in window_of(service, ("leak", 30))["advice"] if each["code"] == "memory-leak")
    assert leak["call_sites"][0]["line"] == line_of("allocate") and "still not freed" in leak["evidence"]


def test_older_managed_memory_has_its_migrations(shell, gpu, cuda):
    service = Service(shell, *CUDA)
    service.ask("manage")
    for _ in range(2):
        report = window_of(service, ("migrate",), ("migrate",))
        assert report["verdict"] == "complete"
        assert {each["direction"] for each in report["implicit_copies"]} == {"HtoD", "DtoH"}
    service.ends_well()


@pytest.mark.parametrize("first", ["capture", "launch"])
def test_asking_for_older_migrations_waits_for_no_kernel_and_spoils_no_capture(shell, gpu, cuda, first):
    service = Service(shell, *CUDA)
    service.ask("manage")
    window_of(service)  # CUPTI's first start waits for the running kernels.
    service.ask("spin", 5000)
    window = Window(service)
    began = time.monotonic()
    service.ask(first, 1)
    service.ask("graph", 3)
    assert time.monotonic() - began < 2
    report = window.close()
    assert (report["verdict"], report["launches"]["timed"]) == ("complete", 3 + (first == "launch"))
    assert "cuMemAllocManaged" not in str(report)
    service.ends_well()


def test_an_idle_window_says_so_and_strict_fails_it(shell, cuda):
    service = Service(shell, *CUDA)
    outcome = shell.profiler("attach", "--duration", 0.1, "--strict", service.pid)
    assert outcome.status == 123 and "idle-window" in outcome.stderr and "no-driver" not in outcome.stderr
    assert (shell.folder / f"java-{service.pid}.iprof").exists()


def test_a_driver_that_comes_in_the_window_is_reported_and_the_next_window_has_it(shell, cuda):
    service = Service(shell, *CUDA, "late")
    report = window_of(service, ("start",))
    assert (report["verdict"], codes(report)) == ("partial", ["driver-came-late"])
    assert lines(window_of(service, ("launch", 5))) == {line_of("launch"): 5}


def test_each_window_has_its_own_options(shell, cuda):
    service = Service(shell, *CUDA)
    assert lines(window_of(service, ("launch", 5), options=["--no-call-sites"])).keys() <= {None}
    assert lines(window_of(service, ("launch", 5))) == {line_of("launch"): 5}


def test_kernel_lines_are_refused_and_the_trace_goes_on(shell, cuda):
    report = window_of(Service(shell, *CUDA), ("launch", 5), options=["--kernel-lines"])
    assert (report["launches"]["timed"], codes(report)) == (5, ["kernel-lines-refused"])


def test_a_service_that_exits_in_the_window_keeps_its_launches(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service)
    service.ask("launch", 50)
    service.send("exit", 3)
    report = window.report()
    assert (report["verdict"], codes(report), kernels(report)) == (
        "complete",
        ["ended-in-window"],
        {"add": (50, 50)},
    )
    assert service.child.finish().status == report["processes"][0]["exit"]["status"] == 3
    assert "exited with status 3" in report["diagnostics"][0]["message"]


def test_a_service_that_is_killed_in_the_window_is_said_to_be(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service)
    service.ask("launch", 50)
    time.sleep(0.5)
    service.ask("spin", 5000)
    service.child.process.kill()
    report = window.report()
    assert (report["verdict"], report["launches"]["seen"]) == ("partial", 51)
    assert "was killed or crashed" in report["diagnostics"][codes(report).index("ended-in-window")]["message"]
