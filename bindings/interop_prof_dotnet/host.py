"""The host process: Python steps aside, and the CLR runs the program on the main thread.

Every run waits for this module's imports, so whatever only some runs need is imported where it is used.
"""

import ctypes
import sys

from interop_prof.errors import ProfilerError
from interop_prof.hosting import refuse, step_aside, tell_collector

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


def main(scratch: str, *arguments: str) -> None:
    step_aside(b"dotnet")
    try:
        status = host(*arguments)
    except ProfilerError as error:
        refuse(error, scratch)
        status = error.status
    # As `dotnet` ends: C's exit handlers run, and Python is not torn down under the runtime's threads.
    libc.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
