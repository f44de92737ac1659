import json
import shutil
from pathlib import Path

import pytest

from running import BUILD

PROGRAMS = BUILD / "tests/dotnet"


class App:
    """A copy of the program Probe, which a test may change."""

    def __init__(self, folder):
        self.folder = shutil.copytree(PROGRAMS / "Probe", folder)
        self.dll = folder / "Probe.dll"
        self.config = folder / "Probe.runtimeconfig.json"

    def configure(self, **options):
        self.config.write_text(json.dumps({"runtimeOptions": options}))

    def target(self, version, name="Microsoft.NETCore.App", **options):
        self.configure(framework={"name": name, "version": version}, **options)


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "my äpp")


@pytest.fixture
def probe():
    return PROGRAMS / "Probe/Probe.dll"


@pytest.fixture
def framework_programs():
    return PROGRAMS / "framework"


@pytest.fixture
def dotnet_root(shell, toolchain):
    return Path(shutil.which("dotnet", path=shell.env["PATH"])).resolve().parent


@pytest.fixture
def profile(shell):
    return lambda *arguments, **options: shell.profiler("dotnet", "--quiet", *arguments, **options)


@pytest.fixture
def refusal(shell):
    """Runs a command that must be refused, and returns the one line that says why."""

    def run(*arguments, **options):
        outcome = shell.profiler("dotnet", *arguments, **options)
        assert (outcome.status, outcome.stdout) == (125, ""), outcome
        assert outcome.stderr.startswith("interop-prof: ")
        assert outcome.stderr.count("\n") == 1, outcome.stderr
        assert not list(shell.folder.glob("*.iprof"))
        return outcome.stderr

    return run
