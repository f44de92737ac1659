"""`report`: show a stored run."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from interop_prof import reports
from interop_prof.commands import options
from interop_prof.errors import ProfilerError, UsageError
from interop_prof.supervisor.destination import refuse_a_run_file


def register(commands: options.Commands) -> None:
    examples = ["interop-prof report app.iprof", "interop-prof report app.iprof -o app.json"]
    parser = options.add_command(commands, "report", "show a stored run", examples)
    parser.add_argument("run", metavar="RUN", type=Path, help="a run file, or a spool folder")
    parser.add_argument(
        "--format", choices=reports.FORMATS, help="default: by the ending of -o, or else text"
    )
    parser.add_argument("-o", dest="output", metavar="FILE", type=Path, help="default: standard output")
    options.add_fold_option(parser)
    parser.set_defaults(handle=report)


def report(arguments: argparse.Namespace) -> int:
    default = "text" if arguments.format or not arguments.output else report_format(arguments.output)
    write_report(arguments.run, arguments.format or default, arguments.output, arguments.fold)
    return 0


def report_format(file: Path) -> str:
    if found := reports.format_of(file):
        return found
    raise UsageError(
        f"the ending of {file} names no format. Use one of {', '.join(reports.FORMATS.values())}."
    )


def write_report(run_path: Path, name: str, output: Path | None, folds: Sequence[str] = ()) -> None:
    from interop_prof.store.opening import open_run

    with open_run(run_path, folds) as run:
        if output is None:
            reports.writer(name)(run, run_path, sys.stdout)
            return
        refuse_a_run_file(output)
        try:
            with output.open("w", encoding="utf-8") as stream:
                reports.writer(name)(run, run_path, stream)
        except OSError as error:
            raise ProfilerError(
                f"cannot write {output}: {error.strerror}. Name another file with -o."
            ) from error
