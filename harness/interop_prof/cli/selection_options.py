"""The options that choose a part of a run."""

import argparse
from typing import TYPE_CHECKING

from interop_prof.units import time_range

if TYPE_CHECKING:
    from interop_prof.analysis.selection import Selection


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-range",
        metavar="FROM:TO",
        type=_time_range,
        help="only that stretch of the run. A negative time counts from the end: --time-range=-10s:",
    )
    parser.add_argument(
        "--range",
        metavar="PATTERN",
        help="only what was submitted inside a range of that name; * matches any text",
    )
    parser.add_argument(
        "--within", metavar="PREFIX", help="only what has a method that starts with PREFIX on its stack"
    )


def _time_range(text: str) -> tuple[int, int | None]:
    try:
        return time_range(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def selection_of(arguments: argparse.Namespace) -> "Selection":
    from interop_prof.analysis.selection import Selection

    return Selection(arguments.time_range, arguments.range, arguments.within)
