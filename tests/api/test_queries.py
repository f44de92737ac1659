"""What a run has recorded can be asked for, in SQL or from a `Run`."""

import pytest

from failures.mistakes import Mistakes
from interop_prof import ProfilerError, open_run, run_command, run_dotnet, run_java
from profiles import scenario
from running import ROOT, TARGETS

WORKER = "Größe of a worker with a long name"
LAUNCHERS = "SELECT threads.name FROM calls JOIN threads USING (process, thread) WHERE op = 'launch'"


def test_a_query_gives_named_rows_of_the_selection(shell, cuda):
    run = run_command(*scenario("everything"), env=shell.env)
    [row] = run.query("SELECT count(*) AS memsets, min(start_ns) > 0 FROM memsets")
    assert (row, row.memsets) == ((1, True), 1)
    assert run.call_counts == dict(run.query("SELECT name, count(*) FROM calls GROUP BY name"))
    [(first,)] = run.query("SELECT min(start_ns) FROM calls")
    part = run.select(time_range=f":{first + 1}ns")
    assert (part.query("FROM memsets"), part.call_counts["cuLaunchKernel"]) == ([], 0)
    for sql, words in [("FROM launches", "The views are"), ("COPY calls TO 'a.csv'", "only reads")]:
        with pytest.raises(ProfilerError, match=words):
            run.query(sql)


def test_the_arguments_of_a_cuda_launch(shell, cuda):
    run = run_java(TARGETS / "JCudaVectorAdd.jar", env=shell.env, capture_args=True)
    rows = run.query("SELECT bytes, as_integer FROM arguments WHERE kernel = 'add' ORDER BY argument")
    assert ([row.bytes for row in rows], rows[0].as_integer) == ([4, 8, 8, 8], 100_000)
    assert run.query("SELECT queued_ns, submitted_ns FROM kernels") == [(None, None)]


def test_arguments_and_the_times_of_a_queue(shell, opencl):
    run = run_java(*Mistakes(shell, "java", "opencl").program("values"), env=shell.env, capture_args=True)
    rows = {(row.kernel, row.argument): row for row in run.query("FROM arguments")}
    assert set(rows) == {("store", 0), ("tiled", 0), ("tiled", 1), *(("scale", each) for each in range(4))}
    factor, shape, bias, tile = (*(rows["scale", each] for each in (1, 2, 3)), rows["tiled", 1])
    assert (factor.bytes, factor.hex, factor.as_float, bias.as_integer) == (4, "00002040", 2.5, -7)
    assert (shape.bytes, shape.as_integer, shape.as_float) == (16, None, None)
    assert (tile.bytes, tile.hex, tile.note) == (0, None, "local:64")
    in_order = (
        "calls.start_ns <= queued_ns AND queued_ns <= submitted_ns AND submitted_ns <= kernels.start_ns"
    )
    assert run.query(f"SELECT {in_order} FROM kernels JOIN calls USING (correlation)") == [(True,)] * 3
    assert run.call_counts["clBuildProgram"] == 1


@pytest.mark.usefixtures("opencl", "toolchain")
@pytest.mark.parametrize("options", [[], ["--no-host-samples"]], ids=["sampled", "unsampled"])
@pytest.mark.parametrize(("runtime", "first"), [("java", "main"), ("dotnet", None)])
def test_threads_have_their_runtimes_names(shell, runtime, first, options):
    start, program = (
        {"java": run_java, "dotnet": run_dotnet}[runtime],
        Mistakes(shell, runtime, "opencl").program,
    )
    run = start(*program("named-thread"), env=shell.env, options=options)
    assert run.query(f"{LAUNCHERS} ORDER BY start_ns") == [(first,), (WORKER,)]


def test_a_run_of_the_first_release_has_threads_without_names():
    assert set(open_run(ROOT / "tests/runs/format-1.run").query(LAUNCHERS)) == {(None,)}
