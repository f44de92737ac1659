"""`check`: compare what a run sent the driver with a baseline."""

import argparse
from pathlib import Path

from interop_prof.cli import options
from interop_prof.cli.selection_options import add_selection_options, selection_of
from interop_prof.errors import ProfilerError
from interop_prof.terminal import printable


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof check app.iprof app.baseline --update",
        "interop-prof check app.iprof app.baseline",
        "interop-prof check suite.iprof suite.baseline --each-range --update --ignore module",
    ]
    parser = options.add_command(commands, "check", "compare a run with a baseline", examples)
    parser.add_argument("run", metavar="RUN", type=Path, help="a run file, or a spool folder")
    parser.add_argument("baseline", metavar="BASELINE", type=Path)
    parser.add_argument(
        "--update", action="store_true", help="write the baseline from the run, and show what changed"
    )
    parser.add_argument(
        "--each-range", action="store_true", help="keep a section for each range, such as a test"
    )
    parser.add_argument(
        "--ignore",
        metavar="NAME",
        action="append",
        default=[],
        help="with --update: leave out a field or a kind of line from now on, such as module",
    )
    parser.add_argument(
        "--bounds",
        action="store_true",
        help="with --update: bound the run's totals instead of keeping its steps",
    )
    add_selection_options(parser)
    parser.set_defaults(handle=check)


def check(arguments: argparse.Namespace) -> int:
    from interop_prof.baselines import checking, parsing

    if (arguments.ignore or arguments.bounds) and not arguments.update:
        raise ProfilerError("a baseline says what it ignores and bounds, so add --update to change that.")
    try:
        ignored = parsing.read_ignored(" ".join(arguments.ignore))
    except ValueError as error:
        raise ProfilerError(str(error)) from None
    update = checking.Update(ignored, arguments.bounds) if arguments.update else None
    comparison = checking.check(
        arguments.run, arguments.baseline, update, selection_of(arguments), arguments.each_range
    )
    print(*map(printable, comparison.message.split("\n")), sep="\n")
    return 0 if comparison.passed else 1
