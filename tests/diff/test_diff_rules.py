"""Which lines pair, what is noise, and what --fail-slower makes of two accounts."""

from dataclasses import replace

import pytest

from diff.pairs import MS
from diff.sides import Diff, line, side, turns, working
from interop_prof.runfile.facts import Exit

TERM = {Exit(143, "SIGTERM")}


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        pytest.param({10: 100, 12: 300}, {14: 100, 16: 300}, {(10, 14): 0, (12, 16): 0}, id="shifted"),
        pytest.param({10: 100, 12: 300}, {12: 100, 14: 600}, {(10, 12): 0, (12, 14): 300}, id="onto another"),
        pytest.param({10: 100, 12: 200}, {10: 400, 12: 50}, {(10, 10): 300, (12, 12): -150}, id="in place"),
        pytest.param({10: 100}, {9: 100, 10: 100}, {(10, 10): 0, (None, 9): 100}, id="added"),
        pytest.param({10: 100, 11: 50}, {11: 50}, {(10, None): -100, (11, 11): 0}, id="removed"),
        pytest.param({10: 100}, {10: 2, 14: 200}, {(10, 14): 100, (None, 10): 2}, id="a stray sample"),
        pytest.param(
            {10: 100, 11: 300, 12: 50},
            {10: 100, 11: 10, 12: 300, 13: 50},
            {(10, 10): 0, (None, 11): 10, (11, 12): 0, (12, 13): 0},
            id="inserted in the middle",
        ),
    ],
)
def test_a_line_pairs_with_its_old_self(old, new, changes):
    sides = (side(*(line("Main.work", *each) for each in times.items())) for times in (old, new))
    [method] = Diff(*sides).time["methods"]
    assert {
        (each["old_line"], each["new_line"]): each["change_ns"] / MS for each in method["lines"]
    } == changes


def test_a_shift_of_lines_is_no_change_but_a_trade_between_lines_is():
    def lines(first, parse, sort):
        return side(
            line("Main.work", first, parse, name="parse"), line("Main.work", first + 1, sort, name="sort")
        )

    assert "Main.work" not in Diff(lines(10, 100, 900), lines(11, 100, 900)).text
    assert "Main.java:10→11  +400 ms" in Diff(lines(10, 100, 900), lines(11, 500, 500)).text


@pytest.mark.parametrize(
    ("new", "limit", "fails"), [(1251, 25, True), (1250, 25, False), (500, 0, False), (1000, 0, False)]
)
def test_the_gate_is_on_the_elapsed_time(new, limit, fails):
    assert Diff(working(1000), working(new), limit).codes == ["slower"] * fails


def test_the_cause_is_what_grew_and_not_what_moved_most_or_is_largest():
    def run(read, wait, load, kernel):
        waits = line("Main.read", 3, read), line("Main.read", 4, wait, "waiting")
        return side(*waits, line("Main.load", 8, load, "waiting"), line("Main.step", 9, kernel, "kernels"))

    [failure] = Diff(run(100, 100, 100, 3000), run(700, 600, 500, 2000), 10).failures
    assert failure["cause"] == {"part": "waiting", "method": "Main.read", "file": "Main.java", "line": 4}
    assert (failure["name"], failure["growth_ns"]) == ("Main.read", 500 * MS)
    assert (
        "waiting (+900 ms). There, Main.read changed most (+500 ms), chiefly at Main.java:4"
        in failure["message"]
    )


def test_no_method_is_blamed_for_time_that_has_no_line():
    [failure] = Diff(working(1000), working(1020, unplaced={"host": 600})).failures
    assert failure["cause"] == {"part": "host", "method": None, "file": None, "line": None}


@pytest.mark.parametrize(("start", "is_doubted"), [(600, True), (220, False), (50, False)])
def test_a_slower_start_casts_doubt_on_the_machine(start, is_doubted):
    diff = Diff(working(1000, unplaced={"start-up": 200}), working(3000, unplaced={"start-up": start}))
    assert (diff.text.count("busy machine"), diff.codes) == (2 * is_doubted, ["slower"])


def test_noise_never_excuses_a_regression():
    diff = Diff(working(100, unplaced={"start-up": 900}), working(200, unplaced={"start-up": 900}), 5)
    assert (diff.time["status"], diff.time["noise_ns"], diff.codes) == ("within-noise", 230 * MS, ["slower"])
    assert "Noise of about 230 ms could explain that" in diff.failures[0]["message"]
    assert diff.time["methods"][0]["status"] == "changed"
    assert "moved by more than its own noise" in diff.text


@pytest.mark.parametrize(("scale", "status"), [(1, "within-noise"), (100, "changed")])
def test_a_method_needs_enough_samples(scale, status):
    old, new = (
        side(line("Main.small", 1, time * scale), line("Main.big", 2, 1000 * scale)) for time in (20, 30)
    )
    assert Diff(old, new).time["methods"][0]["status"] == status


