"""`attach`: record a window of a process that is already running."""

import argparse
import os
import re
import shlex
import textwrap

from interop_prof import runtimes
from interop_prof.cli import options
from interop_prof.cli.saving import Saver, add_saving_options
from interop_prof.recording.settings import SETTINGS, Recording, seconds
from interop_prof.recording.workspace import Workspace
from interop_prof.runfile.facts import Finding
from interop_prof.terminal import printable, tell
from interop_prof.units import duration

FLAGS = ("--no-call-sites", "--no-host-samples", "--exit-wait", "--spool-limit")
LONGEST_COMMAND = 100


def register(commands: options.Commands) -> None:
    examples = ["interop-prof attach", "interop-prof attach --duration 10 4242"]
    parser = options.add_command(commands, "attach", "profile a process that is already running", examples)
    add = parser.add_argument
    add("pid", metavar="PID", nargs="?", type=_pid, help="the process; without one, list the candidates")
    add("--duration", metavar="SECONDS", type=seconds, help="how long to record (default: until Ctrl-C)")
    add_saving_options(parser, default="java-PID.iprof or dotnet-PID.iprof")
    for setting in SETTINGS:
        for flag, option in setting.metadata["options"].items():
            if flag in FLAGS:
                add(flag, dest=setting.name, default=setting.default, **option)
    add("--kernel-lines", action="store_true", help="not possible in a window, which is then only traced")
    options.add_fold_option(parser)
    parser.set_defaults(handle=lambda arguments: attach(arguments) if arguments.pid else list_candidates())


def _pid(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a process id. `interop-prof attach` lists them")
    return int(text)


def attach(arguments: argparse.Namespace) -> int:
    from interop_prof.recording.attach.entering import find
    from interop_prof.recording.attach.window import CHANGEABLE, explaining, take_window

    with explaining(arguments.pid):
        candidate = find(arguments.pid)
    pid = candidate.target.pid
    saver = Saver(arguments, f"{candidate.command or 'process'}-{pid}")
    recording = Recording(**{name: getattr(arguments, name) for name in CHANGEABLE})
    until = f"for {duration(arguments.duration * 1e9)}" if arguments.duration else "until Ctrl-C"

    def opened() -> None:
        if not arguments.quiet:
            tell(f"Recording process {pid} {until}.")

    with Workspace() as workspace:
        facts = take_window(candidate, workspace, recording, arguments.duration, opened)
        facts.findings += [Finding("kernel_lines_refused", 1)] * arguments.kernel_lines
        saver.describe(facts, candidate.arguments)
        workspace.journal.add_ending(facts)
        return saver.save(workspace, facts, pid)


def list_candidates() -> int:
    from interop_prof.recording.attach.candidates import candidates

    if not (found := candidates()):
        tell("You have no running JVM or .NET process. To see another user's, run this command as that user.")
        return 0
    rows = [("PID", "Runtime", "Loaded", "Collector", "Command")]
    for each in found:
        runtime = runtimes.installed()[each.command].title if each.command else "native"
        state = "standing by" if each.is_listening else "-"
        rows.append(
            (str(each.target.pid), runtime, ", ".join(each.apis) or "-", state, _brief(each.arguments))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    return 0


def _brief(arguments: list[str]) -> str:
    """Without its options and folders, which would bury a main class."""
    from interop_prof.runfile.secrets import masked

    words = masked(os.fsencode(shlex.join(arguments)).decode(errors="replace")).split()
    names = (word.strip("'").rpartition("/")[2] for word in words if not word.lstrip("'").startswith("-"))
    return textwrap.shorten(printable(" ".join(names)), LONGEST_COMMAND, placeholder=" ...")
