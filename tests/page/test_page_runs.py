"""Pages of runs that are recorded, incomplete, huge, or full of awkward names."""

import os
import shlex
from pathlib import Path

import pytest

from interop_prof.reports.page import timeline
from page.sketching import MS, SECOND, US, Sketch, page_of
from profiles import scenario
from running import ROOT

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    '<img src="pixel.png" onerror="alert(2)">',
    "'\"`${alert(3)}` $script &amp;",
    "__proto__",
    "line\u2028break\x1b[2J",
    "tile<" + "vector<float>, " * 340 + "int>",
]


def reported(shell, run, *options):
    outcome = shell.profiler("report", run, "-o", "page.html", *options)
    assert outcome.status == 0, outcome.stderr
    return shell.folder / "page.html"


def sums(rows):
    return [sum(row[key] or 0 for row in rows) for key in ("total_ns", "count")]


@pytest.mark.usefixtures("double")
def test_totals_equal_those_of_the_json_report(shell, show):
    _, report = shell.profile("exec", *scenario("everything"))
    viewer = show(reported(shell, "run.iprof"))
    assert viewer.text("#verdict") == "Complete: 3 of 3 launches timed, 4 copies"
    assert viewer.totals("Kernels") == sums(report["kernels"])
    assert viewer.totals("Copies") == sums([*report["copies"], report["memsets"]])
    assert viewer.totals("API calls") == sums(report["api_calls"])
    assert viewer.totals("Failed calls") == [1]
    assert viewer.parts() == {part: time for part, time in report["time"]["parts"].items() if time}


def test_a_stored_run_from_a_gpu_shows_its_advice_and_call_sites(shell, show):
    report = shell.report(run := ROOT / "tests/runs/format-1.run")
    viewer = show(reported(shell, run))
    assert viewer.totals("Kernels") == sums(report["kernels"])
    assert viewer.texts("#advice summary b") == [item["code"] for item in report["advice"]]
    assert "The elapsed time was not recorded." in viewer.text("#setting")
    assert (viewer.parts(), viewer.texts("#flame-views button")) == ({}, ["GPU time"])
    viewer.tab("Call sites")
    site = report["kernels"][0]["call_sites"][0]
    assert any(place.startswith(site["method"]) for place in viewer.column())


def test_names_stay_text(tmp_path, show):
    run = Sketch(tmp_path)
    for number, name in enumerate(HOSTILE, 1):
        run.launch(name, number * 10 * MS, 9 * MS - number, stack=run.stack(name))
        run.range(name, number * 10 * MS, MS)
        run.wait(number * 10 * MS, (number + 1) * 10 * MS, run.stack(name))
    run.life(0, 80 * MS)
    viewer = show(run.page())
    for number, name in enumerate(HOSTILE, 1):
        shown = name.replace("\u2028", "\\u2028").replace("\x1b", "\\u001b")
        viewer.choose("stream 7", (number * 10 + 4) * MS)
        assert viewer.text("#details h3") == shown
        assert viewer.text("#details .stack") == f"{shown} (Main.java:10)"
        assert viewer.column()[number - 1][:150] == shown[:150]
        viewer.choose("Host", (number * 10 + 4) * MS)
        assert viewer.text("#details h3") == f"waiting in {shown}"
    assert [row[0] for row in viewer.rows("#account")] == [f"{name} (Main.java:10)" for name in HOSTILE[:5]]
    assert (viewer.page.locator("img").count(), viewer.page.locator("script").count()) == (0, 2)
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 1366


def test_a_lone_surrogate_is_spelt_out(tmp_path, show):
    """A file's name is where one can come from."""
    file = page_of(Sketch(tmp_path).save(), named=Path(os.fsdecode(b"caf\xe9.iprof")))
    assert "caf\\udce9.iprof" in show(file).text("#setting")


def test_the_policy_allows_nothing_by_default(tmp_path, show):
    policy = show(Sketch(tmp_path).page()).page.get_attribute("meta[http-equiv]", "content")
    rules = dict(rule.split(maxsplit=1) for rule in policy.split("; "))
    assert rules["default-src"] == "'none'"
    assert all(source in ("'none'", "data:") or source.startswith("'sha256-") for source in rules.values())


