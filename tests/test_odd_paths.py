"""An installation and a TMPDIR whose paths hold a space, a colon or letters outside ASCII."""

import json
from pathlib import Path

import pytest

from installations import copy_installation
from matrices import matrix
from profiles import launches, scenario, stored
from running import TARGETS, without_ours

ALL = "a b:c Zoë 日本"
LATIN_1 = "Zo\udceb"
PLACES = [
    (ALL, "tmp"),
    (ALL, "t m p Zoë 日本"),
    ("a b", "tmp"),
    ("a b", "t m p"),
    ("a:b", "tmp"),
    ("Zoë日本", "Zoë"),
    (LATIN_1, "tmp"),
    ("plain", LATIN_1),
    ("plain", "it's 100% $a,b=c [x]*"),
]
BLOCK = """
import ctypes, interop_prof, sys
ctypes.CDLL("libOpenCL.so.1")  # A loader without layers has to be there before the block.
sys.argv[1:] = ["launch"]
with interop_prof.record() as block:
    import runpy; runpy.run_module("interop_prof.machine.probes.opencl", run_name="__main__")
print(block.run.verdict, block.run.launches.timed)
"""


@pytest.fixture
def python(shell, installed_in, tmpdir_name):
    """Of a copy of this installation."""
    (shell.folder / tmpdir_name).mkdir()
    shell.env["TMPDIR"] = shell.folder / tmpdir_name
    return copy_installation(shell, shell.folder / installed_in)[0]


def problems(report):
    """A binding may ask for a name that only a library link supplies."""
    return [each for each in report["diagnostics"] if each["code"] != "library-linked"]


def profile(shell, python, verb, *program, **options):
    words = ["--quiet", "--force", "-o", "run.iprof", "--report", "run.json", *program]
    outcome = shell.run(python, "-m", "interop_prof", verb, *words, **options)
    assert (outcome.status, without_ours(outcome).stderr) == (0, "")
    report = json.loads((shell.folder / "run.json").read_text())
    assert (report["verdict"], problems(report)) == ("complete", [])
    return report


@matrix(("installed_in", "tmpdir_name"), PLACES, quick=[PLACES[1]])
def test_exec_has_every_runtime_and_both_apis(shell, cuda, opencl, python):
    script = 'java -jar "$1" && dotnet "$2" && shift 2 && "$@"'
    programs = [TARGETS / "JOCLVectorAdd.jar", TARGETS / "OpenCLVectorAdd/OpenCLVectorAdd.dll"]
    report = profile(shell, python, "exec", "sh", "-c", script, "sh", *programs, *scenario("queued", 3))
    [add] = [kernel for kernel in report["kernels"] if kernel["name"] == "add"]
    assert launches(report) == (5, 5, 0)
    watched = "SELECT runtime FROM processes WHERE list_contains(recorded, 'pauses') ORDER BY ALL"
    assert stored(shell.folder / "run.iprof", watched) == [("clr",), ("jvm",)]
    assert {Path(site["file"]).suffix for site in add["call_sites"]} == {".java", ".cs"}


@pytest.mark.slow
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
@pytest.mark.parametrize(("installed_in", "tmpdir_name"), [*PLACES[:2], PLACES[-1]])
@pytest.mark.parametrize(
    ("verb", "program"),
    [
        ("java", [TARGETS / "JOCLVectorAdd.jar"]),
        ("java", ["--entry", "JOCLVectorAdd.main", TARGETS / "JOCLVectorAdd.jar"]),
        ("dotnet", [TARGETS / "OpenCLVectorAdd/OpenCLVectorAdd.dll"]),
    ],
    ids=["java", "entry", "dotnet"],
)
def test_a_hosted_program_has_its_line(shell, opencl, python, verb, program, locale):
    report = profile(shell, python, verb, *program, env={"LC_ALL": locale})
    assert report["kernels"][0]["call_sites"][0]["line"]


@matrix(("installed_in", "tmpdir_name"), PLACES, quick=[PLACES[0]])
def test_env_and_a_block(shell, opencl, python):
    script = 'eval "$("$0" -m interop_prof env "$TMPDIR/spool")" && exec "$@"'
    outcome = shell.run("sh", "-c", script, python, "dotnet", TARGETS / "OpenCLVectorAdd/OpenCLVectorAdd.dll")
    reporting = [python, "-m", "interop_prof", "report", shell.env["TMPDIR"] / "spool", "--format", "json"]
    report = json.loads(shell.run(*reporting).stdout)
    assert (outcome.stderr, launches(report), problems(report)) == ("", (1, 1, 0), [])
    outcome = shell.run(python, "-c", BLOCK)
    assert (outcome.stdout, outcome.stderr) == ("complete 1\n", "")


@matrix(("installed_in", "tmpdir_name"), [(ALL, "tmp"), ("$ORIGIN", "tmp")], quick=[(ALL, "tmp")])
def test_a_script_may_replace_the_library_path(shell, double, python):
    replaced = f"LD_LIBRARY_PATH={shell.env['LD_LIBRARY_PATH']}"
    assert launches(profile(shell, python, "exec", "env", replaced, *scenario("queued", 3))) == (3, 3, 0)


@pytest.mark.parametrize(("name", "cause"), [("a:b", "a colon"), ("a;b", "a semicolon"), ("$LIB", "$LIB")])
def test_a_tmpdir_that_no_list_can_hold_is_refused_with_the_cause(shell, name, cause):
    (folder := shell.folder / name).mkdir()
    outcome = shell.profiler("exec", "echo", "ran", env={"TMPDIR": folder})
    assert (outcome.status, outcome.stdout, list(folder.iterdir())) == (125, "", [])
    assert f"cannot hold {cause}" in outcome.stderr and "Set TMPDIR" in outcome.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("installed_in", "tmpdir_name"), [(LATIN_1, f"tmp{LATIN_1}")])
def test_two_paths_that_are_not_utf8_are_refused_with_the_cause(shell, python):
    outcome = shell.run(python, "-m", "interop_prof", "exec", "echo", "ran")
    assert (outcome.status, outcome.stdout, "valid UTF-8" in outcome.stderr) == (125, "", True)
