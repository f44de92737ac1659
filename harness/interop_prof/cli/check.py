"""`check`: compare what a run sent the driver with a baseline."""

import argparse
from pathlib import Path

from interop_prof.cli import options
from interop_prof.cli.selection_options import add_selection_options, selection_of
from interop_prof.terminal import printable


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof check app.iprof app.baseline --update",
        "interop-prof check app.iprof app.baseline",
    ]
    parser = options.add_command(commands, "check", "compare a run with a baseline", examples)
    parser.add_argument("run", metavar="RUN", type=Path, help="a run file, or a spool folder")
    parser.add_argument("baseline", metavar="BASELINE", type=Path)
    parser.add_argument(
        "--update", action="store_true", help="write the baseline from the run, keeping its masks"
    )
    add_selection_options(parser)
    parser.set_defaults(handle=check)


def check(arguments: argparse.Namespace) -> int:
    from interop_prof.baselines import checking

    comparison = checking.check(arguments.run, arguments.baseline, arguments.update, selection_of(arguments))
    print(*map(printable, comparison.message.split("\n")), sep="\n")
    return 0 if comparison.passed else 1
