"""What the commands' parsers share."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from interop_prof.cli.counter_options import add_counter_options, counters
from interop_prof.errors import UsageError
from interop_prof.recording.settings import SETTINGS, Recording, Windows, seconds, seconds_or_zero


class Parser(argparse.ArgumentParser):
    takes_a_program = False
    """If so, our options end at the first other token or at `--`, and the rest is `program`."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.takes_a_program:
            return super().parse_known_args(args, namespace)
        end = self._end_of_options(args)
        parsed, unknown = super().parse_known_args(args[:end], namespace)
        parsed.program = args[end + 1 :] if args[end : end + 1] == ["--"] else args[end:]
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        if lacking := re.fullmatch(r"argument (--[\w-]+): expected one argument", message):
            message += f". If it starts with a dash, write {lacking[1]}=VALUE"
        super().error(message)

    def _end_of_options(self, tokens: Sequence[str]) -> int:
        index = 0
        while index < len(tokens):
            name, has_value, _ = tokens[index].partition("=")
            if (action := self._option_string_actions.get(name)) is None:
                break
            index += 1 if has_value or action.nargs == 0 else 2
        return index


if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[Parser]
else:
    Commands = Any


def add_command(commands: Commands, name: str, purpose: str, examples: Sequence[str], **more: Any) -> Parser:
    return commands.add_parser(
        name,
        help=purpose,
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog="examples:\n" + "".join(f"  {example}\n" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        **more,
    )


def file_name(text: str) -> Path:
    if text.endswith("/"):
        raise argparse.ArgumentTypeError(f"{text} is a folder. Name a file in it")
    return Path(text)


def _text(text: str) -> str:
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not valid UTF-8, as every method's name is") from None


def add_fold_option(parser: Parser) -> None:
    parser.add_argument(
        "--fold",
        metavar="PREFIX",
        type=_text,
        action="append",
        default=[],
        help="treat methods that start with PREFIX as a library's, and show their caller as the call site",
    )


def add_recording_options(parser: Parser) -> None:
    for setting in SETTINGS:
        options = setting.metadata["options"]
        group = parser.add_mutually_exclusive_group() if len(options) > 1 else parser
        for flag, option in options.items():
            group.add_argument(flag, dest=setting.name, default=setting.default, **option)
    add_counter_options(parser)


def add_window_options(parser: Parser, timed: bool) -> None:
    add = parser.add_argument_group("windows").add_argument
    add("--standby", action="store_true", help="record nothing until `interop-prof attach`")
    parser.set_defaults(delay=None, duration=None)
    if timed:
        add(
            "--delay",
            metavar="SECONDS",
            type=seconds_or_zero,
            help="start recording this long after the start",
        )
        add(
            "--duration",
            metavar="SECONDS",
            type=seconds,
            help="save the run after this long; the program goes on",
        )


def recording(arguments: argparse.Namespace, more_metrics: Sequence[str] = ()) -> Recording:
    settings = {setting.name: getattr(arguments, setting.name) for setting in SETTINGS}
    asked = Recording(**settings, counters=counters(arguments, more_metrics), windows=_windows(arguments))
    if asked.windows and (asked.counters or asked.capture_range):
        raise UsageError(
            f"{'--metrics' if asked.counters else '--capture-range'} needs a whole run. Leave it out, or "
            "leave out --standby, --delay and --duration."
        )
    return asked


def _windows(arguments: argparse.Namespace) -> Windows | None:
    if arguments.delay is None and arguments.duration is None:
        return Windows("standby") if arguments.standby else None
    if arguments.standby:
        raise UsageError("--standby records nothing by itself. Give --duration to `interop-prof attach`.")
    return Windows("timed", arguments.delay or 0, arguments.duration)
