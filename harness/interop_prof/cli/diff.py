"""`diff`: show what changed between two runs."""

import argparse
import re
from pathlib import Path
from pkgutil import resolve_name

from interop_prof import reports
from interop_prof.cli import options
from interop_prof.cli.report import report_file
from interop_prof.cli.selection_options import add_selection_options, selection_of
from interop_prof.errors import UsageError
from interop_prof.terminal import standard_error, write_utf8

REGRESSED = 1
RENDERERS = {"text": "text_diff", "json": "json_diff", "html": "page.content"}


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof diff before.iprof after.iprof",
        "interop-prof diff before.iprof after.iprof -o diff.html",
        "interop-prof diff main.iprof branch.iprof --fail-slower 25%",
        "interop-prof diff main.iprof branch.iprof --fail-above 5%",
        "interop-prof diff main.iprof branch.iprof --format json",
    ]
    parser = options.add_command(commands, "diff", "show what changed between two runs", examples)
    parser.add_argument("old", metavar="OLD", type=Path, help="a run file, or a spool folder")
    parser.add_argument("new", metavar="NEW", type=Path, help="the run to compare with it")
    parser.add_argument(
        "--fail-slower",
        metavar="PERCENT",
        type=_percent,
        help=f"exit with {REGRESSED} if the elapsed time grew by more, or a run failed or is not complete",
    )
    parser.add_argument(
        "--fail-above",
        metavar="PERCENT",
        type=_percent,
        help=f"exit with {REGRESSED} if a kernel's or a copy's time grew by more, or a run is not complete",
    )
    parser.add_argument("--format", choices=RENDERERS, help="default: by the ending of -o, or else text")
    parser.add_argument(
        "-o", dest="output", metavar="FILE", type=options.file_name, help="default: standard output"
    )
    add_selection_options(parser)
    options.add_fold_option(parser)
    parser.set_defaults(handle=diff)


def _percent(text: str) -> float:
    if found := re.fullmatch(r"\s*([0-9]{1,15}(\.[0-9]*)?|\.[0-9]+)\s*%?\s*", text):
        return float(found[1])
    raise argparse.ArgumentTypeError(f"{text!r} is not a percentage of 0 or more, such as 5 or 2.5%")


def diff(arguments: argparse.Namespace) -> int:
    from interop_prof.comparison.gate import apply_gates
    from interop_prof.comparison.pairs import compare
    from interop_prof.comparison.sides import read_side
    from interop_prof.comparison.text_diff import as_text

    name, selection = arguments.format or _format_of(arguments.output), selection_of(arguments)
    paths = (arguments.old, arguments.new)
    comparison = compare(*(read_side(path, selection, arguments.fold, name == "html") for path in paths))
    answers = apply_gates(comparison, arguments.fail_above, arguments.fail_slower)
    text = resolve_name(f"interop_prof.comparison.{RENDERERS[name]}:render")(comparison, answers)
    if arguments.output:
        with report_file(arguments.output) as file:
            file.write(text)
        with standard_error() as stream:
            stream.write(as_text([line for answer in answers for line in answer.lines]))
    else:
        if name != "text":
            write_utf8()
        print(text, end="")
    return REGRESSED if any(answer.failures for answer in answers) else 0


def _format_of(output: Path | None) -> str:
    name = reports.format_of(output) if output else "text"
    if name not in RENDERERS:
        raise UsageError(f"the ending of {output} names no format of diff. Use .html, .json or .txt.")
    return name
