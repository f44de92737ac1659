"""What the harness needs from a managed runtime. Each binding registers a `Runtime` as an entry point."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

CallSites = Literal["none", "usual", "exact"]

NOT_STARTED = "not-started"
"""A host that cannot start the program says why, makes this file in the run's folder, and exits."""

NO_OWN_CODE = "(none of your code on this stack)"
"""The call site of a stack that holds only the runtime's frames and a library's."""


@dataclass(frozen=True)
class Program:
    """A command that is ready to start."""

    name: str
    """Names the default run file."""
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to set on top of the user's."""
    notice: str | None = None
    """One line for the user, before the program starts."""
    refusal: Callable[[int], str | None] = lambda _: None
    """Given the exit status, says why the runtime refused to start the program, if it did."""


def stock_program(
    name: str, command: Sequence[str], why: str, environment: Mapping[str, str] | None = None
) -> Program:
    """What cannot be hosted runs under its own launcher, into which the collector is preloaded."""
    notice = f"Starting {Path(command[0]).name} itself instead of hosting the runtime, because {why}."
    return Program(name, command, environment or {}, notice)


@dataclass(frozen=True)
class RawFrame:
    """As the runtime's agent wrote it. A text that it did not give is empty, and an unknown line is 0."""

    type: str
    method: str
    file: str
    line: int
    detail: str


@dataclass(frozen=True)
class Frame:
    method: str
    """With its type, as its author wrote it: `com.acme.Main.step`."""
    file: str | None = None
    """Without its folder."""
    line: int | None = None
    library: str | None = None
    """`runtime`, or the name of a binding. None in the user's own code."""
    approximate: bool = False
    """The runtime kept no line for the call, and `line` is the likeliest one."""


class Libraries:
    """Tells the user's code from the runtime's and a library's, by package or namespace.

    Projects keep their samples and tests in their own packages, such as `jcuda.driver.samples`. Those are the
    user's code. A runtime's `test` is a library for writing tests, such as `clojure.test`.
    """

    _SAMPLES = re.compile(r"\.(sample|demo|example)s?\.", re.IGNORECASE)
    _TESTS = re.compile(r"[._-](test|unittest|benchmark)s?\.", re.IGNORECASE)
    _TEST_TYPE = re.compile(r"Test[A-Z].*|.*[a-z\d]Tests?")

    def __init__(self, packages: Mapping[str, Sequence[str]]) -> None:
        self._owners = {package: library for library, each in packages.items() for package in each}

    def owner(self, package: str, type_name: str = "") -> str | None:
        """None for the user's own code. The longest package that is listed decides."""
        listed = package
        while listed and listed not in self._owners:
            listed = listed.rpartition(".")[0]
        if not listed:
            return None
        library, rest = self._owners[listed], f"{package.removeprefix(listed)}."
        is_test = library != "runtime" and (self._TESTS.search(rest) or self._TEST_TYPE.fullmatch(type_name))
        return None if is_test or self._SAMPLES.search(rest) else library


@dataclass(frozen=True)
class Agent:
    """What names a runtime's stacks. collector/agent.h is the native side."""

    library: Path
    variables: Callable[[Mapping[str, str], CallSites], Mapping[str, str]]
    """What else it needs in the environment, given that environment and which call sites are wanted."""
    read_frame: Callable[[RawFrame], Sequence[Frame]]
    """The frames that one stands for, innermost first: none for a bridge, two for an inlined call."""
    cure_for_lines: str
    """How to give a method its line numbers: a sentence without its full stop."""
    stand_in: Callable[[RawFrame], Frame | None] = lambda _: None
    """What a frame that is folded or left out tells of the user's code, for a stack that has none of it."""
    loses_frames: bool = False
    """Whether a method that was inlined, or that ended in a tail call, is missing from a stack."""
    library_of: Callable[[str], str | None] = lambda _: None
    """The library of a `Frame.method` that a run has stored, perhaps before that library was known."""
    passes_on: Callable[[RawFrame, RawFrame], bool] = lambda outer, inner: False
    """Whether a frame only passes its call on to the next, which is another method of the same type."""
    launchers: Sequence[str] = ()
    """The `main` methods by which the runtime starts a program, and which are not the program's own."""
    finalisers: str | None = None
    """A regular expression for the methods under which the garbage collector's clean-up code runs."""
    housekeeping: str | None = None
    """The same for a binding's own threads, whose waits tell the program nothing."""
    dispatchers: str | None = None
    """The same for pools, coroutines and whatever else hands a program's tasks to threads."""
    starter: str | None = None
    """The function that a launcher looks up to start the runtime. It takes three pointers, and returns 0."""


@dataclass(frozen=True)
class Reader:
    """Reads native declarations for `audit`."""

    magics: tuple[bytes, ...]
    """How its files begin."""
    module: str
    """Has `read`, which takes all those files and gives `audit.model.Declarations`. It may need the extra."""

    def read(self, files: Sequence[Path]) -> Any:
        return import_module(self.module).read(files)


@dataclass(frozen=True)
class Runtime:
    name: str
    """As reports give it: `jvm` or `clr`."""
    title: str
    """As people say it: `Java` or `.NET`."""
    library: str
    """The file name of the shared library that marks a process as running this runtime."""
    usage: str
    """What follows our options on the command line."""
    examples: Sequence[str]
    prepare: Callable[[Sequence[str], Path, str | None], Program]
    """Checks the program's command line and says how to host it.

    It also gets a folder that lasts for the run, and the `TYPE.METHOD` to call in place of the entry point.
    It runs in the supervisor, so it must not load the runtime. It raises `ProfilerError` for bad input.
    """
    locate: Callable[[], str]
    """Says which installation would be used and how it was found, or raises `ProfilerError`."""
    agent: Agent | None = None
    fixes: Path | None = None
    """A TOML file that words the fixes of advice and failures for this runtime and its GPU libraries."""
    symbols: Sequence[str] = ()
    """What a program exports if the runtime is linked into it, and so has no `library`."""
    paths: Mapping[str, Callable[[], Path]] = field(default_factory=dict)
    """The files that users build against, by the name that `interop-prof path` takes."""
    attach: Callable[[int, Path], None] | None = None
    """Has a running process load the agent, and gives that the collector's path.

    It raises `ProfilerError`, before it touches the process if it can tell that the runtime would refuse.
    """
    declarations: Reader | None = None
    socket: str | None = None
    """A part of the name of a socket that the runtime listens on, even where it has no `library`."""

    @property
    def marks(self) -> Sequence[str]:
        return (self.library, *self.symbols)


@cache
def installed() -> dict[str, Runtime]:
    """The runtimes, by the command that hosts each."""
    return {point.name: point.load() for point in entry_points(group="interop_prof.runtimes")}


@cache
def agent_of(runtime: str) -> Agent | None:
    """By the name that reports give the runtime."""
    return next((each.agent for each in installed().values() if each.name == runtime), None)


def any_of(methods: Callable[[Agent], str | None]) -> str:
    """Joins one regular expression of every installed runtime."""
    patterns = (methods(runtime.agent) for runtime in installed().values() if runtime.agent)
    return "|".join(filter(None, patterns)) or "^$"
