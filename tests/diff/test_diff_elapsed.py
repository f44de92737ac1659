"""The change in elapsed time, from run files to the command's output."""

import json
import math

import pytest

from diff.pairs import MS
from interop_prof.metrics.request import Counters
from interop_prof.recording.conditions import conditions
from interop_prof.recording.settings import Recording
from interop_prof.runfile.facts import Exit, Finding
from profiles import scenario
from running import ROOT


def test_it_opens_with_the_change_by_part_method_line_and_kernel(slower):
    outcome = slower.diff("--fail-slower", "25%")
    rows = [" ".join(row.split()) for row in outcome.stdout.splitlines() if row]
    cause = (
        "The largest increase is in host code (+380 ms). "
        "There, Main.prepare changed most (+400 ms), chiefly at Main.java:23."
    )
    assert rows[1:3] == ["Elapsed time: 1.00 s → 1.43 s (+430 ms, +43.0%).", cause]
    assert rows[4:10] == [
        "Part Change % Time",
        "host code +380 ms +42.2% 900 ms → 1.28 s",
        "kernels +50.0 ms +50.0% 100 ms → 150 ms",
        "Method and line Change % Time Doing",
        "Main.prepare +400 ms +80.0% 500 ms → 900 ms",
        "Main.java:20→23 +400 ms +100.0% 400 ms → 800 ms host code",
    ]
    assert rows[rows.index("Kernels that moved most Change % Time Count") + 1].startswith("add +50.0 ms")
    assert "Main.check" not in outcome.stdout
    assert (outcome.status, rows[-2], rows[-1].endswith(cause)) == (1, "Failed --fail-slower 25%:", True)


@pytest.mark.slow
def test_json_agrees_with_the_reports_and_both_gates_judge(slower, shell):
    document = slower.document("--fail-slower", "50", "--fail-above", "10")
    for side in ("old", "new"):
        time = shell.report(f"{side}.iprof")["time"]
        assert document[side]["elapsed_ns"] == document["time"][f"{side}_ns"] == time["elapsed_ns"]
        assert {part: each[f"{side}_ns"] for part, each in document["time"]["parts"].items()} == time["parts"]
    gate = document["gate"]
    assert (gate["fail_slower"], gate["fail_above"]) == (50, 10)
    assert [(each["code"], each["name"]) for each in gate["failures"]] == [("grew", "add")]


def test_a_time_range_is_what_is_judged_and_an_empty_one_is_an_error(slower):
    document = slower.document("--time-range", "600ms:", "--fail-slower", "100")
    assert (document["time"]["old_ns"], document["time"]["new_ns"]) == (400 * MS, 830 * MS)
    assert [each["code"] for each in document["gate"]["failures"]] == ["slower"]
    outcome = slower.diff("--time-range", "1.2s:", "--fail-slower", "100")
    assert (outcome.status, outcome.stdout) == (125, "")
    assert "in old.iprof, nothing was recorded in that time range" in outcome.stderr


@pytest.mark.parametrize(
    ("option", "name", "words", "times", "fails"),
    [
        ("--range", "step", "inside the range step", (500, 950), True),
        ("--within", "Main.check", "within Main.check", (380, 380), False),
    ],
)
def test_a_range_or_a_method_is_what_is_judged(slower, option, name, words, times, fails):
    slower.old.turns("step", [100] * 5)
    slower.new.turns("step", [190] * 5)
    # Another process, which has no part in the selection, leaves the elapsed time known.
    slower.new.writer.connection.execute(
        "INSERT INTO processes SELECT * REPLACE (2 AS process, 'q' AS id) FROM processes"
    )
    document = slower.document(option, name, "--fail-slower", "25")
    assert (document["time"]["old_ns"] / MS, document["time"]["new_ns"] / MS) == times
    assert (document["new"]["selection"], [each["code"] for each in document["gate"]["failures"]]) == (
        words,
        ["slower"] * fails,
    )


@pytest.mark.slow
def test_a_range_that_one_run_lacks_is_an_error(slower):
    slower.old.turns("step", [100])
    slower.new.turns("turn", [100])
    outcome = slower.diff("--range", "step", "--fail-slower", "25")
    assert (outcome.status, "in new.iprof" in outcome.stderr, "turn" in outcome.stderr) == (125, True, True)


@pytest.mark.slow
def test_a_merge_that_holds_format_1_has_no_elapsed_time(slower, shell):
    slower.diff()
    shell.profiler("merge", "-o", "mixed.iprof", "old.iprof", ROOT / "tests/runs/format-1.run")
    outcome = shell.profiler("diff", "old.iprof", "mixed.iprof", "--fail-slower", "25")
    assert (outcome.status, "mixed.iprof has no elapsed time" in outcome.stdout.splitlines()[-1]) == (1, True)


def test_a_warm_up_does_not_hide_slower_turns(runs):
    for run, turn in ((runs.old, 10), (runs.new, 11)):
        run.turns("step", [500, *[turn] * 49])
        run.turns("scattered", [turn + 0.25 * (index // 5) for index in range(50)])
        run.host(1200, ("Main.main", 1))
    found = {each["name"]: (each["status"], each["noise_ns"]) for each in runs.document()["ranges"]}
    # The medians of its ten batches deviate by 0.625 ms, and its own is 11.125 ms.
    noise = math.hypot(3 * math.sqrt(2) * 1.858 * 0.625 / math.sqrt(10), 0.02 * 11.125) * MS
    assert found == {"step": ("changed", 0.2 * MS), "scattered": ("within-noise", round(noise))}


def test_a_crash_and_another_driver_are_read_from_the_files(slower):
    for run, version, file in ((slower.old, 12080, "570.1"), (slower.new, 13000, "580.65.06")):
        run.insert("events", event="cupti_loaded", value=version)
        run.facts.findings.append(
            Finding("libraries", text=f"Loaded: /a/libOpenCL.so.1, /a/libcuda.so.{file}.")
        )
    slower.new.facts.exit = Exit(1)
    document = slower.document("--fail-slower", "1000")
    assert [each["code"] for each in document["warnings"]] == ["program-failed", "drivers-differ"]
    assert document["new"]["drivers"] == ["CUDA 13.0", "libcuda.so.580.65.06"]
    assert [each["code"] for each in document["gate"]["failures"]] == ["program-failed"]


def test_a_run_records_its_options_and_format_1_has_no_elapsed_time(shell, double):
    shell.profile("exec", "--no-host-samples", "--exit-wait", "5", *scenario("everything"))
    old = ROOT / "tests/runs/format-1.run"
    outcome = shell.profiler("diff", old, "run.iprof", "--fail-slower", "1000000", "-o", "diff.json")
    document = json.loads((shell.folder / "diff.json").read_text())
    assert (document["old"]["options"], document["new"]["options"]) == (None, ["--no-host-samples"])
    assert (outcome.status, document["time"], outcome.stdout) == (1, None, "")
    assert f"{old} has no elapsed time" in outcome.stderr


def test_each_option_is_noted_as_it_is_typed():
    recording = Recording(
        capture_range="profiler-api", call_sites="exact", counters=Counters(("ipc",), count=None)
    )
    assert conditions(recording)[0].text.split("\n") == [
        *("--capture-range profiler-api", "--exact-call-sites"),
        *("--metrics ipc", "--launch-count all"),
    ]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [(["-o", "diff.csv"], 2, "Use .html"), (["-o", "new.iprof", "--format", "json"], 125, "is a run file")],
)
def test_a_wrong_output_is_refused(runs, options, status, words):
    outcome = runs.diff(*options)
    assert (outcome.status, words in outcome.stderr) == (status, True)
