"""Whatever happens to `attach`, the service goes on."""

import random
import resource
import signal
import time
from pathlib import Path

import pytest

from running import PROFILER, until
from windows.services import CUDA, OPENCL, Service, Window, codes, first_words, refusal, window_of


def test_recording_stops_when_attach_is_killed(shell, cuda):
    service = Service(shell, *CUDA)
    service.ask("serve")
    window = Window(service)
    time.sleep(0.3)
    window.child.signal(signal.SIGKILL)
    until(lambda: not service.is_recording())
    (spool,) = shell.spools.glob("interop-prof-*")
    assert spool.stat().st_mode & 0o777 == 0o700

    def size():
        return sum(file.stat().st_size for file in spool.rglob("*"))

    before = size()
    assert Window(service, "--duration", 0.3).report()["verdict"] == "complete"
    assert size() == before and shell.report(spool)["verdict"] == "complete"
    assert service.ask("stop") == 0 or not cuda
    service.ends_well()


@pytest.mark.parametrize("runtime", OPENCL)
def test_of_several_attaches_at_once_one_records(shell, opencl, runtime):
    service = Service(shell, *OPENCL[runtime], "opencl-profiled")
    children = [shell.start(PROFILER, "attach", service.pid) for _ in range(3)]
    lines = [first_words(child) for child in children]
    assert sorted("Recording" in line for line in lines) == [False, False, True]
    for child, line in zip(children, lines, strict=True):
        if "Recording" in line:
            service.ask("one", 1)
            child.signal(signal.SIGTERM)
            assert "Complete" in child.finish().stderr
        else:
            assert "by another `interop-prof attach`" in line and child.finish().status == 125
    service.ends_well()


def test_a_stopped_attach_does_not_prolong_its_window(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service, "--duration", 0.5)
    window.child.signal(signal.SIGSTOP)
    until(lambda: not service.is_recording())
    window.child.signal(signal.SIGCONT)
    assert window.report()["time"]["elapsed_ns"] < 1.5e9


@pytest.mark.parametrize("options", [["--standby"], ["--duration", 100]])
def test_a_service_outlives_the_interop_prof_that_started_it(shell, cuda, options):
    service = Service(shell, PROFILER, "java", *options, *CUDA[1:])
    service.child.signal(signal.SIGKILL)
    time.sleep(1.5)
    assert service.ask("launch", 5) == 0


@pytest.mark.parametrize("spare", [pytest.param(0, marks=pytest.mark.slow), 1, 2])
def test_a_service_that_has_run_out_of_open_files(shell, cuda, spare):
    service = Service(shell, *CUDA)
    window_of(service)
    used = {int(each.name) for each in Path(f"/proc/{service.pid}/fd").iterdir()}
    limit = sorted(set(range(1000)) - used)[spare]
    _, most = resource.prlimit(service.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(service.pid, resource.RLIMIT_NOFILE, (limit, most))
    assert "run out of open files" in refusal(shell, service.pid)
    resource.prlimit(service.pid, resource.RLIMIT_NOFILE, (most, most))
    assert window_of(service, ("launch", 5))["launches"]["timed"] == 5


def test_a_spool_that_fills_ends_the_window_and_nothing_else(shell, cuda):
    service = Service(shell, *CUDA)
    window = Window(service, "--spool-limit", 0.001)
    service.ask("launch", 20_000)
    report = window.report()
    assert report["verdict"] == "partial" and "recording-stopped" in codes(report)
    assert "ended-in-window" not in codes(report)
    assert window_of(service, ("launch", 5))["launches"] == {"seen": 5, "timed": 5, "failed": 0}
    assert service.ask("stop") == 0 or not cuda


def test_a_full_disk_does_the_same(shell, cuda, unshare):
    service = Service(shell, *CUDA)
    (small := shell.folder / "small").mkdir()
    script = f'mount -t tmpfs -o size=1m none {small} && TMPDIR={small} exec "$@"'
    attach = shell.start(*unshare, "--mount", "sh", "-c", script, "-", PROFILER, "attach", service.pid)
    assert b"Recording" in attach.process.stderr.readline()
    service.ask("launch", 20_000)
    assert "No space left on device" in attach.finish().stderr
    assert window_of(service, ("launch", 5))["verdict"] == "complete"
    service.ends_well()


@pytest.mark.parametrize("runtime", OPENCL)
@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]
)
def test_an_attach_during_start_up_and_exit_changes_nothing(shell, opencl, runtime, seed):
    """The program runs one batch and ends, and `attach` comes at some moment of that."""
    Service(shell, *OPENCL[runtime], "opencl-profiled").ends_well()
    generator = random.Random(seed)
    program = shell.start("sh", "-c", 'read go; exec "$@"', "-", *OPENCL[runtime], "opencl-profiled")
    program.process.stdin.write(b"\n")
    program.process.stdin.flush()
    time.sleep(generator.uniform(0, 0.4) if seed else 0)
    attach = shell.start(PROFILER, "attach", "--quiet", program.process.pid)
    time.sleep(generator.uniform(0, 0.6))
    outcome = program.finish("eight 800\n")
    if "unable to rename temporary" in outcome.stderr and "took SIGQUIT" in attach.finish().stderr:
        pytest.xfail("PoCL began to compile while the signal was on its way, as behaviour.md warns")
    assert outcome.status == 0 and [line.split()[0] for line in outcome.stdout.splitlines()][:2] == [
        "ready",
        "took",
    ]
    assert outcome.stdout.endswith("ended 0\n"), outcome
    said = attach.finish()
    assert said.status in (0, 125) and "Traceback" not in said.stderr, said


def test_no_signal_is_sent_while_llvm_writes_its_output(shell, opencl):
    """Its handler would delete the file, and the program's build would fail."""
    holding = 'exec "$@" 9>tempfile_pLAEWv.preproc-4cf4d202.cl.tmp'
    service = Service(shell, "sh", "-c", holding, "-", *OPENCL["java"], "opencl-profiled")
    outcome = shell.profiler("attach", "--duration", 0.1, service.pid)
    assert outcome.status == 125 and "is compiling with LLVM" in outcome.stderr, outcome
    assert not service.has_collector()
    service.ends_well()


@pytest.mark.parametrize("runtime", OPENCL)
def test_windows_leave_no_descriptor_thread_or_mapping_behind(shell, opencl, runtime):
    service = Service(shell, *OPENCL[runtime], "opencl-profiled")

    def held():
        window_of(service, ("eight", 80))
        process = Path(f"/proc/{service.pid}")
        assert str(shell.spools / "interop-prof-") not in (process / "maps").read_text()
        names = (each.read_text() for each in process.glob("task/*/comm"))
        return len(service.descriptors()), sum("interop" in name for name in names)

    first = held()
    assert [held(), held()] == [first] * 2
