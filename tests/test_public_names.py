"""What programs are written against. A release may add to each of these lists, and never takes from one."""

import argparse
from importlib.metadata import distribution

import interop_prof
from interop_prof.cli.main import build_parser

RECORDING = """--capture-range --capture-args --no-call-sites --exact-call-sites --no-host-samples
    --exit-wait --spool-limit
    --activities --no-runner-ranges --kernel-lines
    --no-library-links --metrics --kernels --launch-skip --launch-count"""
RUN = f"""-o --force --report --quiet --strict --timeout --fold --no-command-line {RECORDING}
    --standby --delay --duration"""
SELECTION = "--time-range --range --within"
COMMANDS = {
    "java": f"{RUN} --entry",
    "dotnet": f"{RUN} --entry",
    "exec": RUN,
    "attach": """--duration -o --force --report --quiet --strict --fold --no-command-line
        --no-call-sites --no-host-samples --exit-wait --spool-limit --kernel-lines""",
    "report": f"--format --table -o --fold --no-command-line {SELECTION}",
    "query": f"--format --fold {SELECTION}",
    "diff": f"--fail-above --fail-slower --format -o --fold {SELECTION}",
    "check": f"--update --each-range --ignore --bounds {SELECTION}",
    "audit": "--headers --accept --format",
    "merge": "-o --force --quiet",
    "env": f"--plain --standby {RECORDING}",
    "path": "",
    "metrics": "--native",
    "doctor": "",
    "completion": "",
}
PYTHON = """Block Call CallSite Copies Diagnostic Exit FailedCalls Kernel KernelLine Launches Leak
    ProfilerError Range Run Synchronisations assert_audit_passes open_run record
    run_command run_dotnet run_java"""
RUN_MEMBERS = """assert_copies assert_driver_errors assert_launches assert_matches_baseline assert_no_leaks
    assert_no_races
    assert_peak_memory assert_synchronisations call_counts copies diagnostics elapsed_ns exit failed_calls
    kernels last_call launches leaked_handles leaks path peak_bytes query ranges select stderr stdout
    synchronisations timed_out verdict"""


def test_commands_and_their_options():
    [commands] = [each for each in build_parser()._actions if isinstance(each, argparse._SubParsersAction)]
    found = {name: set(parser._option_string_actions) for name, parser in commands.choices.items()}
    assert found == {name: {"-h", "--help", *options.split()} for name, options in COMMANDS.items()}


def test_python_names():
    assert interop_prof.__all__ == PYTHON.split()
    assert all(callable(getattr(interop_prof, name)) for name in PYTHON.split())


def test_the_members_of_a_run():
    members = {*vars(interop_prof.Run), *interop_prof.Run.__annotations__}
    assert sorted(name for name in members if not name.startswith("_")) == RUN_MEMBERS.split()


def test_entry_points():
    points = distribution("interop-prof").entry_points
    assert {(each.group, each.name) for each in points if each.load()} == {
        ("console_scripts", "interop-prof"),
        ("interop_prof.runtimes", "java"),
        ("interop_prof.runtimes", "dotnet"),
        ("pytest11", "interop_prof"),
    }


def test_the_pytest_fixture_marker_and_options(gpu_profiler, pytestconfig):
    assert all(callable(getattr(gpu_profiler, name)) for name in ("java", "dotnet", "exec"))
    assert any(line.startswith("gpu(api):") for line in pytestconfig.getini("markers"))
    for option in ("--update-gpu-baselines", "--require-gpu-device"):
        assert pytestconfig.getoption(option) in (True, False)
