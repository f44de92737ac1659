"""Ranges as a track and a table, and pages of a selection."""

import pytest

from interop_prof.reports.page import timeline
from matrices import matrix
from page.sketching import MS, US, Sketch, copy_of, json_report, page_of

STEP = "it's <b>a step"
SELECTIONS = {
    "inside the range " + STEP: {"range": STEP},
    "within Main.load": {"within": "Main.load"},
    "from 0.19 s to 0.42 s, inside the ranges *step": {"time_range": (190 * MS, 420 * MS), "range": "*step"},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Five steps, whose kernels run after they close. The fourth has host code and a second launch."""
    run = Sketch(tmp_path_factory.mktemp("sketch"))
    run.life(0, 700 * MS)
    load, step, tidy = (
        run.stack("Main.main:5", name) for name in ("Main.load:20", "Main.step:30", "Main.tidy:40")
    )
    run.range("load", MS, 50 * MS)
    run.copy(10 * MS, 30 * MS, stack=load)
    for turn, start in enumerate(range(100 * MS, 600 * MS, 100 * MS)):
        run.range(STEP, start, (50 if turn == 3 else 20 + turn) * MS)
        run.launch("blur", start + 60 * MS, 10 * MS, called=start + MS, stack=step)
        run.launch("stray", start + 5 * MS, 2 * MS, stream=8, thread=2, stack=load)
    run.launch("fix", 470 * MS, 500 * US, called=402 * MS, stack=step)
    for since, until, running in ((0, 410, None), (410, 440, {1: tidy}), (440, 700, None)):
        run.rounds(since * MS, until * MS, running, each=10 * MS)
    return run.save()


@pytest.fixture(scope="module")
def file(run):
    return page_of(run)


def check_ranges(viewer, report):
    viewer.tab("Ranges")
    figures = ("total_ns", "count", "median_ns", "p99_ns", "launches", "gpu_ns")
    assert viewer.values("#table") == {row["name"]: [row[key] for key in figures] for row in report["ranges"]}


def test_choosing_a_range_zooms_to_it_and_gives_what_it_submitted_and_what_ran_meanwhile(show, file):
    viewer = show(file)
    details = viewer.choose("Ranges", 420 * MS)
    assert viewer.visible == (399 * MS, 451 * MS)
    assert details.startswith(STEP) and "Launches\n2\nGPU time\n10.5 ms" in details
    assert viewer.text("#details code").endswith("""--range='it'"'"'s <b>a step'""")
    assert viewer.settled().text("#stretch h3") == "From 0.4 s to 0.45 s: "
    assert viewer.values("#stretch-kernels") == {"stray": [2 * MS, 1]}
    assert viewer.values("#stretch-host") == {"Main.tidy": [30 * MS]}


def test_the_table_is_the_json_reports_and_leads_to_the_usual_and_the_slowest_turn(show, file, run):
    viewer, report = show(file), json_report(run)
    check_ranges(viewer, report)
    [steps, _] = report["ranges"]
    assert viewer.rows("#table")[1] == [f"{steps['slowest']['message']} Show it"]
    tip = viewer.tip("#table td:has(.bar)")
    assert f"host code {steps['parts']['host']:,} ns" in tip and "kernels 50,500,000 ns" in tip
    viewer.page.click("#table >> text=Show it")
    assert "50.0 ms, from 0.4 s" in viewer.text("#details")
    viewer.page.click("#table .link")
    assert "22.0 ms, from 0.3 s" in viewer.text("#details")
    assert viewer.text("#marked span") == f"Marked: 5 ranges named {STEP}."


@matrix("words", SELECTIONS, quick=["inside the range " + STEP])
def test_a_page_of_a_selection_says_so_and_agrees_with_the_json_report(show, run, tmp_path, words):
    viewer = show(page_of(copy_of(run, tmp_path), **SELECTIONS[words]))
    report = json_report(run, **SELECTIONS[words])
    assert f"covers the run {words}: " in viewer.text("#range-notice")
    parts = {part: time for part, time in report["time"]["parts"].items() if time}
    assert viewer.parts() == viewer.flame_parts() == parts
    assert 0 < sum(parts.values()) < 700 * MS
    kernels = {row["name"]: [row["total_ns"], row["count"]] for row in report["kernels"]}
    assert {name: [row[0], row[2]] for name, row in viewer.values("#table").items()} == kernels
    assert ("stray" in kernels) != ("blur" in kernels)
    work = [*report["kernels"], *report["copies"]]
    for table, rows in {"Call sites": work, "API calls": report["api_calls"]}.items():
        assert viewer.totals(table) == [sum(row[key] for row in rows) for key in ("total_ns", "count")]
    check_ranges(viewer, report)
    viewer.tab("GPU time")
    assert int(viewer.page.get_attribute("#flame-graph button", "data-ns")) == sum(
        row["total_ns"] for row in work
    )
    viewer.press("w")
    assert words in viewer.settled().text("#stretch")
    assert ("--within=" if "within" in words else "--range=") in viewer.text("#stretch-command")


@pytest.mark.slow
def test_the_slowest_turn_is_kept_in_an_aggregated_lane(show, run, tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 10)
    monkeypatch.setattr(timeline, "MOST_BUCKETS", 4)
    viewer = show(page_of(copy_of(run, tmp_path)))
    assert viewer.choose("Ranges", 250 * MS).startswith("6 events")
    viewer.tab("Ranges")
    viewer.page.click("#table >> text=Show it")
    assert "Launches\n2\nGPU time\n10.5 ms" in viewer.text("#details")
