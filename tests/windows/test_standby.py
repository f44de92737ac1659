"""--standby, --delay and --duration."""

import signal

import pytest

from running import PROFILER, until
from windows.services import CUDA, OPENCL, Service, Window, codes, line_of, refusal, window_of


def standby_variables(shell, *arguments):
    outcome = shell.profiler("env", "--plain", "--standby", *arguments)
    return dict(line.split("=", 1) for line in outcome.stdout.splitlines())


@pytest.mark.parametrize("runtime", OPENCL)
@pytest.mark.parametrize("how", ["run", "env", "env with a folder"])
def test_standby_records_nothing_until_attach_and_then_times_any_queue(shell, opencl, runtime, how):
    launcher, *arguments = *OPENCL[runtime], "opencl"
    if how == "run":
        service = Service(shell, PROFILER, launcher, "--standby", *arguments)
    else:
        variables = standby_variables(shell, *["standby"] * (how != "env"))
        service = Service(shell, launcher, *arguments, env=variables)
    for count in (16, 40):
        service.ask("eight", 800)
        assert not [*shell.folder.rglob("call"), *shell.spools.rglob("call")]
        window = Window(service, pid=service.child.process.pid)
        service.ask("eight", count)
        report = window.close()
        assert (report["verdict"], codes(report)) == ("complete", [])
        assert [(site["count"], bool(site["line"])) for site in report["kernels"][0]["call_sites"]] == [
            (count, True)
        ]
    assert "Saved" not in service.ends_well().stderr
    assert [each.name for each in shell.folder.glob("*.iprof")] == ["run.iprof"]


@pytest.mark.parametrize("runtime", OPENCL)
def test_a_hosted_service_goes_by_its_launchers_command(shell, opencl, runtime):
    launcher, *arguments = *OPENCL[runtime], "opencl"
    service = Service(shell, PROFILER, launcher, "--standby", *arguments)
    rows = {line.split()[0]: line for line in shell.profiler("attach").stdout.splitlines()}
    assert f"standing by  {launcher} " in rows[str(service.pid)] and "Launches" in rows[str(service.pid)]
    command = window_of(service)["command"]
    assert command.startswith(f"{launcher} ") and command.endswith(" opencl") and "import" not in command


def test_standby_needs_no_attach_mechanism_and_sees_a_driver_that_comes_in_the_window(shell, cuda):
    command = ["java", "-XX:+DisableAttachMechanism", *CUDA[1:], "late"]
    service = Service(shell, *command, env=standby_variables(shell))
    report = window_of(service, ("start",), ("launch", 5))
    assert (report["verdict"], codes(report), report["launches"]["timed"]) == ("complete", [], 7)
    assert line_of("launch") in {site["line"] for each in report["kernels"] for site in each["call_sites"]}
    service.send("exit", 3)
    assert service.child.finish().status == 3


@pytest.mark.parametrize("runtime", OPENCL)
def test_a_timed_window_is_saved_while_the_program_goes_on(shell, opencl, runtime):
    launcher, *arguments = *OPENCL[runtime], "opencl"
    options = [*shell.reporting(), "--delay", 5, "--duration", 0.5]
    service = Service(shell, *shell.profiling(launcher, *options, *arguments))
    service.ask("serve", 2)
    assert "--delay or --duration" in refusal(shell, service.pid)
    while not service.child.process.stderr.readline().startswith(b"Saved"):
        assert service.child.process.poll() is None
    until(lambda: not list(shell.spools.rglob("call")))
    saved = (shell.folder / "run.iprof").read_bytes()
    service.ask("stall")
    report = shell.reported(service.ends_well())

    assert (report["verdict"], report["exit"], report["processes"][0]["exit"]) == ("complete", None, None)
    assert report["launches"]["timed"] > 0 and 0.1e9 < report["time"]["elapsed_ns"] < 1.5e9
    assert (shell.folder / "run.iprof").read_bytes() == saved and not list(
        shell.spools.glob("interop-prof-*")
    )


def test_a_crash_in_the_window_is_named(shell, cuda):
    service = Service(shell, "java", "-XX:-CreateCoredumpOnCrash", *CUDA[1:], env=standby_variables(shell))
    window = Window(service)
    service.ask("launch", 5)
    service.child.signal(signal.SIGABRT)
    report = window.report()
    assert (report["exit"]["signal"], report["launches"]["timed"]) == ("SIGABRT", 5)
    assert "The process was ended by SIGABRT" in window.outcome.stderr


def test_a_program_that_ends_in_its_window_has_its_whole_run_and_its_status(shell, cuda):
    outcome, report = shell.profile("java", "--duration", 100, *CUDA[1:], stdin="launch 5\nexit 3\n")
    assert (outcome.status, report["exit"]["status"], report["verdict"]) == (3, 3, "complete")
    assert (report["launches"]["timed"], codes(report)) == (7, [])


def test_a_program_that_ends_before_its_window_is_said_to(shell, cuda):
    outcome, report = shell.profile("java", "--delay", 100, *CUDA[1:], stdin="launch 5\n")
    assert (outcome.status, report["verdict"], codes(report)) == (0, "empty", ["idle-window"])
    assert "Lower --delay" in report["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("exec --standby --duration 1 true", "Give --duration to `interop-prof attach`"),
        ("exec --standby -o a.iprof true", "--standby saves no run"),
        ("exec --delay 1 --metrics overview true", "--metrics needs a whole run"),
        ("exec --standby --capture-range profiler-api true", "--capture-range needs a whole run"),
        ("exec --delay -1 true", "not a positive number of seconds"),
        ("attach --duration 0 1", "not a positive number of seconds"),
        ("env", "needs a folder to record into, or --standby"),
    ],
)
def test_options_that_do_not_go_together(shell, words, message):
    outcome = shell.profiler(*words.split())
    assert outcome.status == 2 and message in outcome.stderr
