"""Parses the command line, runs the command, and turns its failures into messages."""

import contextlib
import io
import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version

from interop_prof import runtimes
from interop_prof.cli import options
from interop_prof.errors import ProfilerError
from interop_prof.hosting import undo_locale_coercion
from interop_prof.terminal import outlive_the_reader, silence, tell

COMMANDS = (
    *("run", "attach", "report", "query", "diff", "check", "audit", "merge"),
    *("env", "path", "metrics", "doctor", "completion"),
)
"""Modules beside this one, in the order of --help."""
LISTINGS = ("report", "query")
"""These can print millions of rows and judge nothing, so they end with their reader, as after `| head`."""


def build_parser(only: str | None = None) -> options.Parser:
    """With every command, or with `only` that of one module."""
    parser = options.Parser(
        "interop-prof", description="A GPU profiler for Java and .NET programs.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('interop-prof')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True, prog=parser.prog)
    for command in [only] if only else COMMANDS:
        import_module(f"interop_prof.cli.{command}").register(commands)
    return parser


def _module_of(words: list[str]) -> str | None:
    """Every run waits for the parser, and most of it is for other commands."""
    return "run" if words and words[0] in ("exec", *runtimes.installed()) else None


def main() -> int:
    undo_locale_coercion()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    arguments = build_parser(_module_of(sys.argv[1:2])).parse_args()
    if arguments.command not in LISTINGS:
        outlive_the_reader()
    try:
        status = int(arguments.handle(arguments))
        print(end="", flush=True)
    except ProfilerError as error:
        tell(str(error))
        return error.status
    except OSError as error:
        silence(sys.stdout)
        if isinstance(error, BrokenPipeError) and arguments.command in LISTINGS:
            return 0
        tell(f"{error.filename or 'cannot write the output'}: {error.strerror}.")
        return ProfilerError.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def start() -> None:
    """Leaves without taking NumPy and DuckDB apart, which takes as long as a summary."""
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)
