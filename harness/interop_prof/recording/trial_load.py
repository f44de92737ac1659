"""Tries our libraries in a process that does not matter, before they go into one that does.

The dynamic loader ends every program whose preloaded library needs a newer glibc, and a library that is cut
short ends it with SIGBUS. Loading them here instead would risk the supervisor, and run their initialisers.
"""

import contextlib
import fcntl
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

_REINSTALL = "Install interop-prof again, on this machine."


def why_unloadable(collector: Path, agents: Sequence[Path]) -> str | None:
    """The cause, then the cure. An agent counts only if it would end the program."""
    if not collector.is_file():
        return f"{collector} is missing. {_REINSTALL}"
    if not os.access(collector, os.R_OK):
        return f"{collector} is not readable. Check its permissions."
    agents = [agent for agent in agents if os.access(agent, os.R_OK)]
    if _trial(collector, *agents):
        for libraries in ([collector], *([collector, agent] for agent in agents)):
            if failure := _trial(*libraries):
                return f"{libraries[-1]} {failure}"
    return None


def _trial(*libraries: Path) -> str | None:
    """Says what went wrong. The loader may skip any library but the first."""
    try:
        ended, first = _preload(libraries)
    except OSError:
        return None  # That is no fault of the libraries'.
    complaints = [line for line in os.fsdecode(ended.stderr).splitlines() if "/proc/self/fd/" in line]
    if ended.stdout:  # The status would be lost if we had inherited an ignored SIGCHLD.
        is_skipped = any(f"'{first}'" in line for line in complaints)
        return f"is damaged, or was built for another kind of machine. {_REINSTALL}" if is_skipped else None
    if versions := re.findall(r"`GLIBC_([\d.]+)' not found", "".join(complaints)):
        needed = max(versions, key=lambda version: [int(part) for part in version.split(".")])
        return (
            f"needs glibc {needed}, and this machine has {os.confstr('CS_GNU_LIBC_VERSION')}. "
            "Install the manylinux wheel of interop-prof, or build it on this machine."
        )
    lines = os.fsdecode(ended.stderr).splitlines()
    how = signal.strsignal(-ended.returncode) if ended.returncode < 0 else "".join(lines[-1:])
    how = re.sub(r"^.*/proc/self/fd/\d+: ", "", how or "no message")
    return f"is damaged: a program that loaded it failed ({how}). {_REINSTALL}"


def _preload(libraries: Sequence[Path]) -> tuple[subprocess.CompletedProcess[bytes], str]:
    """Also gives the first library's name there. Descriptors stand for paths that LD_PRELOAD cannot hold."""
    with contextlib.ExitStack() as stack:
        descriptors = []
        for library in libraries:
            with library.open("rb") as file:  # It may get the number of a standard stream that is closed.
                descriptors.append(fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3))
            stack.callback(os.close, descriptors[-1])
        names = [f"/proc/self/fd/{descriptor}" for descriptor in descriptors]
        environment = {
            "LD_PRELOAD": ":".join([os.environ.get("LD_PRELOAD", ""), *names]),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        }
        command = ["/bin/cat", "/proc/self/comm"]
        return subprocess.run(command, env=environment, pass_fds=descriptors, capture_output=True), names[0]
