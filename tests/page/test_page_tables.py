"""Reading, copying and walking through the tables."""

import csv

import pytest

from page.sketching import MS, US, Sketch

SHAPED_NS = 1_042_329


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """One line launches 30 kernels. Another launches one longer kernel, in two shapes."""
    run = Sketch(tmp_path_factory.mktemp("sketch"))
    many, one = run.stack("Main.all:20"), run.stack("Main.one:30")
    for number in range(30):
        run.launch(f"k{number}", (1 + number) * MS, 500 * US - number, stack=many)
    for start, time, block, shared in ((40 * MS, SHAPED_NS - 2000, 128, 0), (42 * MS, 2000, 256, 4096)):
        shape = {"global_x": 8192, "block_x": block, "static_shared": 0, "dynamic_shared": shared}
        run.launch('"shaped"', start, time, stack=one, configuration=shape)
    return run.page()


@pytest.fixture
def viewer(show, file):
    return show(file)


def test_lines_are_ranked_by_their_totals_with_their_work_under_them(viewer):
    viewer.tab("Call sites")
    rows = viewer.rows("#table")
    assert rows[:2] == [["Main.all (Main.java:20)", "30 kernels", "15.0 ms", "30"], ["k0", "500 µs", "1"]]
    assert rows[6:] == [["Show 25 more"], ["Main.one (Main.java:30)", '"shaped"', "1.04 ms", "2"]]
    viewer.page.fill("#filter", "k17")
    assert viewer.column()[-2:] == ["k17", "Show 24 more"]
    viewer.page.click("text=Show 24 more")
    assert viewer.column()[1:] == [f"k{number}" for number in range(30)]


def test_a_kernels_row_says_that_its_launches_differ_and_tips_have_units(viewer):
    assert viewer.rows("#table")[0][-3:] == ["2 shapes", "24", "0 B to 4.10 kB"]
    assert viewer.rows("#table")[3][-3:] == ["8 \u00d7 256", "24", "-"]
    total = SHAPED_NS + 30 * 500 * US - sum(range(30))
    tips = {
        "1.04 ms": "Total\n1,042,329 ns",
        "6.5%": f"Share\n{100 * SHAPED_NS / total:.6f}%, which is 1,042,329 ns of {total:,} ns",
        "64 \u00d7 128": "1 blocks of 128 \u00d7 1 \u00d7 1 threads, which is 8,192 threads",
        "0 B to 4.10 kB": "Shared\n0 bytes to 4,096 bytes",
    }
    for shown, exact in tips.items():
        assert viewer.tip(f"#table td:text-is('{shown}')").endswith(exact)


def test_a_button_copies_every_row_exactly_and_names_can_be_selected(viewer):
    viewer.page.click("#table >> text=Copy 31 rows")
    viewer.page.wait_for_selector("#table >> text=Copied")
    rows = list(csv.DictReader(viewer.copied().splitlines(), delimiter="\t"))
    times = {row["Kernel"]: int(row["Total (ns)"]) for row in rows if not row["Of which"]}
    assert times == {'"shaped"': SHAPED_NS} | {f"k{number}": 500 * US - number for number in range(30)}
    name, before = viewer.page.locator("#table .link").first, viewer.visible
    name.evaluate("name => name.scrollIntoView({block: 'center'})")
    viewer.painted()
    box = name.bounding_box()
    viewer.drag((box["x"] + 1, box["y"] + 8), (box["x"] + box["width"] - 1, box["y"] + 8))
    assert (viewer.page.evaluate("String(getSelection())"), viewer.visible) == ('"shaped"', before)


def test_keys_reach_tabs_cells_and_tips_and_more_rows_keep_the_focus(viewer):
    viewer.page.get_by_role("tab", name="Kernels").focus()
    viewer.press("ArrowRight")
    assert viewer.text("#tabs [aria-selected=true]") == viewer.focused == "Call sites"
    viewer.press("ArrowLeft")
    viewer.page.locator("#table th button").last.focus()
    viewer.press("Tab", "ArrowRight", "ArrowDown")
    viewer.painted()
    assert viewer.text("#tip") == "Total\n1,040,329 ns"
    viewer.page.focus("text=Show more (6 left)")
    viewer.press("Enter")
    assert viewer.focused == "k24"
