"""Parses the command line, runs the command, and turns its failures into messages."""

import argparse
import contextlib
import errno
import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version

from interop_prof import runtimes
from interop_prof.cli import options
from interop_prof.cli.signals import stop_on_signals
from interop_prof.errors import ProfilerError, cause_and_cure, lacks_memory, out_of_memory
from interop_prof.hosting import undo_locale_coercion
from interop_prof.terminal import silence, take_standard_output, tell, working

COMMANDS = (
    *("run", "attach", "report", "query", "diff", "check", "audit", "merge"),
    *("env", "path", "metrics", "doctor", "completion"),
)
"""Modules beside this one, in the order of --help."""
LISTINGS = ("report", "query")
"""These can print millions of rows and judge nothing, so they end with their reader, as after `| head`."""
GATES = ("check", "diff", "audit")
"""Their exit status is their answer, so they need no standard output."""
READERS = {
    "report": "Reading the run",
    "query": "Running the query",
    "diff": "Comparing the runs",
    "check": "Checking the run",
    "merge": "Merging",
}
"""These only read stored runs, so a signal may end them at once. Each has its line of progress."""


def build_parser(only: str | None = None) -> options.Parser:
    """With every command, or with `only` that of one module."""
    parser = options.Parser(
        "interop-prof", description="A GPU profiler for Java and .NET programs.", allow_abbrev=False
    )
    if not only:
        parser.add_argument("--version", action="version", version=f"%(prog)s {version('interop-prof')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True, prog=parser.prog)
    for command in [only] if only else COMMANDS:
        import_module(f"interop_prof.cli.{command}").register(commands)
    return parser


def _module_of(words: list[str]) -> str | None:
    """Every run waits for the parser, and most of it is for other commands."""
    return "run" if words and words[0] in ("exec", *runtimes.installed()) else None


def main() -> int:
    try:
        undo_locale_coercion()
        return _run(build_parser(_module_of(sys.argv[1:2])).parse_args())
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except ProfilerError as error:
        tell(str(error))
        return error.status
    except Exception as error:
        if not lacks_memory(error):
            raise
        tell(str(out_of_memory("go on")))
        return ProfilerError.status


def _run(arguments: argparse.Namespace) -> int:
    command = arguments.command
    if is_closed := sys.stdout is None:  # Writing to this stand-in fails, unless the command is a gate.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_WRONLY if command in GATES else os.O_RDONLY), "w")
    else:
        take_standard_output(outlive_reader=command not in LISTINGS)
    try:
        with contextlib.ExitStack() as stack:
            if command in READERS:
                _prepare_to_read()
                stop_on_signals()
                stack.enter_context(working(READERS[command]))
            status = int(arguments.handle(arguments))
        print(end="", flush=True)
    except OSError as error:
        silence(sys.stdout)
        if isinstance(error, BrokenPipeError) and command in LISTINGS:
            return 0
        if is_closed and error.errno == errno.EBADF:
            raise ProfilerError("standard output is closed. Send it to a file, or to /dev/null.") from error
        if file := error.filename2 or error.filename:
            raise ProfilerError(f"cannot use {file}: {cause_and_cure(error, 'check that path')}") from error
        raise ProfilerError(
            f"cannot write the output: {cause_and_cure(error, 'send it elsewhere')}"
        ) from error
    return status


def _prepare_to_read() -> None:
    from interop_prof.cli.allocation import tune_malloc

    # At `ulimit -v`, OpenBLAS aborts if it cannot start its threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    tune_malloc()


def start() -> None:
    """Leaves without taking NumPy and DuckDB apart, which takes as long as a summary."""
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)
