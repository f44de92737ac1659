"""A running process that we did not start, as /proc shows it."""

import contextlib
import os
import re
import socket
import struct
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from interop_prof.errors import ProfilerError

PATIENCE = 10
"""Seconds that a runtime gets to finish starting, and to answer."""
Found = TypeVar("Found")


class Target:
    """Reading one that has ended raises FileNotFoundError or ProcessLookupError, or gives nothing."""

    def __init__(self, pid: int) -> None:
        self.pid, self.folder = pid, Path(f"/proc/{pid}")

    def __str__(self) -> str:
        return f"process {self.pid}"

    def _read(self, name: str) -> str:
        return os.fsdecode((self.folder / name).read_bytes())

    def status(self, name: str) -> list[str]:
        found = re.search(rf"^{name}:(.*)$", self._read("status"), re.MULTILINE)
        return found[1].split() if found else []

    @property
    def name(self) -> str:
        return self._read("comm").strip()

    @property
    def own_pid(self) -> int:
        """As it knows itself, which differs in a container."""
        return int((self.status("NSpid") or [str(self.pid)])[-1])

    @property
    def arguments(self) -> list[str]:
        return self._read("cmdline").removesuffix("\0").split("\0")

    @property
    def environment(self) -> dict[str, str]:
        """As it was when the process started."""
        return dict(each.split("=", 1) for each in self._read("environ").split("\0") if "=" in each)

    def mapped(self) -> dict[str, str]:
        """The paths of its files, by name. One that has been replaced since ends in ` (deleted)`."""
        paths = set(re.findall(r" (/.*)$", self._read("maps"), re.MULTILINE))
        return {Path(path).name.removesuffix(" (deleted)"): path for path in paths}

    def threads(self) -> set[str]:
        """Their names, cut to 15 bytes."""
        names = set()
        for thread in (self.folder / "task").iterdir():
            with contextlib.suppress(OSError):
                names.add(self._read(f"task/{thread.name}/comm").strip())
        return names

    def open_files(self) -> set[str]:
        """What its descriptors lead to."""
        found = set()
        for descriptor in (self.folder / "fd").iterdir():
            with contextlib.suppress(OSError):
                found.add(str(descriptor.readlink()))
        return found

    def listens_on(self, part: str) -> str | None:
        """The address of its Unix socket whose name has this in it."""
        own = self.open_files()
        for row in (line.split(maxsplit=7) for line in self._read("net/unix").split("\n")):
            if len(row) == 8 and part in row[7] and f"socket:[{row[6]}]" in own:
                return re.sub("^@", "\0", row[7])
        return None

    def seen_from_here(self, path: str | Path) -> Path:
        """A path as the process gives it."""
        return self.folder / ("root" if Path(path).is_absolute() else "cwd") / str(path).lstrip("/")

    def shares(self, namespace: str) -> bool:
        return (self.folder / "ns" / namespace).samefile(f"/proc/self/ns/{namespace}")

    def connect(self, address: str, kind: int = socket.SOCK_STREAM) -> socket.socket | None:
        """None if nothing listens there. Anyone can make a socket in /tmp, so its owner is checked."""
        with contextlib.ExitStack() as stack, contextlib.ExitStack() as on_failure:
            connection = on_failure.enter_context(socket.socket(socket.AF_UNIX, kind))
            connection.settimeout(PATIENCE)
            try:
                if address.startswith("\0"):
                    connection.connect(address)
                else:  # Through /proc, the path could be too long for a socket.
                    stack.callback(os.close, file := os.open(self.seen_from_here(address), os.O_PATH))
                    connection.connect(f"/proc/self/fd/{file}")
            except (FileNotFoundError, ConnectionRefusedError):
                return None
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            if struct.unpack("3i", peer)[0] != self.pid:
                raise ProfilerError(
                    f"{address.lstrip(chr(0))} should be a socket of {self}, but another process listens "
                    "on it. Find out whose it is, remove it, and attach again."
                )
            on_failure.pop_all()
            return connection

    def await_(self, look: Callable[[], Found | None], seconds: float = PATIENCE) -> Found | None:
        """Looks until it finds something, or the time is up."""
        deadline = time.monotonic() + seconds
        while not (found := look()) and time.monotonic() < deadline:
            if self.status("State")[0] in "ZX":
                raise ProcessLookupError
            time.sleep(0.01)
        return found
