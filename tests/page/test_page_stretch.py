"""The totals of what is in sight, the address that holds the view, and the way from a fault to its calls."""

import shlex
from urllib.parse import urlencode

import pytest

from interop_prof.reports.page import timeline
from page.sketching import MS, US, Sketch, copy_of, json_report, page_of

TURNS = 12
FAILED_AT = 1250 * MS


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Each turn compiles again, copies, and launches two kernels that overlap. Then three calls fail."""
    run = Sketch(tmp_path_factory.mktemp("sketch"))
    run.life(0, 1300 * MS)
    built = {"function": run.text("nvrtcCompileProgram"), "stack": run.stack("Main.build:10"), "module": 1}
    load, step, check = run.stack("Main.load:20"), run.stack("Main.step:30"), run.stack("Main.check:40")
    for turn in range(TURNS):
        start = turn * 100 * MS
        run.insert(
            "builds", api="cuda", thread=1, start_ns=start, duration_ns=(50 + turn) * MS, device=0, **built
        )
        run.copy(start + 70 * MS, 4 * MS, stack=load)
        run.launch("blur", start + 75 * MS, (10 + turn) * MS, stack=step)
        run.launch("sum", start + 80 * MS, 2 * MS, stack=step, stream=8)
    run.insert("pauses", start_ns=465 * MS, duration_ns=2 * MS)
    for number, stack in enumerate((check, load, check)):
        failure = {"status": 1, "error": "CUDA_ERROR_INVALID_VALUE", "stack": stack}
        run.call("cuMemFree", FAILED_AT + number * 2 * MS, 500 * US, **failure)
    return run.save()


@pytest.fixture(scope="module")
def file(run):
    return page_of(run)


@pytest.fixture
def viewer(show, file):
    return show(file)


def test_a_stretch_has_the_totals_of_its_time_range(show, file, run):
    """Both ends cut through a kernel."""
    viewer = show(file, f"#view={281 * MS}_{690 * MS}")
    viewer.press("w", "s")
    *_, option, times = shlex.split(viewer.settled().text("#stretch-command"))
    since, until = (round(float(time.removesuffix("s")) * 1e9) for time in times.split(":"))
    assert (option, since, until) == (
        "--time-range",
        *(pytest.approx(end, abs=MS / 4) for end in viewer.visible),
    )
    report = json_report(run, (since, until))

    def totals(rows, name):
        return {name(row): [row["total_ns"], row["count"]] for row in rows}

    assert viewer.values("#stretch-kernels") == totals(report["kernels"], lambda row: row["name"])
    assert viewer.values("#stretch-copies") == totals(
        report["copies"], lambda row: f"copy {row['direction']}"
    )
    assert viewer.values("#stretch-calls") == totals(report["api_calls"], lambda row: row["name"])
    launched = [sum(row[key] for row in report["kernels"]) for key in ("total_ns", "count")]
    assert viewer.values("#stretch-sites")["Main.step (Main.java:30)"] == launched == [80 * MS, 10]
    busy = (report["time"]["parts"]["kernels"] + report["time"]["parts"]["copies"]) / MS
    words = "10 launches (80.0 ms), 4 transfers (16.0 ms), 1 GC pause (2.00 ms). "
    assert viewer.text("#stretch-totals").startswith(f"{words}The GPU was busy for {busy:.1f} ms")
    viewer.press("f")
    assert viewer.settled().text("#stretch").startswith("Zoom in")


def test_the_address_opens_the_same_view_after_a_reload_and_in_a_copy(viewer, show, file, tmp_path):
    def seen(viewer):
        parts = ("#details", "#marked", "#stretch", "#flame-graph", "#flame-status", "#table")
        return [round(end) for end in viewer.settled().visible], [viewer.text(part) for part in parts]

    viewer.page.click("#advice .link")
    viewer.press("s")
    viewer.tab("GPU time")
    viewer.page.click("#flame-graph >> text=Main.step")
    viewer.page.fill("#flame-search", "sum")
    viewer.tab("Call sites")
    viewer.page.click("#table th >> text=Total")
    viewer.page.fill("#filter", "Main java")
    expected, fragment = seen(viewer), viewer.fragment("filter=")
    viewer.page.reload()
    viewer.page.wait_for_selector("main")
    assert seen(viewer) == expected
    assert seen(show(copy_of(file, tmp_path), fragment)) == expected
    viewer.page.bring_to_front()
    viewer.page.click("#copy-link")
    viewer.page.wait_for_selector("#copy-link:text('Copied')")
    assert viewer.copied() == file.as_uri() + fragment


def test_what_a_fragment_holds_stays_text_and_nonsense_is_ignored(viewer):
    first, markup = viewer.visible, '<img src="pixel.png" onerror="alert(1)">'
    keys = ("at", "view", "event", "mark", "flame", "frame", "search", "table", "sort", "filter")
    for value in (markup, "__proto__", "advice.99", "site.0.99", "-1.0.-1", "0.0.1e9", "1_Infinity", "9_1"):
        viewer.page.evaluate(
            "fragment => { location.hash = fragment }", urlencode(dict.fromkeys(keys, value))
        )
        viewer.page.wait_for_function("value => document.getElementById('filter').value === value", arg=value)
        assert (viewer.visible, viewer.page.input_value("#flame-search")) == (first, value)
        assert viewer.page.locator("img, #marked:visible, #details h3").count() == 0


def test_advice_leads_to_its_median_instance_and_marks_only_what_it_blames(viewer):
    viewer.page.click("#account .notice .link")
    assert viewer.text("#marked span") == f"Marked: {TURNS - 1} calls that compile-in-loop blames."
    assert "56.0 ms, from 0.6 s" in viewer.text("#details")
    assert 0 < viewer.page.locator("#marked").bounding_box()["y"] < 100
    viewer.press("0")
    assert [viewer.is_marked("Calls", time * MS) for time in (25, 125)] == [False, True]
    viewer.page.click("#marked >> text=Next")
    assert "57.0 ms, from 0.7 s" in viewer.text("#details")
    viewer.page.click("#marked >> text=Clear")
    assert not viewer.is_marked("Calls", 725 * MS)


def test_a_call_site_and_a_failed_call_lead_to_theirs(viewer):
    viewer.tab("Call sites")
    viewer.page.click("#table >> text=Main.step")
    assert viewer.text("#marked span") == f"Marked: {2 * TURNS} GPU operations from Main.step (Main.java:30)."
    assert "15.0 ms, from 0.575 s" in viewer.text("#details")
    assert [viewer.is_marked("stream 7", time * MS) for time in (571, 580)] == [False, True]
    assert viewer.is_marked("Calls", 475 * MS - 18 * US)
    viewer.page.click("#table >> text=sum")
    assert viewer.text("#marked span").startswith(f"Marked: {TURNS} GPU operations of sum from")
    viewer.tab("Failed calls")
    viewer.page.click("#table .link")
    assert viewer.text("#marked span").startswith(
        "Marked: 2 calls of cuMemFree that returned CUDA_ERROR_INVALID"
    )
    assert "500 µs, from 1.25 s" in viewer.text("#details")
    assert [viewer.is_marked("Calls", FAILED_AT + time * MS) for time in (0.2, 2.2, 4.2)] == [
        True,
        False,
        True,
    ]
    viewer.page.click("#account >> text=Main.load")
    assert viewer.text("#details h3") == "copy HtoD"


@pytest.mark.slow
def test_an_aggregated_page_keeps_typical_instances_and_says_that_totals_are_approximate(
    show, run, tmp_path, monkeypatch
):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 10)
    monkeypatch.setattr(timeline, "MOST_BUCKETS", 12)
    viewer = show(page_of(copy_of(run, tmp_path)), f"#view=0_{1000 * MS}")
    assert viewer.text("#stretch-totals") == "about 30 GPU operations, which took about 205 ms."
    assert viewer.page.locator("#stretch-kernels").count() == 0
    assert viewer.text("#stretch-command").endswith("--time-range 0s:1s")
    viewer.page.click("#advice .link")
    assert "56.0 ms, from 0.6 s" in viewer.text("#details")
    viewer.tab("Call sites")
    viewer.page.click("#table >> text=Main.step")
    assert "15.0 ms, from 0.575 s" in viewer.text("#details")


def test_the_causes_of_idle_time_are_those_of_the_time_range(viewer, show, run, tmp_path):
    def causes(viewer):
        viewer.page.click("#account summary")
        return viewer.texts("#account details p")

    assert causes(viewer)[0].startswith("890 ms host code")
    part = show(page_of(copy_of(run, tmp_path), (450 * MS, 470 * MS)))
    assert [cause.partition(" between")[0] for cause in causes(part)] == [
        "18.0 ms host code",
        "2.00 ms GC pauses",
    ]
