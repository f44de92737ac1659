"""Where a run file goes. An existing one is never lost, and a bad path shows before the program runs."""

import contextlib
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interop_prof.errors import ProfilerError, UsageError, cause_and_cure
from interop_prof.files import behind_links, is_a_stream
from interop_prof.runfile.signature import is_duckdb, refuse_a_log

ENDING = ".iprof"
PROGRAM_STARTS = (b"PK\3\4", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"\x7fELF", b"#!/")
"""Of a jar, a class, an assembly, a native program or library, and a script."""


def expand(template: str, pid: int) -> Path:
    def value(match: re.Match[str]) -> str:
        if variable := match["variable"]:
            if variable not in os.environ:
                raise UsageError(f"{template} needs the variable {variable}, which is not set.")
            return os.environ[variable]
        known = {"%p": str(pid), "%h": os.uname().nodename, "%%": "%"}
        if match[0] not in known:
            raise UsageError(
                f"{template} has an unknown {match[0]}. Use %p, %h, %q{{VAR}}, or %% for a percent sign."
            )
        return known[match[0]]

    return Path(re.sub(r"%q\{(?P<variable>[^}]+)\}|%.?", value, template))


def cannot_write(path: Path, error: OSError) -> ProfilerError:
    return ProfilerError(f"cannot write {path}: {cause_and_cure(error, 'name another file')}")


def check_writable(path: Path, replace: bool, command: Sequence[str] = ()) -> None:
    """A missing folder is made only as the file is written, since `mvn clean` would remove it."""
    try:
        target = behind_links(path)
        if is_a_stream(path):
            raise ProfilerError(f"cannot write {path}: it is not a regular file. Name another file.")
        refuse_a_program(path, command)
        if os.path.lexists(path) and not replace:
            raise ProfilerError(f"{path} exists. Add --force to replace it, or name another file.")
        refuse_a_log(path)
        tempfile.TemporaryFile(dir=next(each for each in target.parents if each.exists())).close()
    except OSError as error:
        raise cannot_write(path, error) from error


def refuse_a_program(path: Path, command: Sequence[str] = ()) -> None:
    """Or any other file that `command` names, even within a class path or an option."""
    start = b""
    with contextlib.suppress(OSError):
        if not is_a_stream(path):
            with path.open("rb") as file:
                start = file.read(12)
    if start.startswith(PROGRAM_STARTS):
        raise ProfilerError(f"{path} is a program or an archive, and would be lost. Name another file.")
    if start and not is_duckdb(start):
        for name in {*command, *(part for word in command for part in re.split("[:=,@]", word))}:
            if os.access(name, os.F_OK) and path.samefile(name):
                raise ProfilerError(f"the program is given {path}, which would be lost. Name another file.")


@dataclass(frozen=True)
class Destination:
    template: str
    named: bool = True
    force: bool = False

    @staticmethod
    def of(output: str | None, program: str, force: bool) -> "Destination":
        """With no file's name in `output`, the run is named after the program, and replaces nothing."""
        if output is not None and not output.endswith("/"):
            return Destination(output, force=force)
        return Destination((output or "") + program.replace("%", "%%") + ENDING, named=False)

    def check(self, command: Sequence[str] = ()) -> None:
        check_writable(expand(self.template, pid=0), self.force or not self.named, command)

    def path(self, pid: int) -> Path:
        return expand(self.template, pid)
