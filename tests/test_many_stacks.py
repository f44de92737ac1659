"""Stacks are saved as their frames were read, however many there are."""

import time

import numpy as np
import pytest

from interop_prof.runfile.inserts import Inserts
from interop_prof.runfile.numbering import numbered
from interop_prof.runfile.stacks import read_stacks
from interop_prof.runfile.write import RunWriter
from interop_prof.runtimes import NO_OWN_CODE
from interop_prof.spool.reader import dtype

POOL = ("System.Threading.ThreadPoolWorkQueue", "Dispatch", "", 0, "method System.Private.CoreLib.dll")
THREAD = ("Ljava/lang/Thread;", "run", "Thread.java", 840, "1")
FINISH = ("Lorg/jocl/CL;", "clFinish", "CL.java", 9, "1")


def spooled(raws, stacks):
    """`stacks` hold places in `raws`. The records are shuffled, as those of several threads are."""
    ids = {}
    distinct = np.zeros(len(raws), dtype("frame"))
    for name, values in zip(
        ("type", "method", "file", "line", "detail"), zip(*raws, strict=True), strict=True
    ):
        distinct[name] = values if name == "line" else [ids.setdefault(text, len(ids) + 1) for text in values]
    records = distinct[np.concatenate(stacks)]
    records["stack"] = np.repeat(np.arange(len(stacks)) + 1, [len(stack) for stack in stacks])
    records["depth"] = np.concatenate([np.arange(len(stack)) for stack in stacks])
    return records[np.random.default_rng(0).permutation(len(records))], {
        id_: text for text, id_ in ids.items()
    }


def save(records, texts, runtime, folds=()):
    with Inserts(RunWriter(None).connection) as inserts:
        read_stacks(records, texts, runtime, folds).insert(inserts, process=1)
    return inserts.connection


def saved(runtime, *stacks, folds=()):
    raws = list(dict.fromkeys(raw for stack in stacks for raw in stack))
    records, texts = spooled(raws, [[raws.index(raw) for raw in stack] for stack in stacks])
    with save(records, texts, runtime, folds) as run:
        return run.execute(
            "SELECT stack, depth, method, line, library, approximate FROM frames ORDER BY ALL"
        ).fetchall()


def test_frames_are_left_out_added_and_folded():
    reference = ("LMain$$Lambda$1.0x01;", "run", "", 0, "1")
    wrapper = ("Lacme/Gpu;", "finish", "Gpu.java", 3, "1")
    stacks = [[reference], [FINISH, reference, THREAD], [THREAD], [wrapper, THREAD], [("", "why", "", 0, "")]]
    assert saved("jvm", *stacks, folds=["acme."]) == [
        (2, 0, "org.jocl.CL.clFinish", 9, "JOCL", False),
        (2, 1, "java.lang.Thread.run", 840, "runtime", False),
        (2, 2, "Main.<method reference>", None, None, True),
        (3, 0, "java.lang.Thread.run", 840, "runtime", False),
        (3, 1, NO_OWN_CODE, None, None, False),
        (4, 0, "acme.Gpu.finish", 3, "folded", False),
        (4, 1, "java.lang.Thread.run", 840, "runtime", False),
        (5, 0, "(why)", None, None, False),
    ]


def test_a_clojure_call_is_one_frame_and_recursion_is_kept():
    body, entry = (
        ("Lapp$walk;", method, "app.clj", line, "1") for method, line in [("invokeStatic", 5), ("invoke", 2)]
    )
    rows = saved("jvm", [body, entry, body, entry, body], [entry])
    assert [row[:4] for row in rows] == [
        *((1, depth, "app/walk", 5) for depth in range(3)),
        (2, 0, "app/walk", 2),
    ]


@pytest.mark.parametrize(
    ("type_name", "last"), [("clojure/main", NO_OWN_CODE), ("jcuda/App", "jcuda.App.main")]
)
def test_a_launchers_main_is_not_the_programs(type_name, last):
    assert saved("jvm", [FINISH, (f"L{type_name};", "main", "main.java", 4, "9")])[-1][2] == last


def test_forty_thousand_stacks_half_of_them_without_the_users_code():
    """Stack N of the second half is stack N of the first, less its task. Every tenth fits two tasks."""
    count, methods = 20_000, 2_000
    raws = [POOL, *((f"System.T{n}", "Run", "", 0, "method System.dll") for n in range(methods))]
    raws += [("App", f"Task{n}", "App.cs", n + 1, "method App.dll") for n in range(100)]
    inner = np.random.default_rng(1).integers(1, methods + 1, (count, 37))
    inner[1::10] = inner[::10]
    tasks, pool = (1 + methods + np.arange(count) % 100)[:, None], np.zeros((count, 1), int)
    records, texts = spooled(raws, [*np.hstack([inner, tasks, pool]), *np.hstack([inner, pool])])
    started = time.process_time()
    with save(records, texts, "clr") as run:
        spent = time.process_time() - started
        assert run.execute("SELECT count(*), max(depth) FROM frames").fetchall() == [(40_000 * 39, 38)]
        last = f"SELECT method FROM frames WHERE depth = 38 AND stack > {count} ORDER BY stack"
        added = run.execute(last).fetchall()
    assert added == [(NO_OWN_CODE if n % 10 < 2 else f"App.Task{n % 100}",) for n in range(count)]
    assert spent < 15


def test_rows_too_wide_for_one_key_are_still_told_apart():
    columns = np.array([[-1, 5, -1, -1], [-2, -2, -2, -2], [-3, -3, -3, -4]], np.int32)
    assert numbered(*columns).tolist() == [2, 0, 2, 1]
