"""Writes a file so that it appears whole or not at all."""

import contextlib
import itertools
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from interop_prof.terminal import end_progress, measuring

_draft_folders: set[Path] = set()


@contextlib.contextmanager
def draft_of(path: Path) -> Iterator[tuple[Path, str]]:
    """A name to write to first, on the same file system, and an alias of it that is plain ASCII."""
    folder = path.parent / f".interop-prof-{os.urandom(8).hex()}"
    draft = folder / "draft"
    with contextlib.ExitStack() as stack:
        _draft_folders.add(folder)
        stack.callback(_discard, folder)
        folder.mkdir(0o700, parents=True)
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, descriptor)
        stack.enter_context(measuring(lambda: _written(draft)))
        yield draft, f"/proc/self/fd/{descriptor}/draft"


def _written(draft: Path) -> str:
    with contextlib.suppress(OSError):
        if (written := draft.stat().st_size) >= 10**6:
            return f"{written // 10**6:,} MB written"
    return ""


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _draft_folders.discard(folder)


def discard_drafts() -> None:
    """For a process that is about to leave without unwinding."""
    for folder in list(_draft_folders):
        _discard(folder)


def is_a_stream(path: Path) -> bool:
    """/dev/stdout is one even where it leads to a file, which then holds the program's output."""
    return path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd", "/proc/self/fd"))


def behind_links(path: Path) -> Path:
    """The file to replace, so that a link to it stays a link."""
    with contextlib.suppress(FileNotFoundError):
        path.stat()  # Fails on a loop, and on a link that the kernel would not let us follow.
    return path.resolve()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file takes the new text only once that is whole. A device or a pipe takes it as it comes."""
    if is_a_stream(path):
        end_progress()
        with path.open("a", encoding="utf-8") as stream:
            yield stream
        return
    with draft_of(behind_links(path)) as (draft, _):
        with draft.open("w", encoding="utf-8") as stream:
            yield stream
        publish(draft, path, replace=True)


def publish(draft: Path, path: Path, replace: bool) -> Path:
    """Moves a finished file into place, or beside it under the first free number. Returns where."""
    if replace:
        _copy_access(path, draft)
        draft.replace(behind_links(path))
        return path
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    for candidate in itertools.chain([path], numbered):
        with contextlib.suppress(FileExistsError):
            candidate.touch(exist_ok=False)  # Claims the name against other ranks.
            return draft.replace(candidate)
    raise AssertionError


def _copy_access(old: Path, new: Path) -> None:
    """As far as we may: only root gives a file away, and some file systems have no modes."""
    with contextlib.suppress(OSError):
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode) & 0o777)
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
