"""The two ways a command fails. The command line catches both, prints the message and exits."""

import errno
import os

_CURES = {
    errno.EACCES: "Change the permissions",
    errno.EPERM: "Change the permissions",
    errno.EROFS: "Make the file system writable",
    errno.ENOTDIR: "Move the file that is in the place of a folder",
    errno.ELOOP: "Remove the link that leads to itself",
    errno.ENOSPC: "Free some space or inodes",
    errno.EDQUOT: "Free some of your quota",
    errno.EFBIG: "Raise the limit with `ulimit -f`",
    errno.EMFILE: "Raise the limit with `ulimit -n`",
}


class ProfilerError(Exception):
    """The job cannot be done. The message gives the cause, then the cure."""

    status = 125


class UsageError(ProfilerError):
    """The command line is wrong."""

    status = 2


class OutOfMemoryError(ProfilerError):
    pass


def cause_and_cure(error: OSError, way_out: str) -> str:
    """`way_out` is a cure that serves whatever the cause, such as "name another file"."""
    cure = _CURES.get(error.errno or 0)
    return f"{error.strerror}. " + (
        f"{cure}, or {way_out}." if cure else f"{way_out[0].upper()}{way_out[1:]}."
    )


def os_error_in(error: BaseException) -> OSError | None:
    """DuckDB gives the system's reason only as the last words of its own."""
    line = str(error).partition("\n")[0]
    found = (number for number in errno.errorcode if line.endswith(f": {os.strerror(number)}"))
    return next((OSError(number, os.strerror(number)) for number in found), None)


def lacks_memory(error: BaseException) -> bool:
    """Under a limit on its address space, a process can fail as it maps a library or starts a thread."""
    signs = ("bad_alloc", "can't start new thread", "failed to map segment", os.strerror(errno.ENOMEM))
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def out_of_memory(purpose: str) -> OutOfMemoryError:
    return OutOfMemoryError(
        f"there is too little memory to {purpose}. Raise this process's limit (see `ulimit -v`), "
        "or use a larger machine."
    )
