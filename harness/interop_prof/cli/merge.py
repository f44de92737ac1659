"""`merge`: join runs and spools into one run file."""

import argparse
import os
from pathlib import Path

from interop_prof.cli import options
from interop_prof.recording.destination import Destination
from interop_prof.runfile.facts import RunFacts
from interop_prof.terminal import tracked


def register(commands: options.Commands) -> None:
    examples = [
        "interop-prof merge -o job.iprof rank-*.iprof",
        "interop-prof merge -o job.iprof /scratch/spool",
    ]
    parser = options.add_command(commands, "merge", "join runs and spools by wall clock", examples)
    parser.add_argument("-o", dest="output", metavar="RUN", required=True, help="the run file to write")
    parser.add_argument("--force", action="store_true", help="replace it if it exists")
    parser.add_argument("--quiet", action="store_true", help="print no summary, only losses and errors")
    parser.add_argument("sources", metavar="RUN_OR_SPOOL", type=Path, nargs="+")
    parser.set_defaults(handle=merge)


def merge(arguments: argparse.Namespace) -> int:
    from interop_prof.analysis.run import analyse
    from interop_prof.cli import summary
    from interop_prof.recording.save import save
    from interop_prof.runfile.merge import add_source, facts_of
    from interop_prof.runfile.write import RunWriter

    def fill(writer: RunWriter, facts: RunFacts) -> None:
        for source in tracked(arguments.sources, "source"):
            add_source(writer, source, facts)

    destination = Destination.of(arguments.output, "merged", arguments.force)
    destination.check()
    path = save(fill, facts_of(arguments.sources), destination.path(os.getpid()), destination.force)
    with analyse(path, just_written=True) as analysis:
        summary.show(analysis, arguments.quiet)
    return 0
