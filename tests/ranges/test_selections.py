"""What `--range` and `--within` keep, on runs whose every time is known. Times are in milliseconds."""

import csv
import json
import random

import pytest

import interop_prof
from account.sketches import MS, Life, lines, parts, span
from interop_prof.analysis.run import analyse
from interop_prof.analysis.selection import Selection
from interop_prof.analysis.time import spans
from interop_prof.errors import ProfilerError
from interop_prof.reports.json_report import document


class Marked(Life):
    def range(self, name, start, end, thread=1, reach="thread", visits=()):
        self.calls += 1
        self.insert("texts", id=self.calls, text=name)
        self.insert("ranges", name=self.calls, thread=thread, reach=reach, id=self.calls, **span(start, end))
        for visitor, entered, left in visits:
            self.insert("visits", id=self.calls, thread=visitor, entered_ns=entered * MS, left_ns=left * MS)

    def launch(self, called, start, end, stack=1, thread=1):
        self.call("launch", called, called + 1, stack, thread, expected=1, delivered=1, timed=1)
        where = {"api": "cuda", "op": "launch", "correlation": self.calls, "device": 0, "bytes": 0}
        self.insert("work", stack=stack, stream=7, context=1, kernel=self.calls, **where, **span(start, end))

    def select(self, **selection):
        self.report()
        with analyse(self.path, Selection(**selection)) as analysis:
            return document(analysis)


@pytest.fixture
def run(tmp_path):
    return Marked(tmp_path).begin()


@pytest.fixture
def two_threads(run):
    """Thread 1 computes in `a`, and its kernel runs later. Thread 2 is in `b`, and mostly waits."""
    run.range("a", 10, 30)
    run.range("b", 10, 50, thread=2)
    run.rounds(range(100))
    run.runs(range(10, 28), stack=3)
    run.launch(28, 60, 70, stack=1)
    run.launch(10, 12, 20, stack=2, thread=2)
    run.waits(11, 50, stack=4, thread=2)
    run.launch(80, 81, 82, stack=5)
    return run


def counts(report):
    return {row["name"]: (row["launches"], row["gpu_ns"] / MS) for row in report["ranges"]}


def test_a_range_has_the_account_of_its_own_threads_and_its_own_work(two_threads):
    a, b = (two_threads.select(range=name)["time"] for name in "ab")
    assert parts(a) == {"kernels": 10, "driver": 1, "host": 18, "waiting": 1}
    assert lines(a) == {3: {"host": 18}, 1: {"kernels": 10, "driver": 1}}
    assert lines(b) == {4: {"waiting": 31}, 2: {"kernels": 8, "driver": 1}}
    whole = two_threads.select()
    assert counts(whole) == {"a": (1, 10), "b": (1, 8)}
    assert [row["parts"] for row in whole["ranges"]] == [b["parts"], a["parts"]]


def test_a_method_has_its_share_of_the_runs_account(two_threads):
    report = two_threads.select(within="Main.at3")
    assert (lines(report["time"]), report["launches"]["seen"]) == ({3: {"host": 9}}, 0)
    assert list(counts(report)) == ["a"]
    assert two_threads.select(within="Main.at")["launches"]["seen"] == 3


def test_the_parts_of_a_selection_narrow_each_other(two_threads):
    report = two_threads.select(range="*", within="Main.at1", time_range=(0, 65 * MS))
    assert (parts(report["time"]), counts(report)["a"]) == ({"kernels": 5, "driver": 1}, (1, 10))
    assert report["selection"] == {
        "range": "*",
        "within": "Main.at1",
        "time_range": {"from_ns": 0, "to_ns": 65 * MS},
    }


def test_a_range_inside_itself_counts_its_work_once(run):
    for start, end in ((10, 50), (20, 30), (60, 60)):
        run.range("recurse", start, end)
    run.launch(25, 26, 28)
    [row] = run.select()["ranges"]
    assert (row["count"], row["launches"], sum(row["parts"].values())) == (3, 1, 40 * MS)


def test_a_flow_owns_its_visits_and_a_test_owns_every_thread(run):
    run.range("flow", 10, 50, reach="flow", visits=[(1, 10, 15), (2, 40, 90)])
    run.range("test", 5, 60, thread=3, reach="process")
    for called, thread in ((12, 1), (20, 1), (30, 2), (45, 2), (55, 2), (70, 2)):
        run.launch(called, called + 1, called + 2, thread=thread)
    assert counts(run.select()) == {"test": (5, 5), "flow": (2, 2)}
    assert [run.select(range=name)["launches"]["seen"] for name in ("test", "flow", "*")] == [5, 2, 5]


def test_the_slowest_turn_is_put_down_to_a_pause(run):
    for start, end in ((10, 12), (20, 45), (50, 52), (60, 63)):
        run.range("turn", start, end)
    run.insert("pauses", **span(21, 43))
    [row] = run.select()["ranges"]
    assert (row["median_ns"], row["p99_ns"], row["slowest"]["part"]) == (2.5 * MS, 25 * MS, "gc-pause")
    assert row["slowest"]["message"] == (
        "Turn 2 of 4 was the slowest, and took 25.0 ms against a usual 2.00 ms. "
        "It spent 22.0 ms more on GC pauses."
    )


