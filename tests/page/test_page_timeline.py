"""Moving about the timeline, and choosing things in it."""

import pytest

from page.sketching import MS, SECOND, US, Sketch, page_of

START = 2 * SECOND
STREAM = "stream 7"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Two seconds of start-up, then a tenth of a second of work."""
    run = Sketch(tmp_path_factory.mktemp("sketch"))
    step = run.stack("Main.main", "Main.step", "JCudaDriver.cuLaunchKernel")
    run.life(0, START + 100 * MS)
    run.call("cuInit", 0, SECOND)
    run.copy(START, 10 * MS, stack=run.stack("Main.main", "Main.load"))
    run.launch("blur", START + 20 * MS, 30 * MS, called=START + 12 * MS, stack=step)
    run.launch("tiny", START + 60 * MS, US, stack=step)
    measured = run.launch("reduce", START + 80 * MS, 20 * MS, stack=run.stack("Main.main"), replayed=True)
    for place, (name, approximate) in enumerate({"gld_efficiency": False, "divergent_branch": True}.items()):
        row = {"name": name, "value": 12.5, "unit": "%", "approximate": approximate, "place": place}
        run.insert("metrics", correlation=measured, asked=True, **row)
    run.launch("beside", START + 40 * MS, 15 * MS, stream=8, thread=2)
    run.insert("pauses", start_ns=START + 5 * MS, duration_ns=10 * MS)
    run.range("frame", START, 90 * MS)
    run.range("phase", START + 10 * MS, 40 * MS)
    return run.page()


@pytest.fixture
def viewer(show, file):
    return show(file)


def test_the_first_view_is_the_gpu_work_with_a_lane_for_everything(viewer):
    assert viewer.visible == pytest.approx((START, START + 100 * MS), abs=3 * MS)
    lanes = ["GPU 0 · stream 7", "GPU 0 · stream 8", "GC pauses", "Ranges · thread 1", "Calls · thread 1"]
    assert viewer.texts("#labels .lane") == [*lanes, "Calls · thread 2"]
    assert viewer.choose("Ranges", START + 30 * MS).startswith("frame")
    assert viewer.choose("Ranges", START + 30 * MS, row=1).startswith("phase")


def test_overlapping_time_counts_once(viewer):
    kernels = (35 + 20) * MS + US
    expected = {"kernels": kernels, "copies": 10 * MS, "gc-pause": 5 * MS}
    assert viewer.parts().items() >= expected.items()
    assert sum(viewer.parts().values()) == START + 100 * MS


def test_keys_zoom_pan_and_fit(viewer):
    fitted, length = viewer.visible, viewer.length
    viewer.press("w", "w", "s")
    assert viewer.length == pytest.approx(length / 1.5)
    first = viewer.visible[0]
    viewer.press("a", "a", "d")
    assert viewer.visible[0] == pytest.approx(first - 0.15 * viewer.length)
    viewer.press("0")
    assert viewer.visible[0] <= 0
    viewer.press("f")
    assert viewer.visible == fitted
    viewer.page.focus("#chart")
    viewer.press("ArrowUp", "ArrowRight")
    assert viewer.visible[0] == pytest.approx(first + 0.15 * viewer.length)


def test_the_wheel_zooms_about_the_pointer_only_with_control(viewer):
    point, length = viewer.point(STREAM, START + 20 * MS), viewer.length
    viewer.page.mouse.move(*point)
    viewer.page.keyboard.down("Control")
    viewer.page.mouse.wheel(0, -100)
    viewer.page.keyboard.up("Control")
    viewer.painted()
    assert viewer.length < 0.7 * length
    assert viewer.point(STREAM, START + 20 * MS) == pytest.approx(point, abs=1)
    zoomed = viewer.visible
    with viewer.page.expect_event("framenavigated", lambda frame: frame.url.endswith("#scrolled")):
        viewer.page.evaluate("addEventListener('scroll', () => location.hash = 'scrolled')")
        viewer.page.mouse.wheel(0, 100)
    assert viewer.visible == zoomed


def test_two_fingers_pinch(show, file):
    viewer = show(file, has_touch=True)
    (x, y), length = viewer.point(STREAM, START + 50 * MS), viewer.length
    screen = viewer.page.context.new_cdp_session(viewer.page)
    for kind, apart in (("touchStart", 50), ("touchMove", 100)):
        fingers = [{"x": x - apart, "y": y}, {"x": x + apart, "y": y}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    viewer.painted()
    assert viewer.length == pytest.approx(length / 2, rel=0.02)


def test_dragging_pans_and_chooses_nothing(viewer):
    first = viewer.visible[0]
    viewer.drag(viewer.point(STREAM, START + 30 * MS), viewer.point(STREAM, START + 50 * MS))
    assert viewer.visible[0] == pytest.approx(first - 20 * MS, abs=MS / 4)
    assert viewer.text("#details").startswith("Choose a kernel")


def test_dragging_over_the_overview_marks_out_a_view(viewer):
    box = viewer.page.locator("#overview").bounding_box()
    viewer.drag(*((box["x"] + box["width"] * share, box["y"] + 10) for share in (0.25, 0.5)))
    assert viewer.visible == pytest.approx((0.504 * SECOND, 1.05 * SECOND), abs=10 * MS)


def test_dragging_inside_the_overviews_window_zooms_and_with_shift_pans(show, file):
    viewer = show(file, f"#view={SECOND}_{2 * SECOND}")
    box = viewer.page.locator("#overview").bounding_box()
    start, end = ((box["x"] + box["width"] * share, box["y"] + 10) for share in (0.6, 0.7))
    viewer.drag(start, end)
    assert viewer.visible == pytest.approx((1.268 * SECOND, 1.487 * SECOND), abs=10 * MS)
    length = viewer.length
    viewer.page.keyboard.down("Shift")
    viewer.drag(start, end)
    viewer.page.keyboard.up("Shift")
    assert (viewer.length, sum(viewer.visible) / 2) == pytest.approx((length, 1.487 * SECOND), rel=0.01)


def test_the_next_event_is_one_in_sight_after_zooming_elsewhere(viewer):
    viewer.choose(STREAM, START + 5 * MS)
    viewer.press("z", *"d" * 19)
    elsewhere = viewer.visible
    viewer.press("n")
    assert (viewer.text("#details h3").removesuffix("replayed"), viewer.visible) == ("reduce", elsewhere)


def test_keys_reach_every_lane_and_give_its_tip(viewer):
    for lane in viewer.texts("#labels .lane"):
        viewer.press("j")
        viewer.painted()
        assert viewer.page.is_visible("#tip") and lane in viewer.text("#tip")
    viewer.press("Shift+ArrowUp", "k", "k")
    assert viewer.text("#details h3") == "GC pause"


def test_lanes_can_be_told_apart_in_a_narrow_window(viewer):
    viewer.page.set_viewport_size({"width": 800, "height": 600})
    cut = "labels => labels.filter(label => label.scrollWidth > label.clientWidth).length"
    assert viewer.page.eval_on_selector_all("#labels .lane", cut) == 0
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 800
    assert len({viewer.page.locator(part).bounding_box()["x"] for part in ("#axis", "#canvas")}) == 1


def test_a_kernel_shows_its_configuration_and_stack_and_links_to_its_call(viewer):
    details = viewer.choose(STREAM, START + 30 * MS)
    for fact in ("30.0 ms, from 2.02 s", "8 \u00d7 256", "24 a thread", "Main.step (Main.java:11)"):
        assert fact in details
    assert "Launched by cuLaunchKernel, 8.00 ms earlier" in details
    viewer.press("z", "w", "w", "w", "w", "w", "w")
    assert viewer.visible[0] > START + 12 * MS
    viewer.page.click("#details .partner .link")
    assert viewer.text("#details h3") == "cuLaunchKernel"
    assert viewer.visible[0] < START + 12 * MS < viewer.visible[1]
    viewer.press("l", "n")
    assert viewer.text("#details h3") == "tiny"


def test_counters_say_what_was_replayed_and_what_is_approximate(viewer):
    details = viewer.choose(STREAM, START + 90 * MS)
    assert "gld_efficiency\n12.5%\n" in details
    assert "divergent_branch\n12.5%approximation" in details
    assert viewer.text("#details h3 .badge") == "replayed"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_microsecond_kernel_is_seen_hovered_and_chosen_from_afar(show, file, scheme):
    viewer = show(file, color_scheme=scheme)
    x, y = viewer.point(STREAM, START + 60 * MS)
    assert any(max(colour) - min(colour) > 60 for colour in viewer.colours_near((x, y)))
    viewer.page.mouse.move(x + 3, y)
    assert viewer.text("#tip").split("\n") == ["tiny", "1.00 µs", "Main.step (Main.java:11)"]
    assert viewer.choose(STREAM, START + 60 * MS).startswith("tiny")


def test_tables_sort_filter_and_lead_to_the_timeline(viewer):
    def names():
        return viewer.texts("#table tbody .link")

    assert names() == ["blur", "reduce", "beside", "tiny"]
    viewer.page.click("#table th >> text=Total")
    assert names() == ["tiny", "beside", "reduce", "blur"]
    viewer.page.click("#table th >> text=Kernel")
    assert names() == ["beside", "blur", "reduce", "tiny"]
    before = viewer.visible
    viewer.page.locator("#filter").press_sequentially("D")
    assert (names(), viewer.totals("Kernels"), viewer.visible) == (["beside", "reduce"], [35 * MS, 2], before)
    viewer.page.fill("#filter", "tin")
    viewer.page.click("#table tbody .link")
    assert viewer.text("#details h3") == "tiny"
    assert viewer.visible == (START + 60 * MS - US, START + 60 * MS + 2 * US)


def test_a_time_range_keeps_the_call_of_work_inside_it(show, file, tmp_path):
    (run := tmp_path / "run.iprof").write_bytes(file.with_suffix(".iprof").read_bytes())
    viewer = show(page_of(run, (START + 25 * MS, START + 35 * MS)))
    assert "from 2.025 s to 2.035 s: 1 of 1 launch timed" in viewer.text("#range-notice")
    assert viewer.parts() == {"kernels": 10 * MS}
    assert "Launched by cuLaunchKernel" in viewer.choose(STREAM, START + 30 * MS)
    assert viewer.totals("Kernels") == [30 * MS, 1]
    assert "Nothing was recorded" in show(page_of(run, (9 * SECOND, 10 * SECOND))).text("#timeline")


def test_tips_and_the_flame_graph_have_the_call_sites_of_the_tables(show, file, tmp_path):
    (run := tmp_path / "run.iprof").write_bytes(file.with_suffix(".iprof").read_bytes())
    viewer = show(page_of(run, folds=["Main.step"]))
    for view in ("Elapsed time", "GPU time"):
        viewer.tab(view)
        assert not any("Main.step" in text for text in viewer.texts("#flame-graph button"))
    viewer.choose(STREAM, START + 30 * MS)
    assert viewer.texts("#details > ol.stack li") == ["Main.main (Main.java:12)"]
    assert viewer.text("#tip").endswith("\nMain.main (Main.java:12)")
    viewer.press("w")
    assert viewer.settled().values("#stretch-sites")["Main.main (Main.java:12)"] == [30 * MS + US, 2]
    assert "--fold=Main.step --time-range" in viewer.text("#stretch-command")
