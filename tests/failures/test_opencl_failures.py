"""Each kind of OpenCL failure is traced to its cause and its line."""

import pytest

from failures.mistakes import Mistakes, on_both_runtimes
from profiles import codes, stored

pytestmark = pytest.mark.usefixtures("opencl")

ERRORS = [
    ("release-twice", "died-in-call|use-after-release", "released again", "released", ["made at {kernel}"]),
    ("context-twice", "died-in-call|use-after-release", "released context again", "released context", []),
    (
        "indivisible",
        "launch-failed",
        "indivisible",
        None,
        ["64, does not divide", "1,000", "multiple is 1,024"],
    ),
    ("block", "launch-failed", "block", None, ["65,536 work-items", "the device allows"]),
    (
        "unset",
        "launch-failed",
        "unset",
        None,
        ["has 2 arguments", "argument 1 (local float* tile)", "{kernel}"],
    ),
    ("misspelt", "kernel-not-found", "kernel", None, ["the kernel stroe", "The code has store, "]),
    ("long-copy", "call-failed", "long copy", "data", ["16,384 bytes", "made at {data} has 4,096"]),
    ("lend-array", "moving-host-memory", "loan", "loan", ["those 4.10 kB in place"]),
]


@pytest.mark.parametrize(
    ("runtime", "mistake", "code", "site", "cause", "phrases"), on_both_runtimes(*ERRORS)
)
def test_an_error_is_traced_to_its_cause(shell, runtime, mistake, code, site, cause, phrases):
    mistakes = Mistakes(shell, runtime, "opencl")
    mistakes.check(mistakes.report(mistake), code, site, cause, *phrases)


@pytest.mark.parametrize(
    ("mistake", "site", "phrase"),
    [
        ("unset-again", "launch", "but not argument 2 (int3 shape) and argument 3 (int bias)."),
        (
            "unset-in-clone",
            "launch",
            "clCloneKernel made at {clone}, but not argument 1 (local float* tile).",
        ),
        ("double-for-float", "set", "8 bytes as argument 1 (float factor) of scale, which takes 4 bytes."),
        ("built-with-options", "set", "8 bytes as argument 3 (int bias) of scale, which takes 4 bytes."),
        (
            "short-handle",
            "short handle",
            "(global float* data) of store, which takes the 8 bytes of a cl_mem.",
        ),
    ],
)
def test_a_missing_or_wrong_argument_is_named(shell, mistake, site, phrase):
    mistakes = Mistakes(shell, "dotnet" if "clone" in mistake else "java", "opencl")  # JOCL cannot clone.
    code = "launch-failed" if site == "launch" else "call-failed"
    mistakes.check(mistakes.report(mistake), code, site, None, phrase)


@pytest.mark.parametrize(("runtime", "mistake"), on_both_runtimes(("huge",)))
def test_a_buffer_that_cannot_fit(shell, opencl, runtime, mistake):
    """NVIDIA's driver makes it, and refuses its first use."""
    mistakes = Mistakes(shell, runtime, "opencl")
    expected = {
        "pocl": ("huge", None, "It asked for 4.00 TB", "in one buffer"),
        "gpu": ("first use", "huge", "4.00 TB in 1 allocation at {huge}", "The device has"),
    }
    mistakes.check(mistakes.report(mistake), "out-of-memory", *expected[opencl], "1 allocation at {data}")


@pytest.mark.parametrize(
    ("runtime", "mistake", "code", "site", "cause", "phrase"),
    [
        ("java", "cancel", "command-failed", "cancel", "cancel", "cancels the commands"),
        (
            "java",
            "last-query",
            "call-failed",
            "query",
            None,
            "given param_name = 0x9999, ",
        ),
        ("dotnet", "finalised-again", "use-after-release", "finalised", "disposed", "GC.SuppressFinalize"),
        (
            "dotnet",
            "abort",
            "kernel-unfinished",
            None,
            None,
            "outside any GPU call. Facts: That left the launch",
        ),
    ],
)
def test_a_likely_cause_does_not_hide_the_real_one(
    shell, opencl, runtime, mistake, code, site, cause, phrase
):
    if opencl != "pocl":
        pytest.skip("Drivers differ in what they do with such calls.")
    mistakes = Mistakes(shell, runtime, "opencl")
    mistakes.check(mistakes.report(mistake, "--exit-wait", "0.3"), code, site, cause, phrase)


