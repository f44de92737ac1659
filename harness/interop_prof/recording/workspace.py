"""The spool of a supervised run: private to its user, and removed once the run file is safe."""

import contextlib
import fcntl
import os
import shutil
import socket
import tempfile
import threading
from pathlib import Path

from interop_prof.errors import ProfilerError, cause_and_cure
from interop_prof.machine.place import here
from interop_prof.runfile.facts import Finding
from interop_prof.runfile.journal import Journal
from interop_prof.spool.folder import process_folders
from interop_prof.terminal import tell


class Workspace:
    """collector/supervisor.cpp is the other side of the lock, of the socket and of `variables`."""

    def __init__(self) -> None:
        with contextlib.ExitStack() as on_failure:
            try:
                self.spool = Path(tempfile.mkdtemp(prefix="interop-prof-")).absolute()
                on_failure.callback(shutil.rmtree, self.spool, ignore_errors=True)
                self.scratch = self.spool / "scratch"
                self.scratch.mkdir()
                self._lock = (self.spool / "supervisor").open("w")
                self.journal = Journal(self.spool)
            except OSError as error:
                raise _cannot_make(error) from error
            on_failure.pop_all()
        _warn_unless_in_tmpdir(self.spool)
        with contextlib.suppress(OSError):  # Some shared file systems have no locks.
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self._socket_name = f"interop-prof-{os.urandom(8).hex()}"
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind("\0" + self._socket_name)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._heard: list[Finding] = []
        self.keep = False

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.close()
        if isinstance(error, OSError) and str(error.filename2 or error.filename).startswith(str(self.spool)):
            raise _cannot_make(error) from error

    @property
    def variables(self) -> dict[str, str]:
        """By these a process finds its supervisor."""
        place = here()
        return {
            "INTEROP_PROF_SUPERVISOR": self._socket_name,
            "INTEROP_PROF_SUPERVISOR_PLACE": f"{os.getpid()},{place.pid_namespace},{place.boot},{place.host}",
        }

    def announce(self) -> None:
        """Tells the supervisor that we run under, if any, that our program is not in its profile."""
        if outer := os.environ.get("INTEROP_PROF_SUPERVISOR"):
            with contextlib.suppress(OSError):
                self._socket.sendto(f"{os.getpid()} 0".encode(), socket.MSG_DONTWAIT, "\0" + outer)

    def listen(self) -> None:
        """Takes messages as they come, because the socket may hold only ten, and we may be killed."""
        self._listener.start()

    def unrecorded(self) -> list[Finding]:
        """Stops listening, and gives the processes that said that they could not write to the spool."""
        self._socket.sendto(b"", "\0" + self._socket_name)
        self._listener.join()
        return self._heard + ([] if self.spool.is_dir() else [Finding("spool_removed", text=str(self.spool))])

    def _listen(self) -> None:
        while True:
            message, sender = self._socket.recvfrom(32)
            if sender == self._socket.getsockname():
                return
            with contextlib.suppress(ValueError, OverflowError):
                pid, error = map(int, message.split())
                event = "process_unrecorded" if error else "nested_run"
                self._heard.append(Finding(event, pid % 2**31, os.strerror(error)))
                self.journal.add_finding(self._heard[-1])

    def discard_records(self) -> None:
        """The links stay, for a program that goes on."""
        for folder in process_folders(self.spool):
            shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            (self.spool / "supervisor").unlink()
        self._lock.close()
        self._socket.close()
        self.journal.close()
        if not self.keep:
            shutil.rmtree(self.spool, ignore_errors=True)


def _cannot_make(error: OSError) -> ProfilerError:
    return ProfilerError(f"cannot make a spool: {cause_and_cure(error, 'set TMPDIR to another folder')}")


def _warn_unless_in_tmpdir(spool: Path) -> None:
    """Python silently passes over a folder that it cannot write to."""
    if (wanted := os.environ.get("TMPDIR")) and spool.parent != Path(wanted).absolute():
        try:
            with tempfile.TemporaryFile(dir=wanted, buffering=0) as file:
                file.write(b"\0")
        except OSError as error:
            tell(
                f"The spool, which can take gigabytes, goes to {spool.parent} because TMPDIR ({wanted}) "
                f"cannot be used: {cause_and_cure(error, 'set TMPDIR to another folder')}"
            )
