"""Turns the command line of `dotnet` into the command that hosts the same program, where one can."""

from collections.abc import Sequence
from pathlib import Path

from interop_prof.errors import ProfilerError, UsageError
from interop_prof.hosting import bare_host_command, host_command
from interop_prof.machine.launchers import why_libraries_differ, without_rpath
from interop_prof.runtimes import Program, Reader, Runtime, stock_program

from . import attach, installations, stock
from .applications import Application, find_application, not_an_assembly, runs_by_itself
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

SDK_OPTIONS = ("--info", "--version", "--list-runtimes", "--list-sdks", "-d", "--diagnostics", "-h", "--help")

DEFAULT_CONFIG = Path(__file__).with_name("default.runtimeconfig.json")
"""For an assembly with none of its own: a .NET Framework program, or a library."""


def prepare(arguments: Sequence[str], scratch: Path, entry: str | None = None) -> Program:
    options, (program, *rest) = _split(arguments)
    if entry is not None and not all(entry.rpartition(".")):
        raise UsageError(f"--entry takes TYPE.METHOD, such as MyApp.Program.Run, not {entry!r}.")
    if entry is None and arguments[0].lower() != "exec" and not Path(program).is_file():
        stock.check_is_command(program)
        name = "dotnet" if program.startswith("-") else f"dotnet-{program}"
        return stock.through_dotnet(name, arguments, f"`dotnet {program}` is a command, not an assembly")
    if application := find_application(program, needs_entry_point=entry is None):
        return _assembly(application, options, [program, *rest], scratch, entry)
    if entry is None and program.endswith(".cs"):
        return stock.through_dotnet(Path(program).stem, arguments, f"{program} has to be compiled first")
    if entry is None and not options and runs_by_itself(Path(program)):
        command = [str(Path(program).absolute()), *rest]
        return stock_program(Path(program).stem, command, "it is a program of its own, not an assembly")
    raise not_an_assembly(program)


def _assembly(
    application: Application, options: list[str], words: list[str], scratch: Path, entry: str | None
) -> Program:
    dotnet = installations.bundled_with(application) or installations.find(application.has_apphost)
    apphost = Path(words[0]).absolute()
    is_native = application.has_apphost and not options and runs_by_itself(apphost)
    launcher = apphost if is_native else dotnet.root / "dotnet"
    if dotnet.origin != installations.BUNDLED:
        options = [*_default_options(application), *options]
    command_line = (*options, str(application.assembly), *words[1:])
    if entry is None and (why := _why_not_hosted(dotnet, launcher, is_native)):
        own = (
            [str(apphost), *words[1:]]
            if is_native
            else [str(installations.find_command()), "exec", *command_line]
        )
        return stock.assembly_through_dotnet(application, dotnet, own, why)
    if dotnet.is_too_old_to_host:
        raise ProfilerError(
            f"--entry needs .NET {installations.OLDEST} or newer, and {dotnet} is too old for it."
        )
    setup = [
        str(scratch),
        str(dotnet.hostfxr),
        str(dotnet.root),
        dotnet.origin,
        entry or "",
        str(len(options)),
    ]
    if entry:  # That takes pythonnet.
        command = host_command(f"{__package__}.host", *setup, *command_line)
    else:
        command = bare_host_command(f"{__package__}.host", setup, list(command_line))
    return Program(application.assembly.stem, without_rpath(command, launcher))


def _why_not_hosted(dotnet: installations.Installation, launcher: Path, is_native: bool) -> str | None:
    if dotnet.is_too_old_to_host:
        return f"hosting needs .NET {installations.OLDEST}, and this is .NET {dotnet.versions()[-1]}"
    if not is_native and dotnet.origin != installations.BUNDLED and (wrapper := installations.find_wrapper()):
        return f"{wrapper} is a wrapper, which may set variables of its own"
    return why_libraries_differ(launcher, dotnet.root)


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The host's options, and the program or command with its arguments."""
    words = list(arguments[1:] if arguments and arguments[0].lower() == "exec" else arguments)
    end = 0
    while end < len(words) and words[end].lower() in HOST_OPTIONS:
        end += 2
    if end >= len(words):
        raise UsageError("Name the program to profile: interop-prof dotnet APP.dll [ARG...]")
    if words[end].startswith("-") and words[end] not in SDK_OPTIONS and not Path(words[end]).exists():
        raise UsageError(f"Unknown option {words[end]}. `interop-prof dotnet --help` lists the options.")
    return words[:end], words[end:]


def _default_options(application: Application) -> list[str]:
    """These go first, because the last value of an option wins."""
    return [] if application.config.exists() else ["--runtimeconfig", str(DEFAULT_CONFIG)]


RUNTIME = Runtime(
    name="clr",
    title=".NET",
    library="libcoreclr.so",
    usage="APP.dll|APP.exe|run|test [ARG...]",
    examples=("vectorAdd.dll", "bin/Release/FrameworkApp.exe input.dat", "run -c Release"),
    prepare=prepare,
    locate=lambda: str(installations.find()),
    agent=AGENT,
    fixes=Path(__file__).with_name("fixes.toml"),
    # A self-contained single-file program, one compiled with native AOT, and Mono.
    symbols=("DotNetRuntimeInfo", "DotNetRuntimeDebugHeader", "mono_stack_walk_no_il"),
    attach=attach.load_agent,
    declarations=Reader((b"MZ",), f"{__package__}.declarations.reading"),
    socket=attach.PORT,
)
