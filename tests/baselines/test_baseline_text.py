"""Writing, reading and comparing baselines, with no program."""

import re
from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interop_prof.analysis.commands.memory import AddressSpace
from interop_prof.baselines import differences as explaining
from interop_prof.baselines import folding
from interop_prof.baselines.arguments import Numbering, read_arguments
from interop_prof.baselines.folding import Repeat
from interop_prof.baselines.model import Baseline, Block, Section
from interop_prof.baselines.parsing import read_baseline
from interop_prof.baselines.sequences import Catalogue
from interop_prof.baselines.steps import Step, masked
from interop_prof.baselines.writing import baseline_text
from interop_prof.errors import ProfilerError

FORMAT_1 = Path(__file__).parent.parent / "runs/format-1.baseline"
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
COPY = Step("copy", "HtoD", (("bytes", "8"),))


def kernel(name, *arguments):
    return Step("kernel", name, (("grid", "1"), ("block", "2,2")), arguments)


def unfold(items):
    return [
        step
        for item in items
        for step in (unfold(item.body) * item.count if isinstance(item, Repeat) else [item])
    ]


def fold(steps):
    distinct = list(dict.fromkeys(steps))
    return folding.fold(np.array([distinct.index(step) for step in steps], int), distinct)


def sequences(path):
    return [
        unfold(items) for _, times, items in read_baseline(path).sections[None].blocks for _ in range(times)
    ]


@SEEDED
@given(st.lists(st.tuples(st.lists(st.sampled_from("abc"), max_size=4), st.integers(1, 5)), max_size=6))
def test_folding_loses_nothing(loops):
    steps = [step for body, count in loops for step in body * count]
    assert unfold(fold(steps)) == steps


def test_loops_nest():
    assert fold(["x", *(["a"] * 50 + ["b", "c"]) * 1000, "y"]) == (
        "x",
        Repeat(1000, (Repeat(50, ("a",)), "b", "c")),
        "y",
    )


@SEEDED
@given(st.text(min_size=1))
def test_any_kernel_name_survives(tmp_path_factory, name):
    steps = [
        kernel(name),
        Step("failed", "f", (("error", "error 7"), ("kernel", name))),
        kernel(name, ("0x01", "alloc1")),
    ]
    file = tmp_path_factory.getbasetemp() / "names.baseline"
    file.write_text(baseline_text(Baseline(sections={None: Section([Block("sequence", 1, steps)])})))
    assert sequences(file) == [steps]


def test_format_1_reads_whole_and_is_what_is_written():
    assert sorted(map(len, sequences(FORMAT_1))) == [1, 2003, 2003]
    assert baseline_text(read_baseline(FORMAT_1)) == FORMAT_1.read_text()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t").rstrip(),
        lambda text: "# Reviewed.\n\n" + text.replace("\n", "  # note\n\n"),
        lambda text: text.replace(" 0x", "  0x").replace(" bytes", "\tbytes").replace("0x0000ff", "0X0000FF"),
        lambda text: text.replace("grid=4 block=256", "block=256 grid=4"),
    ],
)
def test_an_edited_baseline_reads_the_same(tmp_path, change):
    (tmp_path / "a").write_bytes(change(FORMAT_1.read_text()).encode())
    assert sequences(tmp_path / "a") == sequences(FORMAT_1)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("baseline 1", "baseline 3", ":1: this baseline has format 3"),
        ("sequence x2", "ignore module", ":4: a baseline of format 1 has no `ignore`"),
        ("  end\n", "", "a `repeat` above has no `end`"),
        ("repeat 1000", "repeat 1,000", ":6: cannot read `repeat 1,000`"),
        ("repeat 1000", "repeat 999999999999", "more than 100,000,000 steps"),
        ("grid=4", "gird=4", ":7: a kernel has no `gird`"),
        ("0x????????", "0x???", ":7: cannot read the argument `0x???`"),
        ("sequence x2", "<<<<<<< HEAD", ":4: this is a merge conflict"),
    ],
)
def test_a_wrong_line_is_named(tmp_path, old, new, complaint):
    (tmp_path / "a").write_text(FORMAT_1.read_text().replace(old, new))
    with pytest.raises(ProfilerError, match=re.escape(complaint)):
        read_baseline(tmp_path / "a")


def test_utf_16_is_named(tmp_path):
    (tmp_path / "a").write_text(FORMAT_1.read_text(), encoding="utf-16")
    with pytest.raises(ProfilerError, match=":1: this is not UTF-8"):
        read_baseline(tmp_path / "a")