@pytest.mark.parametrize(
    ("count", "error", "new", "gauge", "noise", "status"),
    [
        pytest.param(10, 0, 104, "step", 20, "changed", id="steady turns show a small change"),
        pytest.param(10, 3, 110, "step", 129, "within-noise", id="scattered turns"),
        pytest.param(10, 90, 130, "step", 250, "changed", id="the cap"),
        pytest.param(4, 0, 104, None, 20, "within-noise", id="too few turns"),
    ],
)
def test_repeated_ranges_give_the_noise(count, error, new, gauge, noise, status):
    time = Diff(*(working(count * each, turns=turns(count, each, error)) for each in (100, new))).time
    assert (time["noise_range"], round(time["noise_ns"] / MS), time["status"]) == (gauge, noise, status)


def test_the_time_within_a_method_is_as_noisy_as_its_samples():
    old, new = working(20), working(30)
    assert [Diff(old, new, within=each).time["status"] for each in (None, "Main")] == [
        "changed",
        "within-noise",
    ]


def test_a_run_of_set_length_fails_by_its_turns():
    old = working(1000, turns=turns(100, 10))
    diff = Diff(old, working(1000, turns=turns(50, 20)))
    assert (diff.codes, diff.failures[0]["percent"]) == (["slower-turns"], 100)
    assert "100 turns, then 50" in diff.warnings["turns-differ"]
    assert Diff(old, working(750, turns=turns(50, 15))).codes == [], "fewer, larger batches are faster"


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        ({}, {"bad_endings": {Exit(1)}}, ["program-failed"]),
        ({}, {"bad_endings": TERM}, ["program-failed"]),
        ({"bad_endings": {Exit(1)}}, {}, ["program-failed"]),
        ({"bad_endings": {Exit(1)}}, {"bad_endings": {Exit(1)}}, ["program-failed"] * 2),
        ({"bad_endings": TERM}, {"bad_endings": TERM}, []),
        ({"bad_endings": TERM}, {"bad_endings": TERM, "timed_out": True}, ["program-failed"]),
        ({}, {"verdict": "partial"}, ["not-complete"]),
    ],
)
def test_a_run_that_was_cut_short_does_not_pass_as_faster(old, new, codes):
    diff = Diff(working(1000, **old), working(100, **new))
    assert (diff.codes, diff.text.startswith("Warning: ")) == (codes, True)


def test_a_run_without_elapsed_time_never_passes():
    diff = Diff(replace(working(1000), account=None), working(100), 1000)
    assert (diff.time, diff.codes) == (None, ["no-elapsed-time"])
    assert Diff(working(1000), side()).codes == ["no-elapsed-time"]


@pytest.mark.parametrize(
    ("since", "until", "fails"),
    [(0, 1000, True), (-1000, None, True), (0, 2000, False), (1000, None, False), (500, -500, False)],
)
def test_a_stretch_that_cannot_get_longer_never_passes(since, until, fails):
    diff = Diff(working(1000), working(1000), time_range=(since * MS, until and until * MS))
    assert diff.codes == ["fixed-stretch"] * fails


def test_a_selection_without_gpu_work_does_not_pass_the_gpu_gate():
    assert Diff(working(10), working(10), above=5).codes == ["no-work"]


def test_what_only_one_run_sampled_is_no_change():
    kernel = line("Main.step", 9, 100, "kernels")
    old = side(kernel, line("Main.work", 1, 300), line("Main.rest", 2, 200, "waiting"))
    time = Diff(old, side(kernel, unplaced={"host": 500}, sampled=False)).time
    assert {each["change_ns"] for each in time["parts"].values()} == {0}
    assert [each["method"] for each in time["methods"]] == ["Main.step"]


@pytest.mark.parametrize(
    ("setup", "code", "words"),
    [
        ({"drivers": ["CUDA 12.8"]}, "drivers-differ", "CUDA 13.0, then CUDA 12.8"),
        ({"processors": ["a CPU with 8 cores"]}, "processors-differ", "2 cores, then a CPU with 8"),
        ({"options": ["--no-host-samples"]}, "options-differ", "none, then --no-host-samples"),
        ({"options": None, "evident_options": ["--capture-args"]}, "options-differ", "then --capture-args"),
        ({"command": "java -Xint App"}, "commands-differ", "`java App`, then `java -Xint App`"),
        ({"processes": 2}, "processes-differ", "1 process and the new one 2"),
    ],
)
def test_a_difference_of_setup_is_said_and_does_not_fail(setup, code, words):
    diff = Diff(working(100), working(100, **setup))
    assert (list(diff.warnings), diff.codes) == ([code], [])
    assert words in diff.warnings[code] and diff.warnings[code] in diff.text


def test_what_a_run_does_not_know_is_no_difference():
    unknown = working(100, command=None, drivers=[], processors=[], options=None)
    assert Diff(unknown, working(100, options=["--exact-call-sites"])).warnings == {}
