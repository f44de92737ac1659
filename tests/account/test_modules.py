"""The identity of modules and of uploads, and NVRTC."""

import sys
from pathlib import Path

import pytest

from profiles import stored
from running import BUILD, TARGETS

PROGRAMS = Path(__file__).with_name("programs")


def test_variants_are_told_apart_by_module_and_shape(shell, cuda):
    command = "exec", sys.executable, PROGRAMS / "variants.py", TARGETS / "kernels.ptx"
    outcome, report = shell.profile(*command)
    [kernel] = report["kernels"]
    variants = sorted(kernel["variants"], key=lambda each: each["count"])
    assert [(each["count"], each["grid"][0]) for each in variants] == [(1, 2), (3, 1), (4, 1)]
    assert variants[0]["module"] == variants[1]["module"] != variants[2]["module"]
    assert sum(each["total_ns"] for each in variants) == kernel["total_ns"]
    assert f"module {variants[2]['module'][:8]}" in outcome.stderr
    again = shell.profile(*command)[1]["kernels"][0]["variants"]
    assert {each["module"] for each in again} == {each["module"] for each in variants}


def test_nvrtc_is_seen_however_it_is_reached_and_the_program_sees_no_change(shell):
    command = sys.executable, PROGRAMS / "compiles.py", BUILD / "tests/account"
    outcome, report = shell.profile("exec", "--no-library-links", *command)
    expected = "visible: False\nlinked: 12 1\nlinked: 13 1\nlooked up: 0 12\nlooked up: 0 13\nnamed: 0\n"
    assert outcome.stdout == shell.run(*command).stdout == expected
    assert report["time"]["parts"]["compiling"] >= 4 * 20e6 and report["api_calls"] == []
    modules = [
        module
        for (module,) in stored(shell.folder / "run.iprof", "SELECT module FROM builds ORDER BY start_ns")
    ]
    assert modules[0] == modules[1] == modules[2] and len(set(modules)) == 3


@pytest.mark.parametrize("arrays", [1, 2])
def test_a_glance_tells_large_uploads_apart(shell, cuda, arrays):
    shell.profile("exec", sys.executable, PROGRAMS / "uploads.py", arrays)
    assert stored(shell.folder / "run.iprof", "SELECT DISTINCT same FROM comparisons") == [(arrays == 1,)]