@pytest.mark.usefixtures("double")
def test_an_empty_run_says_why_and_shows_no_empty_frames(shell, show):
    _, report = shell.profile("exec", "true")
    viewer = show(reported(shell, "run.iprof"))
    assert viewer.text("#verdict") == "Empty: no launches"
    assert viewer.texts("#diagnostics b") == [f"{each['code']}: " for each in report["diagnostics"]] != []
    assert not any(
        viewer.page.is_visible(part) for part in ("#account", "#advice", "#stage", "#flame", "#tables")
    )


def test_work_that_lost_its_timing_is_said(tmp_path, show):
    run = Sketch(tmp_path)
    run.launch("first", MS, MS)
    run.launch("last", 3 * MS, None, called=1500 * US)
    run.call("cuCtxSynchronize", 1800 * US, None)
    viewer = show(run.page())
    assert viewer.text("#verdict") == "Partial: 1 of 2 launches timed"
    assert "for 1 launch." in viewer.text("#untimed")
    assert "never returned" in viewer.choose("Calls", 1900 * US)
    assert any(red > 2 * green for red, green, _ in viewer.colours_near(viewer.point("Calls", 1502 * US)))
    viewer.page.click("#untimed .link")
    assert "Its work, last, lost its timing." in viewer.text("#details")
    assert viewer.texts("#table tbody .badge") == ["1 not timed"]


def test_processes_share_a_clock_to_the_nanosecond_after_a_month(tmp_path, show):
    run = Sketch(tmp_path)
    run.launch("early", MS, US, called=0)
    run.numbers = 0  # The second process uses the same correlation numbers.
    run.next_process(origin_ns=30 * 86_400 * SECOND)
    run.launch("late", MS + 7, 41)
    viewer = show(run.page())
    assert viewer.texts("#labels .heading") == ["Process 101 · jvm", "Process 102 · jvm"]
    viewer.page.click("#table tbody >> text=late")
    assert "41 ns, from 2592000.001000007 s" in viewer.text("#details")
    assert viewer.texts("#details .partner") == ["Launched by cuLaunchKernel, 20.0 µs earlier"]


def test_threads_past_the_most_share_a_lane(tmp_path, show, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_LANES", 30)
    run = Sketch(tmp_path)
    for thread in range(1, 35):
        run.call(f"call{thread}", thread * MS, MS // 2, thread)
    viewer = show(run.page())
    assert viewer.texts("#labels .lane")[-2:] == ["Calls · thread 30", "Calls · 4 other threads"]
    assert "thread 33" in viewer.choose("other threads", 33.2 * MS)


@pytest.mark.usefixtures("double")
def test_a_large_run_aggregates_and_gives_the_command_for_the_detail(shell, show):
    launches = timeline.MOST_EVENTS // 2 + 1
    assert shell.profiler("exec", "-o", "a big.iprof", *scenario("many", launches)).status == 0
    viewer = show(file := reported(shell, "a big.iprof"))
    assert f"{timeline.MOST_EVENTS:,} events one by one" in viewer.text("#aggregated")
    assert "zoom in first" in viewer.text("#detail-advice")
    assert (viewer.totals("Kernels")[1], file.stat().st_size < 2_000_000) == (launches, True)
    viewer.page.click("#table tbody .link")
    chosen = viewer.text("#details")
    assert "Launched by cuLaunchKernel" in chosen

    program, *arguments = shlex.split(viewer.text("#detail-command"))
    assert (program, shell.profiler(*arguments).status) == ("interop-prof", 0)
    detail = show(shell.folder / "detail.html")
    assert detail.page.locator("#aggregated").count() == 0
    assert "Launched by" in detail.choose("stream", sum(viewer.visible) / 2)


def test_buckets_hold_short_events_and_leave_long_ones_alone(tmp_path, show, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 10)
    monkeypatch.setattr(timeline, "MOST_BUCKETS", 20)
    run = Sketch(tmp_path)
    for number in range(10):
        run.launch("short", (10 + number) * MS, 500 * US - number)
    run.launch("short", 50 * MS, 40 * MS)
    run.copy(95 * MS, 5 * MS)
    run.launch("lost", 0, None, called=14_500 * US)
    viewer = show(run.page())
    assert "buckets of 10.0 ms" in viewer.text("#aggregated")
    assert viewer.choose("stream", 15 * MS).startswith("10 events")
    assert "Busy\n5.00 ms" in viewer.text("#details")
    assert "Launched by cuMemcpyHtoD" in viewer.choose("stream", 97 * MS)
    assert "lost its timing" in viewer.choose("Calls", 14.5 * MS)
