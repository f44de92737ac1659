"""Where a run file goes. An existing one is never lost, and a bad path shows before the program runs."""

import contextlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from interop_prof.errors import ProfilerError, UsageError

ENDING = ".iprof"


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


def refuse_a_log(path: Path) -> None:
    """DuckDB would replay a write-ahead log that lies beside a run file. We never leave one."""
    for log in (Path(f"{path.resolve()}.wal{ending}") for ending in ("", ".checkpoint", ".recovery")):
        if os.path.lexists(log):
            raise ProfilerError(
                f"{log} would change what {path} holds. Close the program that made it, or remove it."
            )


def refuse_a_run_file(path: Path) -> None:
    """For a report, which may replace any other file."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if is_duckdb(file.read(12)):
                    raise ProfilerError(
                        f"{path} is a run file, and a report would replace it. Name another file."
                    )


def is_duckdb(start: bytes) -> bool:
    return start[8:12] == b"DUCK"


def check_writable(path: Path, replace: bool) -> None:
    try:
        if path.exists() and not path.is_file():
            raise ProfilerError(f"cannot write {path}: it is not a regular file. Name another file.")
        if path.exists() and not replace:
            raise ProfilerError(f"{path} exists. Add --force to replace it, or name another file.")
        refuse_a_log(path)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        cure = (
            "Make its folder" if isinstance(error, FileNotFoundError) else "Change its folder's permissions"
        )
        raise ProfilerError(
            f"cannot write {path}: {error.strerror}. {cure}, or name another file with -o."
        ) from error


@dataclass(frozen=True)
class Destination:
    template: str
    named: bool = True
    force: bool = False

    @staticmethod
    def default(program: str) -> "Destination":
        return Destination(program.replace("%", "%%") + ENDING, named=False)

    def check(self) -> None:
        check_writable(expand(self.template, pid=0), replace=self.force or not self.named)

    def path(self, pid: int) -> Path:
        return expand(self.template, pid)


@contextlib.contextmanager
def draft_of(path: Path) -> Iterator[tuple[Path, str]]:
    """A name to write to first, on the same file system, and an alias of it that is plain ASCII."""
    with tempfile.TemporaryDirectory(prefix=".interop-prof-", dir=path.parent) as folder:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield Path(folder, "draft"), f"/proc/self/fd/{descriptor}/draft"
        finally:
            os.close(descriptor)


def is_a_stream(path: Path) -> bool:
    """/dev/stdout is one even where it leads to a file, which then holds the program's output."""
    return path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd", "/proc/self/fd"))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file takes the new text only once that is whole. A device or a pipe takes it as it comes."""
    if is_a_stream(path):
        with path.open("a", encoding="utf-8") as stream:
            yield stream
        return
    with draft_of(path.resolve()) as (draft, _):
        with draft.open("w", encoding="utf-8") as stream:
            yield stream
        draft.replace(path.resolve())


def publish(draft: Path, path: Path, replace: bool) -> Path:
    """Moves a finished file into place, or beside it under the first free number. Returns where."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    for candidate in itertools.chain([path], numbered):
        with contextlib.suppress(FileExistsError):
            if not replace:
                candidate.touch(exist_ok=False)  # Claims the name against other ranks.
            return draft.replace(candidate)
    raise AssertionError