@pytest.mark.slow
def test_a_context_that_its_queue_keeps_alive(shell, opencl):
    if opencl != "pocl":
        pytest.skip("Drivers differ in what they do with such calls.")
    mistakes = Mistakes(shell, "java", "opencl")
    empty, again = mistakes.report("many-references")["failures"]
    assert (empty["call_site"]["line"], empty["facts"]) == (mistakes.line("empty"), "It asked for 0 bytes.")
    lines = [again[key]["line"] for key in ("call_site", "cause_site")]
    assert lines == [mistakes.line("let go again"), mistakes.line("let go")]


def test_too_much_local_memory(shell, gpu):
    """PoCL has megabytes."""
    mistakes = Mistakes(shell, "java", "opencl")
    mistakes.check(
        mistakes.report("local"), "launch-failed", "local", None, "of local memory", "allows 49,152"
    )


@pytest.mark.slow
@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z"])
def test_the_java_heap_is_known_under_each_collector(shell, toolchain, collector):
    mistakes = Mistakes(shell, "java", "opencl")
    mistakes.check(
        mistakes.report("lend-array", f"-XX:+Use{collector}GC"), "moving-host-memory", "loan", "loan"
    )
    assert mistakes.report("lend-pinned", f"-XX:+Use{collector}GC")["failures"] == []


@pytest.mark.parametrize(("runtime", "mistake"), on_both_runtimes(("none",), ("lend-pinned",)))
def test_no_alarm(shell, runtime, mistake):
    report = Mistakes(shell, runtime, "opencl").report(mistake)
    assert (report["failures"], codes(report)) == ([], [])
    assert all(each["at_stake_ns"] for each in report["advice"])


@pytest.mark.parametrize("runtime", ["java", "dotnet"])
def test_an_overrun_is_at_its_launch_and_is_not_called_slow(shell, opencl, runtime):
    mistakes = Mistakes(shell, runtime, "opencl")
    report = mistakes.report("overrun", "--exit-wait", "0.3" if opencl == "pocl" else "5")
    code = "crashed-in-kernel" if opencl == "pocl" else "command-failed"
    mistakes.check(report, code, "faulty", "faulty", "launch of overrun at {faulty}")
    assert not any(
        "slow" in each["message"] or "in time" in each["message"] for each in report["diagnostics"]
    )


@pytest.mark.parametrize(
    ("runtime", "mistake", "site", "cause", "phrase"),
    on_both_runtimes(
        ("endless", "endless", "endless", "in clFinish at {wait}"),
        ("user-event", "gated", "gate", "never set the status of 1 user event"),
    ),
)
def test_an_interrupted_hang(shell, runtime, mistake, site, cause, phrase):
    mistakes = Mistakes(shell, runtime, "opencl")
    mistakes.check(mistakes.interrupted(mistake), "kernel-unfinished", site, cause, phrase)


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["java", "dotnet"])
def test_a_timeout_in_host_code_names_the_wait(shell, runtime):
    mistakes = Mistakes(shell, runtime, "opencl")
    report = mistakes.report("latch", "--timeout", "15")
    mistakes.check(report, "hang", "latch", None, "stopped by --timeout", "had been waiting in", "at {latch}")


def test_statements_that_share_the_il_stack_have_their_own_lines(shell, toolchain):
    mistakes = Mistakes(shell, "dotnet", "opencl")
    mistakes.report("kept-on-stack")
    frames = "SELECT line FROM calls JOIN frames USING (stack) WHERE op = 'launch' AND method LIKE '%Stack'"
    lines = stored(shell.folder / "run.iprof", f"{frames} ORDER BY start_ns")
    assert lines == [(mistakes.line(mark),) for mark in ("first", "second", "third")]
