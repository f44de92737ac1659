"""Finds the assembly behind the path that the user gave, and checks that it can run here."""

from dataclasses import dataclass
from pathlib import Path

from interop_prof.errors import ProfilerError

from .assemblies import Header, read_header

SOURCE_SUFFIXES = {".cs", ".csproj", ".fs", ".fsproj", ".sln", ".slnx", ".vb", ".vbproj"}
SDK_COMMANDS = {"build", "publish", "run", "test", "watch"}
BUILD_FIRST = "Build with `dotnet build`, then name the program's .dll, which is under bin/."


@dataclass(frozen=True)
class Application:
    assembly: Path
    """With links resolved, because the runtime looks for the program's other files beside the real one."""
    has_apphost: bool
    """Whether the user named the native launcher that the SDK puts beside the assembly."""

    @property
    def config(self) -> Path:
        return self.assembly.with_suffix(".runtimeconfig.json")


def find_application(program: str, needs_entry_point: bool) -> Application:
    try:
        path, header = _find_assembly(_existing_file(program))
    except OSError as error:
        raise ProfilerError(f"Cannot read {error.filename}: {error.strerror}. Check its path.") from None
    _check(path.name, header, needs_entry_point)
    return Application(path.resolve(), has_apphost=not path.samefile(program))


def _existing_file(program: str) -> Path:
    path = Path(program)
    if path.is_file():
        return path
    if program in SDK_COMMANDS:
        raise ProfilerError(f"`dotnet {program}` is an SDK command, not a program. {BUILD_FIRST}")
    if path.is_dir():
        raise ProfilerError(f"{program} is a folder, not a program. {BUILD_FIRST}")
    if Path(f"{program}.dll").is_file():
        raise ProfilerError(f"{program} does not exist. Did you mean {program}.dll?")
    raise ProfilerError(f"{program} does not exist. Check the path, or build the program first.")


def _find_assembly(path: Path) -> tuple[Path, Header]:
    if path.suffix.lower() in SOURCE_SUFFIXES:
        raise ProfilerError(f"{path} is a project or source file, not a program. {BUILD_FIRST}")
    real = path.resolve()
    behind_apphost = real.with_suffix(".dll") if real.suffix.lower() == ".exe" else Path(f"{real}.dll")
    for candidate in (path, behind_apphost):
        if candidate.is_file() and (header := read_header(candidate)):
            return candidate, header
    raise ProfilerError(
        f"{path} is not a .NET assembly, or is damaged. Name the program's .dll; "
        "for a single-file or native AOT program, build one with `dotnet build`."
    )


def _check(name: str, header: Header, needs_entry_point: bool) -> None:
    if header.has_native_code:
        raise ProfilerError(
            f"{name} contains native Windows code (C++/CLI), which .NET runs only on Windows. "
            "Move that code into a native library, and call it with P/Invoke."
        )
    if header.only_for:
        raise ProfilerError(
            f"{name} is built for {header.only_for} only, and this is a 64-bit x86 process. "
            "Rebuild it with the platform target AnyCPU or x64."
        )
    if needs_entry_point and not header.has_entry_point:
        raise ProfilerError(
            f"{name} is a library: it has no Main method. "
            "Name the program that uses it, or call one of its static methods with --entry TYPE.METHOD."
        )
