"""What reports make of counters, and of their absence. The values are the test's own, not a GPU's."""

import pytest

import interop_prof
from interop_prof.analysis.advice.rules import RULES
from interop_prof.metrics.catalogue import METRICS
from profiles import codes, launches, message, scenario
from running import ROOT

pytestmark = pytest.mark.usefixtures("double", "no_opencl")
SPIN_NS = 200_001
REPLAYED_NS = 3 * SPIN_NS


def natives(**values):
    """Sets the last native metric in each familiar name's formula."""
    return " ".join(f"{METRICS[name].operands[-1][0]}={value}" for name, value in values.items())


def measure(shell, metrics, counters="", count=1, **env):
    words = ["--metrics", metrics, *scenario("queued", count)]
    outcome, report = shell.profile("exec", *words, env={"DOUBLE_COUNTERS": counters, **env})
    assert (outcome.status, report["verdict"], launches(report)) == (0, "complete", (count, count, 0))
    return " ".join(outcome.stderr.split()), report


def test_replays_stay_out_of_the_statistics_where_there_are_other_launches(shell):
    [kernel] = measure(shell, "branch", count=5)[1]["kernels"]
    assert [kernel[key] for key in ("mean_ns", "median_ns", "max_ns", "stddev_ns")] == [*[SPIN_NS] * 3, 0]
    assert (kernel["timed"], kernel["total_ns"]) == (5, 2 * SPIN_NS + 3 * REPLAYED_NS)
    [kernel] = measure(shell, "branch", count=2)[1]["kernels"]
    assert (kernel["mean_ns"], kernel["total_ns"]) == (REPLAYED_NS, 2 * REPLAYED_NS)


def test_formulas_units_and_the_order_of_the_request(shell):
    counters = natives(gld_transactions=900, gld_efficiency=25, achieved_occupancy=50)
    names = "gld_incoherent,GLD_COHERENT, achieved_occupancy,gst_efficiency,branch_efficiency"
    text, report = measure(shell, names, counters)
    expected = {"gld_incoherent": 675, "gld_coherent": 225, "achieved_occupancy": 0.5}
    expected |= {"gst_efficiency": None, "branch_efficiency": None}
    assert list(report["kernels"][0]["metrics"].items()) == list(expected.items())
    assert interop_prof.open_run(shell.folder / "run.iprof").kernels[0].metrics == expected
    assert [name for name, about in report["metrics"].items() if about["approximate"]] == list(expected)[:2]
    assert "gld_coherent 225 (approximation)" in text and "gst_efficiency undefined" in text


def test_a_counter_that_the_chip_lacks_costs_only_itself(shell):
    counters = f"{natives(branch='-', dram_read_bytes='-', local_load='nan')} dram__bytes_op_read.sum=64"
    _, report = measure(shell, "branch,dram_read_bytes,local_load", counters)
    assert report["kernels"][0]["metrics"] == {"branch": None, "dram_read_bytes": 64, "local_load": None}
    assert "no counter for branch." in message(report, "counters-unavailable")


@pytest.mark.parametrize(
    ("env", "code", "words"),
    [
        ({"DOUBLE_PROFILER_RESULT": 35}, "counters-denied", "NVreg_RestrictProfilingToAdminUsers=0"),
        ({"DOUBLE_PROFILER_RESULT": 26}, "counters-busy", "one process at a time"),
        ({"DOUBLE_PROFILER_RESULT": 999}, "counters-failed", "cuptiRangeProfilerEnable returned"),
        ({"DOUBLE_VIRTUAL": 1}, "counters-unsupported", "virtual GPU"),
        ({"DOUBLE_CUPTI_VERSION": 28}, "counters-unsupported", "the CUPTI in the program is older"),
    ],
)
def test_a_refusal_is_explained_and_keeps_the_trace(shell, env, code, words):
    _, report = measure(shell, "overview", count=5, **env)
    assert (codes(report), report["kernels"][0]["total_ns"]) == ([code], 5 * SPIN_NS)
    assert words in message(report, code)
    [line] = [line for line in shell.profiler("doctor", env=env).stdout.splitlines() if " Counters " in line]
    assert line.split()[0] == "missing" and words in line


def test_a_failed_replay_loses_one_timing_and_says_so(shell):
    _, report = shell.profile(
        "exec", "--metrics", "branch", *scenario("queued", 5), env={"DOUBLE_NO_RANGES": 1}
    )
    assert (report["verdict"], launches(report)) == ("partial", (5, 4, 0))
    assert "its replay for counters failed" in message(report, "timings-lost")


def test_a_capture_ends_with_its_context(shell):
    _, report = shell.profile("exec", "--metrics", "branch", *scenario("abandoned-capture"))
    assert report["kernels"][0]["replayed"] == 1


def test_a_replay_does_not_wait_for_ever(shell):
    options = ["--metrics", "branch", "--launch-skip", 1, "--exit-wait", 1.5]
    _, report = shell.profile("exec", *options, *scenario("behind-a-long-kernel"))
    assert (launches(report), report["kernels"][0]["replayed"]) == ((2, 2, 0), 0)
    assert "waited 1.50 s for earlier work" in message(report, "counters-waited")


def test_page_locked_memory_gets_a_warning(shell):
    assert codes(shell.profile("exec", "--metrics", "branch", *scenario("everything"))[1]) == [
        "counters-host-memory"
    ]


def test_the_doctor_reads_a_counter(shell):
    assert "ok Counters They can be read" in " ".join(shell.profiler("doctor").stdout.split())


@pytest.mark.parametrize(
    ("memory", "compute", "limit"), [(85, 70, "memory"), (30, 60, "compute"), (59, 59, "latency")]
)
def test_the_limit_is_said_in_words(shell, memory, compute, limit):
    text, report = measure(shell, "branch", natives(memory_utilization=memory, compute_utilization=compute))
    assert report["kernels"][0]["limit"] == limit
    assert f"spin (1 of 1 launch) is limited by {limit}: memory ran at {memory}%" in text


HEALTHY = {"achieved_occupancy": 80, "inst_executed": 1000, "gld_request": 100, "shared_load": 100}
TWINS = {
    "uncoalesced-access": (
        {"gld_efficiency": 25, "gld_transactions": 1600},
        {"gld_efficiency": 12.5, "gld_transactions": 100},  # A broadcast.
    ),
    # The block has one thread, so a sound warp has one active.
    "divergence": (
        {"warp_execution_efficiency": 0.5, "divergent_branch": 9},
        {"warp_execution_efficiency": 1, "divergent_branch": 9},
    ),
    "bank-conflicts": ({"shared_bank_conflicts": 100}, {"shared_bank_conflicts": 20}),
    "register-spills": ({"local_load": 100}, {"local_load": 5}),
    "low-occupancy": ({"achieved_occupancy": 10}, {"achieved_occupancy": 10, "compute_utilization": 90}),
}


@pytest.mark.parametrize("code", [rule.code for rule in RULES if rule.stake == "kernel"])
def test_each_rule_blames_its_fault_and_spares_its_twin(shell, code):
    bad, good = (natives(**HEALTHY | values) for values in TWINS[code])
    text, report = measure(shell, "overview", bad)
    assert [(item["code"], item["kernels"]) for item in report["advice"]] == [(code, ["spin"])]
    assert report["advice"][0]["fix"] in text
    assert measure(shell, "overview", good)[1]["advice"] == []
    assert f"- `{code}`:" in (ROOT / "docs/reference/inside-kernels.md").read_text()
