"""Finding the line that costs most in the flame graph."""

import pytest

from page.sketching import MS, US, Sketch

SMALL = [f"small{number}" for number in range(23)]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Three lines of one method launch. Another launches many small kernels, and one two that overlap."""
    run = Sketch(tmp_path_factory.mktemp("sketch"))
    run.life(0, 1000 * MS)

    def at(line):
        return run.stack("app.Main.main:5", f"app.Main.step:{line}", "JCudaDriver.cuLaunchKernel")

    run.launch("blur", MS, 100 * MS, stack=at(31))
    run.launch("blur", 101 * MS, 400 * MS, stack=at(32))
    both, many = at(33), at(40)
    run.launch("left", 501 * MS, 120 * MS, stack=both)
    run.launch("right", 501 * MS, 40 * MS, stack=both, stream=8)
    for number, name in enumerate(SMALL):
        run.launch(name, (700 + number) * MS, 500 * US - number, stack=many)
    return run.page()


@pytest.fixture
def viewer(show, file):
    return show(file)


def test_each_line_has_a_box_and_its_kernels_by_name(viewer):
    lines = ["Main.step:32", "Main.step:33", "Main.step:31", "Main.step:40"]
    assert viewer.boxes(".own") == ["Main.main:5", *lines]
    assert {"blur · 400 ms", "left · 90.0 ms", "right · 30.0 ms"} < set(viewer.texts("#flame-graph button"))
    tip = viewer.tip("#flame-graph >> text=Main.step:32")
    assert tip.startswith("app.Main.step (Main.java:32)\n400 ms, 40.0% of the elapsed time")
    for name, is_estimate in {"left": True, "blur": False}.items():
        assert ("estimate" in viewer.tip(f"#flame-graph >> text={name}")) == is_estimate
    viewer.page.uncheck("#flame-lines")
    assert viewer.boxes(".own") == ["Main.main", "Main.step"]


def test_it_zooms_and_folds_libraries_which_are_muted(viewer):
    viewer.tab("GPU time")
    everything = viewer.boxes()
    viewer.page.click("#flame-graph >> text=Main.step:33")
    assert viewer.boxes() == ["All GPU work", "Main.main:5", "Main.step:33", "left", "right"]
    viewer.page.click("#flame-graph >> text=All GPU work")
    assert viewer.boxes() == everything
    viewer.page.check("#flame-libraries")
    assert set(viewer.boxes(".muted")) - set(everything) == {"JCudaDriver.cuLaunchKernel"}


def test_search_counts_nested_matches_once_and_reaches_what_is_too_small_to_draw(viewer):
    viewer.page.locator("#flame-search").press_sequentially("main.java")
    assert viewer.text("#flame-status").startswith("Found 5 frames, with 632 ms, 63.2%")
    viewer.tab("GPU time")
    viewer.page.fill("#flame-search", "SMALL17")
    assert (viewer.boxes(".match"), viewer.boxes(".holds-match")) == ([], ["23 smaller parts"])
    viewer.press("Enter")
    assert viewer.boxes(".match") == ["small17"]
    viewer.page.fill("#flame-search", "[absent")
    assert viewer.text("#flame-status") == "No frame matches."


def test_smaller_parts_open(viewer):
    viewer.tab("GPU time")
    viewer.page.click("#flame-graph >> text=23 smaller parts")
    assert viewer.boxes()[2:] == ["Main.step:40", "23 smaller parts", *SMALL]


@pytest.mark.slow
def test_parts_that_are_too_many_to_draw_open_in_steps(tmp_path, show):
    run = Sketch(tmp_path)
    for number in range(600):
        run.launch(f"k{number}", (1 + number) * MS, MS - number)
    viewer = show(run.page())
    viewer.page.click("#flame-graph >> text=600 smaller parts")
    viewer.page.locator("#flame-graph >> text=30 smaller parts").last.click()
    assert viewer.boxes()[2:] == [f"k{number}" for number in range(570, 600)]


def test_keys_move_between_frames_with_a_tip_and_a_ring_that_shows_in_the_dark(viewer):
    viewer.page.emulate_media(color_scheme="dark")
    viewer.page.focus("#flame-search")
    viewer.press("Tab", "ArrowDown", "ArrowDown", "ArrowRight")
    viewer.painted()
    assert viewer.text("#tip").startswith("app.Main.step (Main.java:33)\n")
    ring = viewer.page.eval_on_selector(
        ":focus", "box => ['outline', 'boxShadow'].map(key => getComputedStyle(box)[key])"
    )
    assert ring[0].startswith("rgb(0, 0, 0) solid") and ring[1].startswith("rgb(255, 255, 255)")
    viewer.press("Enter", "ArrowDown")
    assert (viewer.focused, len(viewer.boxes(".own"))) == ("left · 90.0 ms", 2)
