"""`check`, on real runs. These use a GPU where there is one."""

import re

import duckdb
import pytest

from profiles import codes, message, opencl_scenario, scenario, stored


def check(shell, *options):
    return shell.profiler("check", "run.iprof", "a.baseline", *options)


def record(shell, *command):
    """The baseline's lines, without its header, and without the modules' hashes."""
    shell.run(*shell.profiling("exec", *command))
    assert check(shell, "--update").status == 0
    assert check(shell).status == 0
    return lines_of(shell)


def lines_of(shell):
    return (
        re.sub(r" module=\w{8}", "", (shell.folder / "a.baseline").read_text())
        .partition("\n\n")[2]
        .splitlines()
    )


def edit(shell, pattern, replacement):
    file = shell.folder / "a.baseline"
    file.write_text(re.sub(pattern, replacement, file.read_text(), count=1))


def test_a_sequence_for_each_stream(shell, cuda):
    assert record(shell, "--capture-args", *scenario("everything")) == [
        "sequence",
        "  buffer alloc1 bytes=4096",
        "  memset bytes=4096 to=alloc1 value=0x00 blocking=yes",
        "  copy HtoD bytes=1000 to=alloc1 blocking=yes",
        "  buffer alloc2 kind=pinned bytes=512",
        "  copy HtoD bytes=512 from=alloc2 to=alloc1 blocking=yes",
        "  buffer alloc3 bytes=1024",
        "  copy DtoD bytes=1024 from=alloc1 to=alloc3 blocking=yes",
        '  kernel "tiles::reverse<float, 64>" grid=3,2 block=64 shared=128 args=(alloc1)',
        "  copy DtoH bytes=256 from=alloc3 blocking=yes",
        "",
        "sequence",
        "  stream flags=non-blocking",
        "  kernel spin grid=1 block=1 args=(0x00000000000f4240)",
        "  kernel spin grid=1 block=1 args=(0x00000000000f4240)",
        "",
        "anywhere",
        "  failed cuModuleGetFunction error=CUDA_ERROR_NOT_FOUND",
        "  synchronise for=context",
    ]


FORMAT_1 = """interop-prof baseline 1 with arguments

sequence
  failed cuModuleGetFunction error=CUDA_ERROR_NOT_FOUND

sequence
  kernel spin grid=1 block=1 args=(0x00000000000f4240)
  kernel spin grid=1 block=1 args=(0x0000000000??4240)

sequence
  memset bytes=4096 at=alloc1
  copy HtoD bytes=1000 at=alloc1
  copy HtoD bytes=512 at=alloc1
  copy DtoD bytes=1024 at=alloc2
  kernel "tiles::reverse<float, 64>" grid=3,2 block=64 shared=128 args=(alloc1)
  copy DtoH bytes=256 at=alloc2
"""


def test_format_1_compares_what_it_did_until_an_update(shell, cuda):
    (shell.folder / "a.baseline").write_text(FORMAT_1)
    shell.run(*shell.profiling("exec", "--capture-args", *scenario("everything")))
    assert check(shell).stdout == "run.iprof matches a.baseline: 9 steps.\n"
    edit(shell, "at=alloc2", "at=alloc1")
    assert "at is alloc2, not alloc1" in check(shell).stdout
    outcome = check(shell, "--update")
    assert "It now has format 2" in outcome.stdout and "+  copy DtoD bytes=1024 at=alloc2" in outcome.stdout
    assert lines_of(shell).count("  kernel spin grid=1 block=1 args=(0x0000000000??4240)") == 2


def test_an_update_says_what_changed(shell, cuda):
    record(shell, *scenario("queued", 3))
    assert check(shell, "--update").stdout.endswith("The run also matched the old one.\n")
    shell.run(*shell.profiling("exec", *scenario("queued", 4)))
    outcome = check(shell, "--update")
    assert (outcome.status, "kernel spin was added" in outcome.stdout, check(shell).status) == (0, True, 0)


def test_a_kind_of_field_can_be_left_out(shell, cuda):
    record(shell, *scenario("queued", 1))
    edit(shell, r"module=\w+", "module=00000000")
    assert "module is" in check(shell).stdout
    edit(shell, "\n", "\nignore module\n")
    assert check(shell).status == 0
    assert check(shell, "--update", "--ignore", "block").status == 0
    assert (shell.folder / "a.baseline").read_text().splitlines()[1:] == [
        "ignore block module",
        "",
        "sequence",
        "  kernel spin grid=1",
    ]
    assert "no `modul` to ignore" in check(shell, "--update", "--ignore", "modul").stderr
    assert "add --update" in check(shell, "--ignore", "module").stderr