FORMAT_2 = """interop-prof baseline 2 by range
ignore module

range "Suite.first[1] # of two"

at most 10 launches of "f<int>"

sequence x2
  stream flags=out-of-order
  wait for=stream1+2 step=scale
  copy DtoH bytes=8 from=alloc1+8 blocking=yes

range second

any order
  kernel f grid=1 args=(alloc+8)
"""


def test_format_2_reads_whole_and_is_what_is_written(tmp_path):
    (tmp_path / "a").write_bytes(("\ufeff" + FORMAT_2.replace("\n", " \r\n")).encode())
    assert baseline_text(read_baseline(tmp_path / "a")) == FORMAT_2


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("ignore module", "ignore hash", ":2: a baseline has no `hash` to ignore"),
        ("ignore module", "sequence", ":2: expected `range` and its name"),
        ('launches of "f<int>"', "kernels", ":6: there is no bound on `kernels`"),
        ("most 10", "most ten", ":6: cannot read `at most ten"),
        (" by range", "", ":4: cannot read `range"),
        ("any order", "range second", ":15: this range already has a section"),
    ],
)
def test_a_wrong_line_of_format_2_is_named(tmp_path, old, new, complaint):
    (tmp_path / "a").write_text(FORMAT_2.replace(old, new))
    with pytest.raises(ProfilerError, match=re.escape(complaint)):
        read_baseline(tmp_path / "a")


def observed(*steps, kind="sequence", tasks=()):
    return kind, steps, list(tasks)


def differences(expected, found, kind="sequence"):
    catalogue, sequences = Catalogue({}), []
    for its_kind, steps, tasks in found:
        entries = array("I", (catalogue.entry(step, f"line {at + 1}") for at, step in enumerate(steps)))
        sequences.append(replace(catalogue.observed(its_kind, entries), tasks=tasks))
    return explaining.differences(
        [catalogue.expected(kind, steps) for steps in expected], sequences, catalogue
    )


def test_threads_may_share_out_a_streams_work_differently_but_not_change_it():
    a, b, c = kernel("a"), kernel("b"), kernel("c")

    def threads(*strands):
        return differences([[a, b], [c]], [observed(*each, kind="thread") for each in strands], "thread")

    assert threads([a], [b, c]) == []
    assert differences([[a, b], [c]], [observed(c, a, b)], "thread") == []
    assert threads([b, a], [c]) and threads([a], [c]) and threads([a, b], [c, c])


def test_a_pools_tasks_may_change_places_but_only_whole():
    a, b, c, d = map(kernel, "abcd")
    assert differences([[a, b, c, d]], [observed(c, d, a, b, tasks=[0, 2])]) == []
    assert differences([[a, b, c, d]], [observed(a, c, b, d, tasks=[0, 2])])
    assert differences([[a, b, c, d]], [observed(c, d, a, b)])


def test_sequences_compare_as_a_multiset():
    a, b = kernel("a"), kernel("b")
    assert differences([[a], [b], [a]], [observed(b), observed(a), observed(a)]) == []
    assert "only the run has" in differences([[a]], [observed(a), observed(a)])[0]
    assert "only the baseline has" in differences([[a], [a]], [observed(a)])[0]
    assert "expected kernel a, found kernel b" in differences([[a, b]], [observed(b, a)])[0]


def test_a_diff_names_the_step_and_its_call_site():
    a = kernel("a")
    assert differences([[a] * 6], [observed(a, a, a, a, a, COPY, a)]) == [
        "@@ step 6, at line 6: copy HtoD was added @@",
        "-  repeat 6",
        "+  repeat 5  # line 1",
        "     kernel a grid=1 block=2,2 args=()",
        "   end",
        "+  copy HtoD bytes=8  # line 6",
        "+  kernel a grid=1 block=2,2 args=()  # line 7",
    ]
    assert (
        differences([[COPY, a, COPY]], [observed(COPY, COPY)])[0]
        == "@@ step 2, near line 2: kernel a is missing @@"
    )


def test_a_masked_seed_is_never_taken_for_a_pointer():
    seed, masks = (86_400 * 10**9).to_bytes(8, "little").hex(), {("k", 0): frozenset(range(8))}
    assert read_arguments(f"{seed};", AddressSpace({}), Numbering(), "k", masks) == (("0x00004e94914f0000",),)
    assert masked(kernel("k", ("address1",)), masks) == kernel("k", ("0x" + "?" * 16,))
