"""Runs a program to its end, and that of the descendants that record."""

import gc
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from interop_prof.machine.place import here
from interop_prof.recording.conditions import conditions
from interop_prof.recording.environment import recording_variables
from interop_prof.recording.family import Family
from interop_prof.recording.settings import Recording
from interop_prof.recording.workspace import Workspace
from interop_prof.runfile.facts import Finding, RunFacts
from interop_prof.runtimes import Program
from interop_prof.spool.folder import is_running, process_folders, state_of

LINGER = 3
"""Seconds that a descendant gets to end by itself after the program."""
SHUTDOWN = 5
"""Seconds that a signalled process gets for its own clean-up, on top of the exit wait."""
_ENDING_SIGNALS = ("SIGHUP", "SIGINT", "SIGTERM")


@dataclass(frozen=True)
class Ended:
    pid: int
    facts: RunFacts
    timed_out: bool


def supervise(
    program: Program,
    workspace: Workspace,
    recording: Recording,
    timeout: float | None,
    meanwhile: Callable[[], None],
) -> Ended:
    """`meanwhile` is called on another thread, once the program has started."""
    environment = {**os.environ, **program.environment}
    environment |= recording_variables(workspace.spool, recording, environment)
    environment |= workspace.variables
    family = Family(program.command, environment)
    workspace.listen()
    preparing = _start_beside(meanwhile)
    workspace.announce()
    grace = recording.exit_wait + SHUTDOWN
    timed_out = not family.wait(family.has_ended, timeout or float("inf"))
    if timed_out:
        _end(family, grace)
    else:
        _wait_for_descendants(family, workspace.spool, grace)
    facts = RunFacts(exit=family.exits[family.pid], exits=family.exits, ended=family.ended, host=here().host)
    facts.findings += workspace.unrecorded() + _left_behind(family, workspace.spool) + conditions(recording)
    if timed_out:
        facts.findings.append(Finding("timed_out", round((timeout or 0) * 1000)))
    preparing.join()
    if family.exits[family.pid].status == 127:
        from interop_prof.recording.diagnosis import note_absent_libraries  # It needs NumPy.

        note_absent_libraries(workspace.spool, program.command[0], environment)
    return Ended(family.pid, facts, timed_out)


def _start_beside(preparation: Callable[[], None]) -> threading.Thread:
    def prepare() -> None:
        gc.disable()  # Imports make no garbage, and looking for it adds a tenth to their time.
        preparation()
        gc.freeze()
        gc.enable()

    # Or NumPy starts a spinning thread on each of the program's cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    thread = threading.Thread(target=prepare)
    thread.start()
    return thread


def _end(family: Family, grace: float) -> None:
    def none_is_left_to_kill() -> bool:
        """Each round catches the processes that started during the one before."""
        family.send(signal.SIGKILL, living := family.living())
        return not living

    family.send(signal.SIGTERM, family.living())
    if not family.wait(lambda: not family.living(), grace, poll=0.05):
        family.wait(none_is_left_to_kill, SHUTDOWN, poll=0.05)
    family.wait(family.has_ended)


def _wait_for_descendants(family: Family, spool: Path, grace: float) -> None:
    """A signal that ended the program is passed on, if it left a process behind that records."""

    def none_records() -> bool:
        return not any(map(is_running, process_folders(spool)))

    name = family.exits[family.pid].signal
    ending = signal.Signals[name] if name and name in _ENDING_SIGNALS else family.received
    if ending and not none_records():
        family.send(ending, family.living())
        family.wait(none_records, grace, poll=0.02)
    family.wait(lambda: not family.living() and _all_have_ended(spool), LINGER, poll=0.02)


def _all_have_ended(spool: Path) -> bool:
    """Those on other machines, and those that a daemon started for us, are not among our descendants."""
    return all(state_of(folder) == "ended" for folder in process_folders(spool))


def _left_behind(family: Family, spool: Path) -> list[Finding]:
    """Those that record say for themselves that they still run."""
    names = family.names()
    if not names or any(map(is_running, process_folders(spool))):
        return []
    return [Finding("descendants_left", text=", ".join(names))]
