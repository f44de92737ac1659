"""Large runs take the same paths as these small ones, whose pieces and slices are made tiny."""

import io
import runpy
import statistics
import time

import duckdb
import numpy as np
import pytest

from interop_prof import reports
from interop_prof.analysis import budget, idle, totals
from interop_prof.analysis.run import analyse
from interop_prof.analysis.time import spans
from interop_prof.recording.save import save_spool
from interop_prof.reports.json_report import document
from interop_prof.reports.levels import levels
from interop_prof.runfile import correlation, inserts
from interop_prof.runfile.facts import RunFacts
from interop_prof.spool import reader
from running import ROOT

# On the path, that folder's modules would hide the folders of tests that have their names.
SPOOLS = runpy.run_path(str(ROOT / "benchmarks/spools.py"))
Job, write_spool = SPOOLS["Job"], SPOOLS["write_spool"]


def saved(folder, job):
    return save_spool(write_spool(folder / "spool", job), RunFacts(), folder / "run.iprof", replace=False)


def report_of(run):
    with analyse(run) as analysis:
        return document(analysis)


def test_a_report_is_the_same_from_pieces_and_slices(tmp_path, monkeypatch):
    spool = write_spool(
        tmp_path / "spool", Job(6_001, stacks=7, kernels=3, threads=2, samples=50, launches_per_wait=1)
    )
    whole = report_of(spool)
    [file] = spool.glob("*/work")
    records = np.fromfile(file, f"V{reader.dtype('work').itemsize}")
    np.roll(records, 777)[::-1].tofile(file)
    for module, name, size in [
        (correlation, "PIECE", 500),
        (correlation, "PIECES_KEPT", 2),
        (reader, "BATCH", 2_100),
        (inserts, "SHARE", 1_000),
        (inserts, "MOST_WRITTEN", 4_000),
        (spans, "MOST_CALLS", 1_000),
        (totals, "MOST_HELD", 0),
    ]:
        monkeypatch.setattr(module, name, size)
    pieces = report_of(save_spool(spool, RunFacts(), tmp_path / "run.iprof", replace=False))
    for kernel in whole["kernels"] + pieces["kernels"]:
        kernel["stddev_ns"] = round(kernel["stddev_ns"], 6)
    assert pieces == whole


@pytest.mark.parametrize("launches", [1, 2, 3, 4, 1_000])
def test_the_median_of_many_is_exact(tmp_path, monkeypatch, launches):
    monkeypatch.setattr(totals, "MOST_HELD", 0)
    with analyse(write_spool(tmp_path, Job(launches))) as analysis:
        durations = [
            each for (each,) in analysis.run.execute("SELECT duration_ns FROM selected.work").fetchall()
        ]
        assert analysis.totals.kernels[0].median_ns == statistics.median(durations)


def test_idle_time_is_the_same_in_slices(tmp_path, monkeypatch):
    monkeypatch.setattr(idle, "MOST_WORK", 300)
    with analyse(write_spool(tmp_path, Job(1_000, processes=2))) as analysis:
        [(least_ns, _)] = analysis.run.execute(idle.QUERIES["least_idle"]).fetchall()
        assert idle.idle_ns_up_to(analysis.run, 2**60) == least_ns
        assert idle.idle_ns_up_to(analysis.run, 5) == 5


def test_long_gaps_are_the_same_in_parts(tmp_path, monkeypatch):
    spool = write_spool(tmp_path, Job(5_000, stacks=7))
    [file] = spool.glob("*/work")
    records = np.fromfile(file, reader.dtype("work"))
    records["end"][1_100] += 9_000_000
    records[np.arange(len(records)) % 450 < 300].tofile(file)
    with analyse(spool) as analysis:
        whole = idle.explain_idle(analysis.run, analysis.sites)
        monkeypatch.setattr(idle, "MOST_GROUPED", 400)
        assert whole.gaps == 9 and idle.explain_idle(analysis.run, analysis.sites) == whole


def test_a_summary_that_needs_more_memory_gets_it(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "LEAST_ROWS", 0)
    limits = []

    def work():
        limits.append(analysis.run.execute("SELECT current_setting('memory_limit')").fetchall())
        if len(limits) <= len(budget.LIMITS):
            raise duckdb.OutOfMemoryException
        return analysis.totals.launches.timed

    with analyse(saved(tmp_path, Job(10)), just_written=True) as analysis:
        assert budget.within_budget(analysis.run, work) == 10
    assert len({str(each) for each in limits}) == len(limits)


def test_three_hundred_processes_are_saved_and_summarised_together(tmp_path):
    job, started = Job(processes=300, ranges=1, samples=2), time.process_time()
    with analyse(saved(tmp_path, job), just_written=True) as analysis:
        assert (analysis.totals.launches.timed, analysis.ranges[0].count) == (300, 300)
        assert (analysis.account.processes, analysis.account.samples.taken) == (300, 600)
    assert time.process_time() - started < 10


def test_twenty_thousand_overlapping_ranges_are_exported_quickly(tmp_path):
    with analyse(saved(tmp_path, Job(ranges=20_000)), just_written=True) as analysis:
        started, trace = time.process_time(), io.StringIO()
        reports.write(analysis, "perfetto", trace)
    assert time.process_time() - started < 5
    assert "(overlap 19999)" in trace.getvalue()


@pytest.mark.parametrize("may_nest", [False, True])
def test_each_span_gets_the_first_track_on_which_it_fits(may_nest):
    starts, durations = np.random.default_rng(0).integers(0, [[2_000], [100]], (2, 1_000)).tolist()
    ordered = sorted(zip(starts, durations, strict=True), key=lambda span: (span[0], -span[1]))
    placed = []
    for (start, length), level in zip(
        ordered, levels([(0, *each) for each in ordered], may_nest), strict=True
    ):
        end = start + (length if may_nest else max(length, 1))
        taken = {track for track, until in placed if start < until and not (may_nest and end <= until)}
        assert level == min(set(range(len(taken) + 1)) - taken)
        placed.append((level, end))
