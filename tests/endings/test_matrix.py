"""However a Java or .NET program ends with work queued, the profile is whole and the ending is unchanged."""

import os
import signal
from itertools import cycle, product

import pytest

from endings.program import BATCH, CAUGHT, LAUNCHES, STREAMING_THREADS, normalised
from endings.ways import ENDINGS, RUNTIMES, on_each_runtime
from matrices import matrix
from profiles import codes, launches, message

APIS = ("cuda", "opencl")
each_runtime_and_api = matrix(
    ("runtime", "api"), product(RUNTIMES, APIS), quick=[("java", "cuda"), ("dotnet", "opencl")]
)
CRASHES_AND_SIGTERM = on_each_runtime("uncaught-exception", "native-segfault", "no-core-dump", "SIGTERM")
STILL_QUEUED_MS = 100
INCONCLUSIVE = "in no run did the ending come while work was queued"


def longer_and_longer():
    """Milliseconds of work to try. A busy machine can stall a program until its queue is empty.

    Such a run must pass too, but proves nothing, so a test returns only after one that was conclusive.
    """
    yield from (250, 1000, 4000)
    pytest.fail(INCONCLUSIVE)


def assert_whole(run, program):
    apis = ["cuda", "opencl"] if program.api == "both" else [program.api]
    count = LAUNCHES * len(apis)
    assert run.outcome.stdout.startswith(CAUGHT[program.runtime]), run.outcome
    assert (launches(run.report), codes(run.report)) == ((count, count, 0), []), run.outcome
    assert run.report["verdict"] == "complete"
    found = sorted((kernel["api"], kernel["name"], kernel["count"]) for kernel in run.report["kernels"])
    assert found == [(api, "spin", LAUNCHES) for api in apis]


def check_ending(program, name, stock, widths=1):
    for milliseconds in longer_and_longer():
        program.end(ENDINGS[name], milliseconds, widths)
        run = program.finish()
        assert_whole(run, program)
        assert run.outcome.status == run.report["exit"]["status"] == getattr(ENDINGS[name], program.runtime)
        assert normalised(run.outcome) == stock(program.runtime, name)
        if run.worked_ms - run.ending_ms > STILL_QUEUED_MS:
            return


def every_ending_once():
    """The runtimes and the APIs take turns."""
    for name, (runtime, api) in zip(ENDINGS, cycle(product(RUNTIMES, APIS))):
        having_it = [each for each, _ in on_each_runtime(name)]
        yield (runtime if runtime in having_it else having_it[0]), name, api


@matrix(
    ("runtime", "ending", "api"),
    [(*pair, api) for pair in on_each_runtime(*ENDINGS) for api in APIS],
    quick=list(every_ending_once()),
)
def test_hosted(program, stock, runtime, ending, api):
    check_ending(program(runtime, api), ending, stock)


@matrix(
    ("runtime", "ending"),
    on_each_runtime("return") + CRASHES_AND_SIGTERM,
    quick=[("java", "SIGTERM"), ("dotnet", "native-segfault")],
)
def test_both_apis_under_exec(program, stock, runtime, ending):
    check_ending(program(runtime, "both", "exec"), ending, stock)


@pytest.mark.parametrize("toolchain", ["newest"], indirect=True)
@matrix(
    ("runtime", "ending"),
    on_each_runtime("stack-overflow") + CRASHES_AND_SIGTERM,
    quick=[("java", "native-segfault"), ("dotnet", "SIGTERM")],
)
def test_both_apis_on_another_toolchain(toolchain, program, stock, runtime, ending):
    check_ending(program(runtime, "both"), ending, stock)


