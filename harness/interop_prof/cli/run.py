"""`java`, `dotnet` and `exec`: run a program and profile it."""

import argparse
import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from interop_prof import runtimes
from interop_prof.cli import options
from interop_prof.cli.saving import Saver, add_saving_options
from interop_prof.errors import ProfilerError, UsageError
from interop_prof.recording.build_caches import cache_variables
from interop_prof.recording.settings import Recording, seconds
from interop_prof.recording.supervisor import Supervisor
from interop_prof.recording.workspace import Workspace
from interop_prof.reports.cuda_profile.request import Request, requested
from interop_prof.runfile.facts import RunFacts
from interop_prof.runtimes import Program
from interop_prof.terminal import tell

if TYPE_CHECKING:
    from interop_prof.analysis.run import Analysis

TIMED_OUT = 124
Prepare = Callable[[Sequence[str], Path, str | None], Program]


def register(commands: options.Commands) -> None:
    for name, runtime in sorted(runtimes.installed().items()):
        examples = [f"interop-prof {name} {each}" for each in runtime.examples]
        parser = _add(commands, name, f"profile a {runtime.title} program", runtime.usage, examples)
        parser.add_argument(
            "--entry", metavar="TYPE.METHOD", help="call this static method, not the entry point"
        )
        parser.set_defaults(handle=partial(run, runtime.prepare))
    examples = ["interop-prof exec mvn test", "interop-prof exec -o train.iprof -- ./train.sh --epochs 3"]
    parser = _add(
        commands, "exec", "profile any command and its descendants", "[--] COMMAND [ARG...]", examples
    )
    parser.set_defaults(handle=partial(run, _any_command), entry=None)


def _add(
    commands: options.Commands, name: str, purpose: str, usage: str, examples: Sequence[str]
) -> options.Parser:
    parser = options.add_command(commands, name, purpose, examples, usage=f"%(prog)s [OPTIONS] {usage}")
    parser.takes_a_program = True
    add_saving_options(parser, default="APP.iprof")
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=seconds, help="end the program then, and keep the profile"
    )
    options.add_recording_options(parser)
    options.add_window_options(parser, timed=True)
    options.add_fold_option(parser)
    return parser


def _any_command(command: Sequence[str], _scratch: Path, _entry: str | None) -> Program:
    if not command or command[0].startswith("-"):
        problem = f"{command[0]} is not an option of exec" if command else "exec needs a command"
        raise UsageError(f"{problem}. See `interop-prof exec --help`.")
    return Program(Path(command[0]).stem or "run", command, cache_variables())


def run(prepare: Prepare, arguments: argparse.Namespace) -> int:
    with Workspace() as workspace:
        program = prepare(arguments.program, workspace.scratch, arguments.entry)
        saver = None if _only_stands_by(arguments) else Saver(arguments, program.name)
        log = requested() if saver else None
        recording = _recording(arguments, log)
        if program.notice and not arguments.quiet:
            tell(program.notice)
        meanwhile = partial(_prepare_to_finish, recording) if saver else lambda: None
        supervisor = Supervisor(program, workspace, recording, arguments.timeout, meanwhile)
        if not saver and not arguments.quiet:
            tell(f"Standing by. To record a window: interop-prof attach {os.getpid()}")
        save = partial(_save, arguments, workspace, log, supervisor.pid)
        saved = save(saver, window) if saver and (window := supervisor.await_window()) else None
        facts = supervisor.await_end()
        status = TIMED_OUT if supervisor.timed_out else facts.exits[supervisor.pid].status
        if refusal := program.refusal(status):
            tell(refusal)
        elif (workspace.scratch / runtimes.NOT_STARTED).exists():
            return ProfilerError.status
        elif saver and saved is None:
            saved = save(saver, facts)
    return status or saved or 0


def _only_stands_by(arguments: argparse.Namespace) -> bool:
    if arguments.standby and (arguments.output is not None or arguments.report or arguments.strict):
        raise UsageError("--standby saves no run. Give -o, --report and --strict to `interop-prof attach`.")
    return bool(arguments.standby)


def _save(
    arguments: argparse.Namespace,
    workspace: Workspace,
    log: Request | None,
    pid: int,
    saver: Saver,
    facts: RunFacts,
) -> int:
    """Gives our own exit status, for a program that succeeds."""

    def write_logs(analysis: "Analysis") -> None:
        if log:
            from interop_prof.reports.cuda_profile.files import write_logs

            write_logs(analysis, log, pid, arguments.quiet)

    saver.describe(facts, [*([] if arguments.command == "exec" else [arguments.command]), *arguments.program])
    facts.findings += [log.finding()] if log else []
    workspace.journal.add_ending(facts)
    try:
        return saver.save(workspace, facts, pid, write_logs)
    except ProfilerError as error:
        tell(str(error))
        return error.status


def _recording(arguments: argparse.Namespace, log: Request | None) -> Recording:
    if log is None:
        return options.recording(arguments)
    for warning in log.config.warnings:
        tell(warning)
    return log.applied_to(options.recording(arguments, more_metrics=log.config.measurable))


def _prepare_to_finish(recording: Recording) -> None:
    """Does what it can before the program ends: starts DuckDB, and imports what would be imported late."""
    from interop_prof.analysis.run import prepare_for_a_new_run

    late = ("mmap", "numpy.ma", "psutil")
    for module in ("interop_prof.cli.summary", "interop_prof.recording.save", *late):
        import_module(module)
    if recording.kernel_lines:
        import_module("interop_prof.runfile.kernel_lines.rows")
    prepare_for_a_new_run()