def test_idle_time_between_turns_is_not_the_ranges(run):
    for start in (10, 50):
        run.range("turn", start, start + 10)
        run.launch(start + 4, start + 5, start + 6)
    assert (run.select()["idle"]["total_ns"], run.select(range="turn")["idle"]["total_ns"]) == (
        39 * MS,
        5 * MS,
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_ranges_row_agrees_with_its_selection_however_the_run_is_sliced(run, monkeypatch, seed):
    chance = random.Random(seed)
    run.rounds(range(0, 100, 3))
    for thread in (1, 2):
        for start in range(thread, 90, 7):
            run.range(chance.choice("ab"), start, start + chance.randint(1, 12), thread)
            run.launch(start + 2, start + chance.randint(3, 5), start + 8, thread=thread)
    rows = run.select()["ranges"]
    monkeypatch.setattr(spans, "MOST_CALLS", 5)
    for row in rows:
        report = run.select(range=row["name"])
        assert report["time"]["parts"] == row["parts"]
        assert (report["launches"]["seen"], report["kernels"][0]["total_ns"]) == (
            row["launches"],
            row["gpu_ns"],
        )


@pytest.mark.parametrize("name", ["50%", "a_b", "back\\slash", "it's {0}", "what?", "[1]"])
def test_only_a_star_is_special_in_a_pattern(run, name):
    for start, each in enumerate([name, "50 percent", "a-b", "whats", "1"]):
        run.range(each, 10 * start + 1, 10 * start + 5)
    assert [row["name"] for row in run.select(range=name)["ranges"]] == [name]


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        ({"range": "A"}, "no range's name matches 'A'. The run has these:\n  a\n  b"),
        ({"range": "\udcff"}, "no range's name matches"),
        ({"within": "at4"}, "no method starts with 'at4'. The run has these:\n  Main.at4\n  Main.at1"),
        ({"range": "a", "within": "Main.at5"}, "nothing was recorded inside the range a, within Main.at5"),
    ],
)
def test_a_selection_that_matches_nothing_lists_what_there_is(two_threads, selection, words):
    with pytest.raises(ProfilerError) as error:
        two_threads.select(**selection)
    assert words in str(error.value)


def test_a_run_without_ranges_says_how_to_mark_one(run):
    with pytest.raises(ProfilerError, match=r"has no ranges. Mark one with interopprof\.Range"):
        run.select(range="*")


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--range", "a"], "inside the range a"), (["--within", "Main.at1"], "within Main.at1")],
)
def test_every_format_shows_the_same_selection(shell, two_threads, options, words):
    two_threads.report()

    def shown(*more):
        outcome = shell.profiler("report", "run.iprof", *options, *more)
        assert outcome.status == 0, outcome
        return outcome.stdout

    report = json.loads(shown("--format", "json"))
    assert (report["launches"]["seen"], report["kernels"][0]["total_ns"]) == (1, 10 * MS)
    assert f"covers the run {words}: 1 of 1 launch timed" in shown()
    assert words in shown("--format", "cuda-profile")
    [kernel] = csv.DictReader(shown("--format", "csv").splitlines())
    assert (kernel["Instances"], kernel["Total Time (ns)"]) == ("1", str(10 * MS))
    rows = csv.DictReader(shown("--format", "csv", "--table", "ranges").splitlines())
    assert {row["Name"]: (int(row["Launches"]), int(row["GPU Time (ns)"]) / MS) for row in rows} == counts(
        report
    )
    events = json.loads(shown("--format", "perfetto"))["traceEvents"]
    assert [event["dur"] for event in events if event.get("cat") == "kernel"] == [10_000]
    assert (
        shell.profiler("query", "run.iprof", *options, "SELECT count(*) FROM kernels").stdout.split()[-1]
        == "1"
    )


def test_check_and_the_python_api_take_a_selection(shell, two_threads):
    two_threads.writer.connection.execute("UPDATE processes SET recorded = []")  # It has no arguments.
    two_threads.report()
    check = ["check", "run.iprof", "a.baseline"]
    assert shell.profiler(*check, "--range", "a", "--update").stdout == "Recorded a.baseline: 1 step.\n"
    others = ([], ["--range", "a"], ["--range", "c"], ["--time-range", "9:10"])
    assert [shell.profiler(*check, *options).status for options in others] == [1, 0, 125, 125]
    whole = interop_prof.open_run(two_threads.path)
    assert [(each.name, each.launches) for each in whole.ranges] == [("b", 1), ("a", 1)]
    part = whole.select(range="a")
    assert (part.elapsed_ns, part) == (30 * MS, interop_prof.open_run(two_threads.path, range="a"))
    part.assert_launches(1)
    part.assert_matches_baseline(shell.folder / "a.baseline")
    whole.select(time_range="75ms:").assert_launches(1)
    with pytest.raises(ProfilerError, match="nothing was recorded"):
        part.select(time_range="75ms:")
    with pytest.raises(ValueError, match="already a selection by range"):
        part.select(range="b")
