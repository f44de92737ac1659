"""What the commands that record share: where the run goes, and what is shown when it is saved."""

import argparse
import contextlib
import os
import shlex
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from interop_prof.cli import options
from interop_prof.cli.report import report_format, write_report
from interop_prof.cli.signals import finishing
from interop_prof.recording.destination import Destination, check_writable, expand
from interop_prof.recording.workspace import Workspace
from interop_prof.runfile.facts import RunFacts
from interop_prof.terminal import end_progress, working

if TYPE_CHECKING:
    from interop_prof.analysis.run import Analysis

NOT_COMPLETE = 123


def add_saving_options(parser: options.Parser, default: str) -> None:
    add = parser.add_argument
    add(
        "-o",
        dest="output",
        metavar="FILE",
        help=f"the run file; %%p, %%h and %%q{{VAR}} expand (default: {default})",
    )
    add("--force", action="store_true", help="replace the file that -o names")
    add(
        "--report",
        metavar="FILE",
        action="append",
        default=[],
        help="also write a report, in its ending's format",
    )
    add("--quiet", action="store_true", help="print no summary, only losses and errors")
    add("--strict", action="store_true", help=f"exit with {NOT_COMPLETE} unless the verdict is complete")
    add("--no-command-line", action="store_true", help="keep the command line out of the run and its reports")


class Saver:
    def __init__(self, arguments: argparse.Namespace, name: str) -> None:
        """Checks the paths, before anything is recorded."""
        self._arguments = arguments
        command = getattr(arguments, "program", ())
        self._destination = Destination.of(arguments.output, name, arguments.force)
        self._destination.check(command)
        for template in arguments.report:
            report_format(expand(template, pid=0))
            check_writable(expand(template, pid=0), True, command)

    def describe(self, facts: RunFacts, command: Sequence[str]) -> None:
        from interop_prof.runfile.secrets import masked

        line = os.fsencode(shlex.join(command)).decode(errors="replace")
        facts.command = None if self._arguments.no_command_line else masked(line)
        facts.folds = self._arguments.fold

    def save(
        self,
        workspace: Workspace,
        facts: RunFacts,
        pid: int,
        finally_: "Callable[[Analysis], None]" = lambda _: None,
    ) -> int:
        """Gives the exit status that --strict asks for."""
        from concurrent.futures import ThreadPoolExecutor

        from interop_prof.analysis.run import analyse
        from interop_prof.cli import summary
        from interop_prof.cli.allocation import tune_malloc
        from interop_prof.recording.save import save_spool

        tune_malloc()
        arguments, destination = self._arguments, self._destination
        path = destination.path(pid)

        def whereabouts() -> str:
            if not workspace.keep:
                return f"The run is saved in {path}."
            merge = ["merge", *["--force"] * destination.force, "-o", str(path).replace("%", "%%")]
            command = shlex.join(["interop-prof", *merge, str(workspace.spool)])
            return f"Until the run is saved, its records are in a spool. To save them later: {command}"

        workspace.keep = True
        with contextlib.ExitStack() as stack:
            if facts.exit or arguments.command == "attach":  # Or else signals wait, for the program.
                stack.enter_context(finishing(whereabouts, workspace.close))
            stack.enter_context(working("Summarising the run"))
            path = save_spool(workspace.spool, facts, path, destination.force)
            workspace.keep = False
            thread = stack.enter_context(ThreadPoolExecutor(1))
            analysis = stack.enter_context(analyse(path, just_written=True))
            thread.submit(workspace.discard_records)  # Removing a large spool takes as long as a summary.
            try:
                verdict = summary.show(analysis, arguments.quiet)
                for template in arguments.report:
                    file = expand(template, pid)
                    write_report(analysis, report_format(file), file)
            finally:
                end_progress()
                finally_(analysis)
        return NOT_COMPLETE if arguments.strict and verdict != "complete" else 0
