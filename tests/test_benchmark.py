"""The benchmark still runs. Nothing here depends on how long anything takes."""

import json
import sys

import pytest

from running import BUILD, ROOT


def test_the_opencl_part_keeps_every_launch(shell, opencl):
    if opencl != "pocl":
        pytest.skip("it is for PoCL: NVIDIA's driver can refuse a program its events' times after clFinish")
    tiny = ["--rounds", 1, "--generations", 1, "--batch", 16, "--build", BUILD, "--json", "samples.json"]
    outcome = shell.run(sys.executable, ROOT / "benchmarks/overhead.py", "--parts", "opencl", *tiny)

    assert outcome.status == 0, outcome.stderr
    assert "FAILED" not in outcome.stdout, outcome.stdout
    programs = json.loads((shell.folder / "samples.json").read_text())["opencl"]
    assert list(programs) == ["JOCL", "C#"]
    for (variants,) in programs.values():
        launches = variants["bare"]["launches"]
        assert [variants[name]["kept"] for name in ("events", "no-sites", "sites")] == [launches] * 3
        assert variants["sites"]["right_sites"] == launches > 0


@pytest.mark.slow
def test_host_code_is_measured_on_both_runtimes(shell, opencl):
    tiny = ["--generations", 1, "--rounds", 1, "--warm-up", 20, "--build", BUILD]
    outcome = shell.run(sys.executable, ROOT / "benchmarks/host_code.py", *tiny)
    assert outcome.status == 0, outcome.stderr
    assert "| Java | virtual calls |" in outcome.stdout and "| .NET | iteration |" in outcome.stdout


@pytest.mark.slow
def test_the_accounts_shares_are_measured_for_each_collector(shell, opencl):
    tiny = ["--parts", "shares", "--repeats", 1, "--build", BUILD]
    outcome = shell.run(sys.executable, ROOT / "benchmarks/account.py", *tiny)
    assert outcome.status == 0, outcome.stderr
    assert (
        "| Java, Parallel |" in outcome.stdout and "| .NET |" in outcome.stdout.partition("Its own shares")[2]
    )
