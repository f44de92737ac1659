"""Which processes can be attached to."""

import contextlib
import os
from dataclasses import dataclass

from interop_prof import runtimes
from interop_prof.hosting import hosted_words
from interop_prof.machine.target import Target
from interop_prof.recording.attach.channel import LISTENER

DRIVERS = {"CUDA": "libcuda.so", "OpenCL": "libOpenCL"}


@dataclass(frozen=True)
class Candidate:
    target: Target
    command: str | None
    """The one that hosts its runtime. A process in standby need not have one."""
    apis: list[str]
    """Those whose library it has loaded."""
    is_listening: bool
    arguments: list[str]


def examine(target: Target) -> Candidate | None:
    files, is_listening = target.mapped(), bool(target.listens_on(LISTENER))
    commands = (
        command
        for command, runtime in runtimes.installed().items()
        if runtime.attach
        and (runtime.library in files or (runtime.socket and target.listens_on(runtime.socket)))
    )
    if not (command := next(commands, None)) and not is_listening:
        return None
    apis = [api for api, library in DRIVERS.items() if any(name.startswith(library) for name in files)]
    arguments = target.arguments
    if command and (words := hosted_words(arguments)) is not None:
        arguments = [command, *words]
    return Candidate(target, command, apis, is_listening, arguments)


def candidates(under: int | None = None) -> list[Candidate]:
    """Those of our own user, or only the descendants of one process. The users of a GPU come first."""
    import psutil

    found = []
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(under).children(recursive=True) if under else psutil.process_iter():
            with contextlib.suppress(OSError, psutil.Error):
                if process.uids().effective == os.geteuid() and (each := examine(Target(process.pid))):
                    found.append(each)
    return sorted(found, key=lambda each: (not each.apis, each.target.pid))
