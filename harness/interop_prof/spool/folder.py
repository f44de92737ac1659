"""Finds the processes in a spool. The supervisor uses this while it waits, so it needs no NumPy."""

import fcntl
from pathlib import Path

LIBRARY_LINKS = "fallback-libraries"


def process_folders(spool: Path) -> list[Path]:
    """A folder's name is the process's id."""
    return sorted(spool.glob("[0-9a-f]" * 12 + "/"))


def is_running(folder: Path) -> bool:
    """A process holds a lock on its own record until it ends."""
    try:
        with (folder / "process").open("rb") as record:
            fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def is_spool(folder: Path) -> bool:
    """A spool that no process has recorded into yet still has its links to libraries."""
    return bool(process_folders(folder)) or (folder / LIBRARY_LINKS).is_dir()
