"""Turns the command line of `dotnet` into the command that hosts the same program."""

from collections.abc import Sequence
from pathlib import Path

from interop_prof.errors import UsageError
from interop_prof.hosting import host_command
from interop_prof.runtimes import Program, Runtime

from . import installations
from .applications import Application, find_application
from .call_sites import AGENT

HOST_OPTIONS = (
    "--additional-deps",
    "--additionalprobingpath",
    "--depsfile",
    "--fx-version",
    "--roll-forward",
    "--roll-forward-on-no-candidate-fx",
    "--runtimeconfig",
)
"""What `dotnet exec` takes before the program. Each has one value, and goes to hostfxr as it is."""

DEFAULT_CONFIG = Path(__file__).with_name("default.runtimeconfig.json")
"""For an assembly with none of its own: a .NET Framework program, or a library."""


def prepare(arguments: Sequence[str], scratch: Path, entry: str | None = None) -> Program:
    options, (program, *rest) = _split(arguments)
    if entry is not None and not all(entry.rpartition(".")):
        raise UsageError(f"--entry takes TYPE.METHOD, such as MyApp.Program.Run, not {entry!r}.")
    application = find_application(program, needs_entry_point=entry is None)
    dotnet = installations.bundled_with(application) or installations.find(application.has_apphost)
    if dotnet.origin != installations.BUNDLED:
        options = [*_default_options(application), *options]
    setup = (str(scratch), str(dotnet.hostfxr), str(dotnet.root), dotnet.origin, entry or "")
    command_line = (*options, str(application.assembly), *rest)
    command = host_command(f"{__package__}.host", *setup, str(len(options)), *command_line)
    return Program(application.assembly.stem, command)


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The host's options, and the program with its arguments."""
    words = list(arguments[1:] if arguments and arguments[0].lower() == "exec" else arguments)
    end = 0
    while end < len(words) and words[end].lower() in HOST_OPTIONS:
        end += 2
    if end >= len(words):
        raise UsageError("Name the program to profile: interop-prof dotnet APP.dll [ARG...]")
    if words[end].startswith("-") and not Path(words[end]).exists():
        raise UsageError(f"Unknown option {words[end]}. `interop-prof dotnet --help` lists the options.")
    return words[:end], words[end:]


def _default_options(application: Application) -> list[str]:
    """These go first, because the last value of an option wins."""
    return [] if application.config.exists() else ["--runtimeconfig", str(DEFAULT_CONFIG)]


RUNTIME = Runtime(
    name="clr",
    title=".NET",
    library="libcoreclr.so",
    usage="APP.dll|APP.exe [ARG...]",
    examples=("vectorAdd.dll", "bin/Release/FrameworkApp.exe input.dat"),
    prepare=prepare,
    locate=lambda: str(installations.find()),
    agent=AGENT,
    fixes=Path(__file__).with_name("fixes.toml"),
)
