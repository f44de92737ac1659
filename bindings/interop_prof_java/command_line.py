"""Reads a `java` command line far enough to name and check its program. The launcher reads it again."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from interop_prof.errors import UsageError
from interop_prof_java.argfiles import read_argfile

LONG_NAMES = {"-cp": "--class-path", "-classpath": "--class-path", "-p": "--module-path", "-m": "--module"}
CLASS_PATH_OPTIONS = ("--class-path=", "-Djava.class.path=")
TAKES_VALUE = re.compile(
    r"--(class-path|module|(upgrade-)?module-path|add-(modules|exports|opens|reads)|limit-modules"
    r"|patch-module|enable-native-access|describe-module|source)|-d"
)
NEEDS_NO_PROGRAM = re.compile(
    r"--?(version|help|full-?version)|-[h?Xd](=.*)?|--help-extra|--(list|validate)-modules"
    r"|--describe-module=.*|-Xshare:dump|-Xinternalversion|-Xlog:help|-XX:\+PrintFlagsInitial"
    r"|-XX:AOTMode=create|-agentlib:\w+=help"
)


@dataclass
class CommandLine:
    kind: Literal["jar", "class", "module", "source", "missing", "unknown"] = "missing"
    """`unknown` leaves all to the launcher: it runs no program (-version), or reads options from a pipe."""
    program: str = ""
    options: list[str] = field(default_factory=list)
    """The JVM's options, from every source, each as one word: `--class-path=lib`."""
    arguments: list[str] = field(default_factory=list)

    @property
    def class_path(self) -> str:
        if self.kind == "jar":
            return self.program
        given = (option for option in self.options if option.startswith(CLASS_PATH_OPTIONS))
        default = os.environ.get("CLASSPATH", "" if self.kind == "module" else ".")
        return [default, *(option.partition("=")[2] for option in given)][-1]


class UnreadableError(Exception):
    """Part of the command line can be read only once."""


def parse(arguments: Sequence[str]) -> CommandLine:
    line, pending = CommandLine(), deque([*inherited_options(), *arguments])
    in_file: deque[str] = deque()
    try:
        read_options(line, expand(pending, in_file))
    except UnreadableError:
        return CommandLine("unknown")
    line.arguments = [*in_file, *pending]
    if any(map(NEEDS_NO_PROGRAM.fullmatch, line.options)):
        line.kind = "unknown"
    return line


def inherited_options() -> list[str]:
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", os.environ.get("JDK_JAVA_OPTIONS", ""))
    return [re.sub(r"""(["'])(.*?)\1""", r"\2", word) for word in words]


def expand(pending: deque[str], in_file: deque[str]) -> Iterator[str]:
    """Takes words as they are asked for, so that an @file among the program's arguments stays as it is."""
    expanding = True
    while in_file or pending:
        if in_file:
            word = in_file.popleft()
        elif (word := pending.popleft()).startswith("@") and expanding and word != "@":
            words = [word[1:]] if word.startswith("@@") else read_argfile(Path(word[1:]))
            if words is None:
                raise UnreadableError
            in_file.extend(words)
            continue
        expanding &= word != "--disable-@files"
        yield word


def read_options(line: CommandLine, words: Iterator[str]) -> None:
    """Reads up to the word that names the program."""
    for word in words:
        if not word.startswith("-"):
            line.kind, line.program = kind_of(word, line.options), word
            return
        option = with_value(word, words)
        if option.startswith("--module="):
            line.kind, line.program = "module", option.partition("=")[2]
            return
        line.options.append(option)


def with_value(word: str, words: Iterator[str]) -> str:
    name = LONG_NAMES.get(word, word)
    if not TAKES_VALUE.fullmatch(name):
        return word
    if (value := next(words, None)) is None:
        raise UsageError(f"Java's option {word} needs a value after it.")
    return f"{name}={value}"


def kind_of(program: str, options: list[str]) -> Literal["jar", "class", "source"]:
    if "-jar" in options:
        return "jar"
    if any(option.startswith("--source=") for option in options):
        return "source"
    return "source" if program.endswith(".java") and Path(program).exists() else "class"
