"""A collector that cannot load costs the profile, and never the program."""

import re

import pytest

from installations import copy_installation
from profiles import codes, launches, message
from running import TARGETS

COLLECTOR = "interop_prof/libinterop_prof_collector.so"
JVM_AGENT = "interop_prof_java/libinterop_prof_jvm_agent.so"
CLR_AGENT = "interop_prof_dotnet/libinterop_prof_dotnet_agent.so"
JAVA, DOTNET = TARGETS / "JOCLVectorAdd.jar", TARGETS / "OpenCLVectorAdd/OpenCLVectorAdd.dll"
SCRIPT = ["sh", "-c", "cat; exit 7"]
AARCH64 = b"\xb7\0"
DAMAGE = {
    "missing": (None, "is missing"),
    "newer glibc": (lambda data: data.replace(b"GLIBC_2.14\0", b"GLIBC_9.14\0"), "needs glibc 9.14, and"),
    "cut short": (lambda data: data[: len(data) // 8], "is damaged: .*Bus error"),
    "empty": (lambda _: b"", "is damaged"),
    "another architecture": (lambda data: data[:18] + AARCH64 + data[20:], "another kind of machine"),
    "unknown symbol": (lambda data: data.replace(b"\0getpid\0", b"\0getpud\0"), "undefined symbol: getpud"),
}


@pytest.fixture
def damaged(shell):
    """Copies this installation, damages one library, and gives the copy's command."""

    def make(how, library=COLLECTOR):
        python, site = copy_installation(shell, shell.folder / "a prefix")
        if change := DAMAGE[how][0]:
            (site / library).write_bytes(change((site / library).read_bytes()))
        else:
            (site / library).unlink()
        return [python, "-m", "interop_prof"]

    return make


def says_why(text, how, library=COLLECTOR):
    return re.search(f"unprofiled, because /.*{library} .*{DAMAGE[how][1]}", text)


@pytest.mark.parametrize("how", DAMAGE)
def test_a_command_keeps_its_input_output_and_status(shell, damaged, how):
    outcome = shell.run(*damaged(how), "exec", "-o", "run.iprof", *shell.reporting(), *SCRIPT, stdin="text")
    report = shell.reported(outcome)
    assert (outcome.status, outcome.stdout) == (7, "text")
    assert says_why(outcome.stderr.splitlines()[0], how)
    assert (report["verdict"], codes(report)) == ("empty", ["collector-unloadable"])
    assert says_why(message(report, "collector-unloadable"), how)


@pytest.mark.parametrize(
    ("verb", "program", "how", "library"),
    [
        ("java", JAVA, "newer glibc", COLLECTOR),
        ("java", JAVA, "cut short", JVM_AGENT),
        ("dotnet", DOTNET, "missing", COLLECTOR),
        ("dotnet", DOTNET, "cut short", CLR_AGENT),
    ],
)
def test_a_hosted_program_runs(shell, opencl, damaged, verb, program, how, library):
    outcome = shell.run(*damaged(how, library), verb, "--quiet", program)
    assert (outcome.status, outcome.stdout) == (0, "PASSED\n")
    assert says_why(outcome.stderr, how, library)


@pytest.mark.parametrize("how", ["missing", "empty"])
def test_an_agent_that_ends_no_program_costs_only_call_sites(shell, opencl, damaged, how):
    outcome = shell.run(*damaged(how, JVM_AGENT), "java", "-o", "run.iprof", *shell.reporting(), JAVA)
    assert (outcome.status, launches(shell.reported(outcome))) == (0, (1, 1, 0))


@pytest.mark.parametrize("where", ["spool", "--standby"])
def test_the_variables_of_env_stop_no_program(shell, damaged, where):
    script = 'eval "$("$@")" && sh -c "cat; exit 7"'
    outcome = shell.run("sh", "-c", script, "sh", *damaged("newer glibc"), "env", where, stdin="text")
    assert (outcome.status, outcome.stdout) == (7, "text")
    assert says_why(outcome.stderr, "newer glibc")


def test_strict_fails_a_program_that_ran_unprofiled(shell, damaged):
    assert shell.run(*damaged("cut short"), "exec", "--strict", "true").status == 123


def test_the_supervisor_does_not_load_the_collector(shell):
    outcome = shell.profiler("exec", "--quiet", "sh", "-c", "cat /proc/$PPID/maps")
    assert "libc" in outcome.stdout and "libinterop_prof" not in outcome.stdout
