"""`report`: show a stored run."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from interop_prof import reports
from interop_prof.cli import options
from interop_prof.cli.selection_options import add_selection_options, selection_of
from interop_prof.errors import UsageError
from interop_prof.files import replacing
from interop_prof.recording.destination import cannot_write, refuse_a_program
from interop_prof.reports.tables import TABLES
from interop_prof.runfile.signature import refuse_a_run_file
from interop_prof.terminal import tell, working, write_utf8

if TYPE_CHECKING:
    from interop_prof.analysis.run import Analysis


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof report app.iprof",
        "interop-prof report app.iprof -o app.html",
        "interop-prof report app.iprof --format csv --table call-sites",
        "interop-prof report app.iprof --range 'step*'",
        "interop-prof report app.iprof --time-range=-10s:",
        "interop-prof report app.iprof --time-range 1.5s:1.6s -o detail.trace.json",
    ]
    add = (parser := options.add_command(commands, "report", "show a stored run", examples)).add_argument
    add("run", metavar="RUN", type=Path, help="a run file, or a spool folder")
    add("--format", choices=reports.FORMATS, help="default: by the ending of -o, or else text")
    add("--table", choices=TABLES, type=_table, help="for csv (default: kernels) and text")
    add("-o", dest="output", metavar="FILE", type=options.file_name, help="default: standard output")
    add("--no-command-line", action="store_true", help="leave out the program's command line")
    add_selection_options(parser)
    options.add_fold_option(parser)
    parser.set_defaults(handle=report)


def _table(text: str) -> str:
    """JSON spells the same names with an underscore."""
    return text.replace("_", "-")


def report(arguments: argparse.Namespace) -> int:
    from interop_prof.analysis.run import analyse

    name = arguments.format or (report_format(arguments.output) if arguments.output else "text")
    if arguments.table and not reports.FORMATS[name].table_writer:
        raise UsageError(f"--table is for csv and text, and the format is {name}. Add --format csv.")
    selection, with_command = selection_of(arguments), not arguments.no_command_line
    with analyse(arguments.run, selection, arguments.fold, with_command=with_command) as analysis:
        if why := analysis.why_empty:
            tell(why)
        write_report(analysis, name, arguments.output, arguments.table)
    return 0


def report_format(file: Path) -> str:
    if found := reports.format_of(file):
        return found
    raise UsageError(f"the ending of {file} names no format. Use one of {', '.join(reports.ENDINGS)}.")


def write_report(analysis: "Analysis", name: str, output: Path | None, table: str | None = None) -> None:
    if output is None:
        if name != "text":
            write_utf8()
        reports.write(analysis, name, sys.stdout, table)
        return
    with report_file(output) as stream, working(f"Writing {output}"):
        reports.write(analysis, name, stream, table)


@contextmanager
def report_file(output: Path) -> Iterator[TextIO]:
    refuse_a_run_file(output)
    try:
        refuse_a_program(output)
        with replacing(output) as stream:
            yield stream
    except OSError as error:
        raise cannot_write(output, error) from error
