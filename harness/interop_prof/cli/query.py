"""`query`: run SQL over a stored run."""

import argparse
import sys
from pathlib import Path

from interop_prof.cli import options
from interop_prof.cli.selection_options import add_selection_options, selection_of
from interop_prof.terminal import write_utf8


def register(commands: options.Commands) -> None:
    examples = [
        'interop-prof query app.iprof "SELECT name, max(duration_ns) FROM kernels GROUP BY name"',
        'interop-prof query app.iprof --format csv "FROM copies WHERE bytes > 1e6"',
        'interop-prof query app.iprof "SHOW TABLES"',
    ]
    parser = options.add_command(commands, "query", "run read-only SQL over a stored run", examples)
    parser.add_argument("run", metavar="RUN", type=Path, help="a run file, or a spool folder")
    parser.add_argument("sql", metavar="SQL", help="one query, in DuckDB's dialect")
    parser.add_argument("--format", choices=["text", "csv"], default="text", help="default: text")
    add_selection_options(parser)
    options.add_fold_option(parser)
    parser.set_defaults(handle=query)


def query(arguments: argparse.Namespace) -> int:
    from interop_prof.analysis.query import answer
    from interop_prof.analysis.run import analyse
    from interop_prof.reports import grids, warn_unless_complete
    from interop_prof.reports.tables import grid_of

    write = grids.write_csv if arguments.format == "csv" else grids.write_text
    if arguments.format == "csv":
        write_utf8()
    with analyse(arguments.run, selection_of(arguments), arguments.fold) as analysis:
        warn_unless_complete(analysis)
        with answer(analysis.views, arguments.sql) as result:
            write(grid_of(result), sys.stdout)
    return 0
