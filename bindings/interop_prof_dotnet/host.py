"""The host process: Python steps aside, and the CLR runs the program on the main thread.

Every run waits for this module's imports, so whatever only some runs need is imported where it is used.
"""

import ctypes
import sys

from interop_prof.errors import ProfilerError
from interop_prof.hosting import step_aside, tell_collector

from .hostfxr import Context, HostfxrError

libc = ctypes.CDLL(None)


def host(hostfxr: str, root: str, origin: str, entry: str, option_count: str, *command_line: str) -> int:
    assembly, *arguments = command_line[int(option_count) :]
    try:
        tell_collector("host_is_ready")
        context = Context(hostfxr, root, list(command_line))
        context.start()
        tell_collector("runtime_has_started")
        if not entry:
            return context.run()
        from .joining import join

        join(context)
        from .entry import call

        return call(assembly, entry, arguments)
    except HostfxrError as error:
        from .failures import explain

        raise ProfilerError(explain(str(error), assembly, hostfxr, root, origin)) from None


def refuse(error: ProfilerError, scratch: str) -> int:
    """Tells the user why the program did not start, and the supervisor that there is nothing to report."""
    from pathlib import Path

    from interop_prof.runtimes import NOT_STARTED

    print(f"interop-prof: {error}", file=sys.stderr, flush=True)
    Path(scratch, NOT_STARTED).touch()
    return error.status


def main(scratch: str, *arguments: str) -> None:
    step_aside(b"dotnet")
    try:
        status = host(*arguments)
    except ProfilerError as error:
        status = refuse(error, scratch)
    # As `dotnet` ends: C's exit handlers run, and Python is not torn down under the runtime's threads.
    libc.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
