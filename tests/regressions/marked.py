"""Starts each binding's programs, and finds their marked lines."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from running import BUILD, TARGETS

SOURCES = Path(__file__).with_name("programs")
BUILT = BUILD / "tests/regressions"
MANAGEDCUDA = BUILT / "ManagedCudaRegressions/ManagedCudaRegressions.dll"
APIS = {"JOCL": "OpenCL", "JCuda": "Cuda", "managedCuda": "Cuda"}


def java(name, *options, libraries=()):
    """`libraries` has the patterns of the fetched jars that the program needs."""
    jars = [jar for pattern in libraries for jar in sorted(BUILT.glob(f"lib/{pattern}.jar"))]
    path = [BUILT / "regressions.jar", TARGETS / "lib/*", *jars]
    return ["java", *options, "-cp", ":".join(map(str, path)), name]


def profile(shell, program, *arguments, capture=True):
    """Profiles into run.iprof a program that must reach its end, and gives its output and its report."""
    verb, *words = program
    outcome, report = shell.profile(verb, *["--capture-args"] * capture, *words, *arguments)
    assert outcome.status == 0 and "DONE" in outcome.stdout, outcome
    if "NO SVM" in outcome.stdout:
        pytest.skip("the device has no shared virtual memory")
    assert report["verdict"] == "complete", report["diagnostics"]
    return outcome.stdout, report


def check(shell, *options):
    """The status, and all that was printed."""
    outcome = shell.profiler("check", "run.iprof", "x.baseline", *options)
    return outcome.status, outcome.stdout + outcome.stderr


def record(shell, *options):
    status, output = check(shell, "--update", *options)
    assert status == 0, output
    return (shell.folder / "x.baseline").read_text()


def alarms(report):
    return [item["message"] for item in report["advice"] if item["code"] == "unordered-access"]


@dataclass(frozen=True)
class Program:
    binding: str
    kind: str
    """Changes or Races."""

    @property
    def name(self):
        return APIS[self.binding] + self.kind

    @property
    def source(self):
        if self.binding == "managedCuda":
            return SOURCES / f"ManagedCudaRegressions/{self.name}.cs"
        return SOURCES / f"java/{self.name}.java"

    @cached_property
    def marks(self):
        """The lines of each mark. A comment that follows a statement is a list of them."""
        marks = {}
        for number, line in enumerate(self.source.read_text().splitlines(), 1):
            for mark in filter(None, line.partition("; // ")[2].split(", ")):
                marks.setdefault(mark, []).append(number)
        return marks

    def is_named(self, mark, text):
        """Whether the text has one of the mark's lines."""
        found = re.findall(rf"\b{re.escape(self.source.name)}:(\d+)", text)
        return any(int(number) in self.marks[mark] for number in found)

    def on_its_device(self, request):
        """Sets up the test's shell, and gives the command."""
        request.getfixturevalue(APIS[self.binding].lower())
        if self.binding != "managedCuda":
            return java(self.name)
        if not MANAGEDCUDA.exists():
            pytest.skip("needs managedCuda: `make test MANAGEDCUDA=nuget`, or the path of a ManagedCuda.dll")
        return ["dotnet", MANAGEDCUDA, self.name]
