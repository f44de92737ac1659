"""Idle gaps and thresholds, on timelines that are written out, so that every figure is exact."""

import tomllib

import pytest

from interop_prof import runtimes
from interop_prof.analysis.advice.rules import RULES
from interop_prof.analysis.failures.kinds import KINDS
from interop_prof.analysis.fixes import fix_for
from interop_prof.analysis.races.advice import FIXES
from interop_prof.analysis.run import analyse
from interop_prof.analysis.selection import Selection
from interop_prof.reports.json_report import document
from interop_prof.runfile.facts import RunFacts
from interop_prof.runfile.write import RunWriter
from running import ROOT

MS = 1_000_000


class Timeline:
    """One process, in milliseconds. Stack N is line N of Main.java."""

    def __init__(self, path):
        self.path, self.writer, self.calls = path, RunWriter(str(path)), 0
        self.insert("processes", id="p", pid=1, host="h", runtime="jvm", origin_ns=0, drained=True)
        self.insert("devices", api="cuda", device=0, multiprocessors=100)
        for line in range(1, 5):
            self.insert("frames", stack=line, depth=0, method="Main.main", file="Main.java", line=line)

    def insert(self, table, **row):
        places = ", ".join("?" * len(row))
        statement = f"INSERT INTO {table} (process, {', '.join(row)}) VALUES (1, {places})"
        self.writer.connection.execute(statement, list(row.values()))

    def call(self, op, start, end, stack=1, **row):
        self.calls += 1
        self.insert("texts", id=self.calls, text=op)
        row = {"api": "cuda", "thread": 1, "status": 0, "function": self.calls, "stack": stack} | row
        self.insert("calls", op=op, correlation=self.calls, **span(start, end), **row)

    def launch(self, start, end, stack=1, called=None, device=0, blocks=100):
        called = start if called is None else called
        self.call("launch", called, called, stack, expected=1, delivered=1, timed=1)
        grid = {"global_x": blocks, "global_y": 1, "global_z": 1}
        row = {"api": "cuda", "op": "launch", "correlation": self.calls, "stack": stack, "device": device}
        self.insert("work", **row, **grid, **span(start, end))

    def pause(self, start, end):
        self.insert("pauses", **span(start, end))

    def report(self, *time_range):
        if self.writer:
            self.writer.finish(RunFacts())
            self.writer = self.writer.connection.close()
        with analyse(self.path, Selection(tuple(time * MS for time in time_range) or None)) as analysis:
            return document(analysis)

    def advice(self, *time_range):
        return [(item["code"], item["at_stake_ns"]) for item in self.report(*time_range)["advice"]]


def span(start, end):
    return {"start_ns": round(start * MS), "duration_ns": round((end - start) * MS)}


@pytest.fixture
def run(tmp_path):
    return Timeline(tmp_path / "run.iprof")


def parts(idle):
    return {
        (part["cause"], part["function"], part["site"] and part["site"]["line"]): part["total_ns"] / MS
        for part in idle["causes"]
    }


def test_each_moment_of_a_gap_has_one_cause(run):
    run.launch(0, 10, stack=1)
    run.pause(5, 20)
    run.call("allocate", 15, 32, stack=2)
    run.call("load", 30, 45, stack=3, thread=2)
    run.call("synchronise", 0, 200, thread=3)
    run.pause(85, 95)
    run.launch(100, 110, stack=4, called=80)
    idle = run.report()["idle"]
    assert parts(idle) == {
        ("gc-pause", None, None): 10,
        ("call", "allocate", 2): 10,
        ("load", "load", 3): 15,
        ("host", None, None): 35,
        ("load", None, 4): 20,
    }
    assert (idle["gaps"], idle["total_ns"], sum(idle["by_cause"].values())) == (1, 90 * MS, 90 * MS)
    assert {(part["after"]["line"], part["before"]["line"]) for part in idle["causes"]} == {(1, 4)}


def test_a_gap_is_long_and_on_one_device(run):
    for start, end in [(0, 50), (10, 11), (40, 41), (50.999, 60), (61, 62)]:
        run.launch(start, end)
    run.launch(55, 70, device=1)
    run.launch(75, 76, device=1)
    causes = run.report()["idle"]["causes"]
    assert [(part["device"], part["gaps"], part["total_ns"]) for part in causes] == [
        (1, 1, 5 * MS),
        (0, 1, MS),
    ]


def test_without_timed_work_idle_time_is_unknown(run):
    assert run.report()["idle"] is None