def test_bounds_stand_in_for_sequences(shell, cuda):
    shell.run(*shell.profiling("exec", *scenario("everything")))
    assert check(shell, "--update", "--bounds").stdout.startswith("Recorded a.baseline: 7 bounds.")
    assert lines_of(shell) == [
        "at most 3 launches",
        "at most 4 copies",
        "at most 2792 bytes copied",
        "at most 1 synchronisations",
        "at most 3 allocations",
        "at most 5632 bytes at peak",
        "at most 1 failed calls",
    ]
    edit(shell, "at most 3 launches", "at most 1,000 launches\nat least 2 launches of spin")
    shell.run(*shell.profiling("exec", *scenario("queued", 1000)))
    assert check(shell).status == 0
    shell.run(*shell.profiling("exec", *scenario("queued", 1001)))
    outcome = check(shell)
    assert (outcome.status, "expected at most 1000 launches, found 1,001" in outcome.stdout) == (1, True)
    shell.run(*shell.profiling("exec", *scenario("queued", 1)))
    assert "expected at least 2 launches of spin, found 1" in check(shell).stdout
    assert check(shell, "--update").status == 0
    assert lines_of(shell)[:2] == ["at most 1000 launches", "at least 1 launches of spin"]


def test_arguments_are_recorded_only_on_request(shell, cuda):
    assert record(shell, *scenario("queued", 1)) == ["sequence", "  kernel spin grid=1 block=1"]
    assert stored(shell.folder / "run.iprof", "SELECT count(arguments) FROM calls") == [(0,)]
    shell.run(*shell.profiling("exec", "--capture-args", *scenario("queued", 1)))
    assert check(shell).status == 0


def test_a_run_without_arguments_cannot_pass_for_one_with_them(shell, cuda):
    record(shell, "--capture-args", *scenario("queued", 1))
    shell.run(*shell.profiling("exec", *scenario("queued", 1)))
    for outcome in (check(shell), check(shell, "--update")):
        assert (outcome.status, "--capture-args" in outcome.stderr) == (125, True)


def test_a_million_launches_on_eight_threads_are_five_lines(shell, cuda):
    assert record(shell, "--capture-args", *scenario("threads", 125_000)) == [
        "sequence x8",
        "  stream flags=non-blocking",
        "  repeat 125000",
        "    kernel spin grid=1 block=1 args=(0x0000000000000000)",
        "  end",
    ]


def test_a_graph(shell, cuda):
    lines = [
        "  stream flags=non-blocking",
        "  buffer alloc1 bytes=4096",
        "  repeat 5",
        "    graph nodes=4",
        "    memset bytes=4096 to=alloc1 value=0x00",
        "    repeat 3",
        "      kernel spin grid=1 block=1 after=1",
        "    end",
        "  end",
    ]
    assert record(shell, *scenario("graph")) == ["sequence", *lines]


def test_a_runtime_launch_has_its_arguments(shell, cuda):
    lines = record(shell, "--capture-args", *scenario("runtime-api"))
    assert "    kernel spin grid=1 block=1 args=(0x00000000000003e8)" in lines


@pytest.fixture
def masked(shell, cuda):
    """A baseline in which a struct's padding and a seed are masked, on one of two launches."""
    record(shell, "--capture-args", *scenario("arguments"))
    edit(shell, r"0x\w{8} alloc1", "0x???????? alloc1")
    edit(shell, r"0x\w{8}\)", "0x????????)")


def test_pointer_arrays_and_packed_buffers_read_the_same_and_masks_last(shell, masked):
    shell.run(*shell.profiling("exec", "--capture-args", *scenario("arguments")))
    assert check(shell).status == 0
    values = (
        "args=(0xff, {0x00000010 0x???????? alloc1+256 0x00000002 0x00000000}, "
        "0x0007, 0x3ff8000000000000, 0x????????)"
    )
    assert record(shell, "--capture-args", *scenario("arguments")) == [
        "sequence",
        "  buffer alloc1 bytes=4096",
        f"  kernel scale grid=1 block=16 {values}",
        f"  kernel scale grid=2 block=8 {values}",
        "",
        "anywhere",
        "  buffer bytes=64",
    ]