@matrix(
    ("ending", "api", "option"),
    product(
        ("uncaught-exception", "fail-fast", "stack-overflow", "abort", "native-segfault"),
        APIS,
        ("--quiet", "--no-call-sites"),
    ),
    quick=[("fail-fast", "opencl", "--quiet"), ("uncaught-exception", "cuda", "--no-call-sites")],
)
def test_dotnet_crashes_while_other_threads_are_busy(program, ending, api, option):
    """The CLR removes its handlers before it aborts, and its other threads go on during the drain."""
    crashing = program("dotnet", api)
    crashing.start(f"busy-{ENDINGS[ending].action}", milliseconds=500, options=[option])
    run = crashing.finish()
    assert run.outcome.status == run.report["exit"]["status"] == ENDINGS[ending].dotnet
    assert_whole(run, crashing)


@matrix(("runtime", "ending"), on_each_runtime("return", "exit"), quick=[("dotnet", "exit")])
def test_while_the_driver_compiles(shell, program, stock, runtime, ending):
    """PoCL compiles a kernel for each local size as its first launch comes up, on a thread of its own."""
    shell.env["POCL_KERNEL_CACHE"] = "0"
    check_ending(program(runtime, "opencl"), ending, stock, widths=2)


@each_runtime_and_api
def test_timeout(program, runtime, api):
    waiting = program(runtime, api)
    timeout_ms = work_ms = 2000
    for _ in range(4):
        waiting.start("wait", work_ms, options=["--timeout", timeout_ms / 1000])
        run = waiting.finish()
        assert run.outcome.status == 124
        if "queued" not in run.outcome.stdout:
            timeout_ms = work_ms = 2 * timeout_ms
            continue
        assert_whole(run, waiting)
        assert run.report["exit"]["status"] == 128 + signal.SIGTERM
        if run.worked_ms > timeout_ms:  # The timeout's clock started earlier still.
            return
        work_ms *= 2
    pytest.fail(INCONCLUSIVE)


@each_runtime_and_api
def test_sigkill_with_work_queued_counts_what_it_cost(program, runtime, api):
    killed = program(runtime, api)
    killed.start("wait", milliseconds=20_000)
    killed.wait_until_queued()
    os.kill(killed.pid, signal.SIGKILL)
    run = killed.finish()
    seen, timed, failed = launches(run.report)
    assert (run.outcome.status, run.report["exit"]["signal"]) == (137, "SIGKILL")
    assert (seen, failed, run.report["verdict"], codes(run.report)) == (
        LAUNCHES,
        0,
        "partial",
        ["timings-lost"],
    )
    assert f"no timing for {seen - timed} launches, because SIGKILL" in message(run.report, "timings-lost")
    assert [kernel["count"] for kernel in run.report["kernels"]] == [LAUNCHES]


@each_runtime_and_api
def test_sigkill_of_an_idle_program_costs_nothing(program, runtime, api):
    killed = program(runtime, api)
    killed.start("idle", milliseconds=20)
    killed.wait_until_queued()
    killed.wait_for("idle")
    os.kill(killed.pid, signal.SIGKILL)
    run = killed.finish()
    assert_whole(run, killed)
    assert (run.outcome.status, run.report["exit"]["signal"]) == (137, "SIGKILL")


@pytest.mark.parametrize(("ending", "api"), [("SIGINT", "cuda"), ("SIGTERM", "opencl"), ("SIGHUP", "both")])
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_signal_while_threads_launch(program, runtime, ending, api):
    streaming = program(runtime, api)
    streaming.start("stream", milliseconds=0)
    for _ in range(3 * STREAMING_THREADS):
        streaming.wait_for("batch")
    streaming.signal(ENDINGS[ending].signal)
    run = streaming.finish()
    seen, timed, failed = launches(run.report)
    assert (run.outcome.status, run.outcome.stderr) == (getattr(ENDINGS[ending], runtime), "")
    assert (timed, failed, run.report["verdict"]) == (seen, 0, "complete")
    assert set(codes(run.report)) <= {"call-sites-missing"}  # A runtime that is shutting down names no stack.
    # Each thread may be part of the way through a batch that it has not announced.
    announced = LAUNCHES * (2 if api == "both" else 1) + BATCH * run.outcome.stdout.count("batch")
    assert announced <= seen <= announced + BATCH * STREAMING_THREADS