@pytest.mark.parametrize(("length", "pause", "speaks"), [(1000, 50, True), (1000, 49, False), (20, 9, False)])
def test_little_at_stake_stays_quiet(run, length, pause, speaks):
    run.launch(0, 1)
    run.pause(1, 1 + pause)
    run.launch(length - 1, length)
    assert run.advice() == [("gc-pauses", pause * MS)] * speaks


def test_faults_come_first_and_the_rest_by_time(run):
    run.call("copy", 0, 0, status=1, error="CUDA_ERROR_INVALID_VALUE")
    run.launch(1, 101, blocks=10)
    run.pause(101, 301)
    run.launch(301, 302)
    assert run.advice() == [("ignored-error", None), ("gc-pauses", 200 * MS), ("small-grid", 90 * MS)]


def test_an_error_that_stops_the_work_was_not_ignored(run):
    run.launch(0, 1)
    run.call("copy", 2, 2, status=1, error="CUDA_ERROR_INVALID_VALUE")
    run.call("free", 3, 3)
    assert run.advice() == []


def test_another_copy_is_no_retry_of_a_failed_one(run):
    run.call("copy", 1, 1, status=1, error="CUDA_ERROR_INVALID_VALUE")
    run.call("copy", 2, 2)
    run.launch(3, 4)
    assert run.advice() == [("ignored-error", None)]


def test_small_grids_side_by_side_fill_the_device(run):
    for _ in range(10):
        run.launch(0, 100, blocks=10)
    assert run.advice() == []


@pytest.mark.parametrize("reads_back", [False, True])
def test_a_wait_for_a_result_is_needed(run, reads_back):
    for start in range(0, 63, 3):
        run.launch(start, start + 2)
        run.call("synchronise", start, start + 2.5)
        if reads_back:
            run.call("copy", start + 2.5, start + 2.5, direction="DtoH")
    assert run.advice() == ([] if reads_back else [("sync-per-launch", 20 * MS)])


def test_a_time_range_has_its_part_of_a_gap(run):
    run.launch(0, 10, stack=1)
    run.pause(20, 60)
    run.launch(100, 110, stack=4)
    idle = run.report(50, 105)["idle"]
    assert (idle["gaps"], parts(idle)) == (1, {("gc-pause", None, None): 10, ("host", None, None): 40})
    assert {(part["after"]["line"], part["before"]["line"]) for part in idle["causes"]} == {(1, 4)}
    assert parts(run.report(30, 40)["idle"]) == {("gc-pause", None, None): 10}


def test_advice_is_about_the_time_range(run):
    run.launch(0, 100, blocks=10)
    run.launch(100, 101)
    run.pause(101, 301)
    run.launch(301, 10_000)
    assert run.advice() == []
    assert run.advice(0, 99) == [("small-grid", 90 * MS)]
    assert run.advice(201, 400) == [("gc-pauses", 100 * MS)]


def test_memory_that_is_freed_after_the_time_range_has_not_leaked(run):
    for turn in range(40):
        run.call("allocate", turn, turn, address=4096 * (turn + 1), bytes=10**6, memory="device")
        run.launch(turn + 0.5, turn + 1)
    for turn in range(20):
        run.call("free", 50, 50, address=4096 * (turn + 1), memory="device")
    assert (run.advice(0, 30), run.advice(15, 45)) == ([("memory-growth", None)], [("memory-leak", None)])


def test_work_that_overlaps_does_not_hide_the_idle_time(run):
    for start in range(0, 63, 3):
        run.launch(start, start + 2)
        run.call("synchronise", start, start + 2.5)
        run.insert("work", api="cuda", op="copy", device=0, bytes=0, **span(start, start + 2))
    assert run.advice() == [("sync-per-launch", 20 * MS)]


def test_every_rule_has_a_fix_for_each_api_and_a_section():
    page = (ROOT / "docs/guides/why-is-it-slow.md").read_text()
    for rule in RULES:
        assert rule.stake == "kernel" or f"\n### `{rule.code}`\n" in page
        assert all(
            fix_for(rule.code, rule.fix, "native", None, api).endswith(".") for api in ("cuda", "opencl")
        )


def test_fixes_name_only_rules_and_kinds_of_failure():
    for runtime in runtimes.installed().values():
        codes = {code for fixes in tomllib.loads(runtime.fixes.read_text()).values() for code in fixes}
        assert codes and codes <= {rule.code for rule in RULES} | KINDS.keys() | {"kernel-lines", *FIXES}