def test_a_changed_value_is_named(shell, masked):
    edit(shell, "0x3ff8", "0x4000")
    outcome = check(shell)
    assert outcome.status == 1
    assert (
        "in kernel scale, argument 3 is 0x3ff8000000000000 (1.5), not 0x4000000000000000 (2)"
        in outcome.stdout
    )


def test_a_short_buffer_is_named(shell, masked):
    _, report = shell.profile("exec", "--capture-args", *scenario("arguments", 4))
    expected = "48 bytes of arguments to scale, which takes 52, so argument 4 is short"
    assert expected in message(report, "argument-size")
    outcome = check(shell)
    assert (outcome.status, expected in outcome.stdout) == (1, True)


def test_opencl(shell, opencl):
    lines = record(shell, "--capture-args", *opencl_scenario("buffers"))
    assert lines[1:] == [
        "  stream",
        "  buffer alloc1 bytes=4096",
        "  memset bytes=4096 to=alloc1 value=0x00000000",
        "  copy HtoD bytes=1000 to=alloc1",
        "  copy HtoD bytes=64 to=alloc1 extent=8,4,2 blocking=yes",
        "  kernel work grid=4 block=16 args=(alloc1, 0x00000000)",
        "  kernel work global=32,3 args=(alloc1, 0x00000000, offset:8:0)",
        "  buffer alloc2 bytes=4096",
        "  copy DtoD bytes=512 from=alloc1 to=alloc2",
        "  copy DtoD bytes=64 from=alloc1 to=alloc2 extent=8,4,2",
        "  map bytes=300 from=alloc2 flags=read blocking=yes",
        "  unmap bytes=300 to=alloc2",
        "  copy DtoH bytes=64 from=alloc2 extent=8,4,2",
        "  copy DtoH bytes=256 from=alloc2+128 blocking=yes",
    ]


@pytest.mark.parametrize(
    ("command", "variables", "verdict"),
    [(["true"], {}, "empty"), (scenario("many", 10), {"DOUBLE_DROP_EVERY": 5}, "partial")],
)
def test_an_empty_or_partial_run_never_passes_and_is_never_recorded(
    shell, double, command, variables, verdict
):
    lines = record(shell, *scenario("many", 10))
    _, report = shell.profile("exec", *command, env=variables)
    for outcome in (check(shell), check(shell, "--update")):
        assert (outcome.status, f"is {verdict}" in outcome.stdout, codes(report)[0] in outcome.stdout) == (
            1,
            True,
            True,
        )
    assert lines_of(shell) == lines


def test_a_missing_baseline_and_another_file(shell, double):
    shell.run(*shell.profiling("exec", *scenario("queued", 1)))
    outcome = check(shell)
    assert (outcome.status, "--update" in outcome.stderr) == (125, True)
    (shell.folder / "a.baseline").write_text("precious\n")
    assert check(shell, "--update").status == 125
    assert (shell.folder / "a.baseline").read_text() == "precious\n"


def test_memory_of_unknown_origin_is_numbered_too(shell, cuda):
    options = ["--capture-args", "--capture-range", "profiler-api"]
    assert record(shell, *options, *scenario("unknown-memory"))[1:] == [
        "  copy HtoD bytes=64 to=address1 blocking=yes",
        "  kernel add grid=1 block=1 args=(0x00000000, address1, address2, address1)",
    ]
    shell.run(*shell.profiling("exec", *options, *scenario("unknown-memory", 1)))
    assert "argument 1 is address2, not address1" in check(shell).stdout


def test_a_graph_launch_keeps_its_place_in_its_stream(shell, cuda):
    work = [
        "  buffer alloc1 bytes=8",
        "  memset bytes=8 to=alloc1 value=0x00",
        "  graph nodes=1",
        "  kernel spin grid=1 block=1",
    ]
    lines = ["sequence", *work, "", "sequence", "  stream flags=non-blocking", *work]
    assert record(shell, *scenario("graph-among-launches")) == lines


def test_a_buffer_that_is_too_long_never_matches(shell, masked):
    shell.run(*shell.profiling("exec", "--capture-args", *scenario("arguments", -16)))
    outcome = check(shell)
    assert (outcome.status, "68 bytes of arguments to scale, which takes 52" in outcome.stdout) == (1, True)


def test_a_launch_whose_arguments_are_unknown_is_refused(shell, double):
    record(shell, "--capture-args", *scenario("queued", 1))
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{shell.folder}/run.iprof' AS run; UPDATE run.calls SET arguments = NULL")
    assert [check(shell).status, check(shell, "--update").status] == [125, 125]
