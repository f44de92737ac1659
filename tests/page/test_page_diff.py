"""`diff -o diff.html`, in a browser."""

import pytest

from diff.pairs import MS, Pair

BOXES = "#flame-graph button"


def boxes(viewer):
    """Each box's old and new milliseconds and its way, by its label."""
    read = "all => all.map(box => [box.textContent.split(' · ')[0], {...box.dataset}])"
    found = viewer.page.eval_on_selector_all(BOXES, read)
    return {label: (int(data["old"]) / MS, int(data["new"]) / MS, data["way"]) for label, data in found}


def test_the_page_has_the_change_first_and_a_graph_by_line(shell, show):
    assert Pair(shell).make_slower().diff("-o", "diff.html", "--fail-slower", "25").status == 1
    viewer = show(shell.folder / "diff.html")
    assert viewer.text("h1") == "Elapsed time: 1.00 s → 1.43 s (+430 ms, +43.0%)."
    assert "chiefly at Main.java:23" in viewer.text("#gates")
    assert "Main.java:20→23" in viewer.text("#explanation")
    expected = {
        "All elapsed time": (1000, 1430, "slower"),
        "Main.main:5": (500, 900, "slower"),
        "Main.prepare:23": (400, 800, "slower"),
        "Main.prepare:26": (100, 100, ""),
        "Main.main:8": (380, 380, ""),
        "Main.main:8 (old)": (20, 0, "faster"),
        "add": (100, 150, "slower"),
    }
    assert expected.items() <= boxes(viewer).items()
    read = "box => getComputedStyle(box).backgroundColor.match(/[\\d.]+/g).map(Number)"
    fills = (viewer.page.locator(BOXES, has_text=name).evaluate(read) for name in ("prepare:23", "Main.log"))
    assert [red > blue for red, _, blue in fills] == [True, False]

    viewer.page.fill("#flame-search", "prepare")
    assert "2 frames, with 500 ms → 900 ms (+400 ms, +80.0%)" in viewer.text("#flame-status")
    viewer.press("Enter")
    assert "Main.check:33" not in boxes(viewer)
    viewer.page.uncheck("#flame-lines")
    assert boxes(viewer)["Main.prepare"] == (500, 900, "slower")
    assert "Main.log" in boxes(viewer)
    viewer.tab("New run")
    assert "Main.log" not in boxes(viewer)


def test_names_stay_text(shell, show):
    runs = Pair(shell)
    name = "</script><img src=x onerror=alert(1)>$headline"
    for run, time in ((runs.old, 100), (runs.new, 900)):
        run.kernel(name, time)
        run.turns(name, [time / 5] * 5)
        run.host(time, (name, 1))
    runs.diff("-o", "diff.html", "--fail-slower", "25")
    viewer = show(shell.folder / "diff.html")
    assert viewer.page.locator("img").count() == 0
    assert all(
        name in viewer.text(part) for part in ("#sentences", "#explanation", "#flame-graph", "#evidence")
    )


@pytest.mark.slow
def test_runs_without_elapsed_time_have_tables_and_no_graph(shell, show):
    runs = Pair(shell)
    runs.old.launch("add", 100)
    runs.new.launch("add", 900)
    runs.diff("-o", "diff.html")
    viewer = show(shell.folder / "diff.html")
    assert viewer.text("h1").startswith("old.iprof has no elapsed time")
    assert ("+800 ns" in viewer.text("#evidence"), viewer.page.is_visible("#flame")) == (True, False)
