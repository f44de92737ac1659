"""The ways in which a program ends. Adding one to the matrix is adding a row."""

from dataclasses import dataclass
from signal import SIGHUP, SIGINT, SIGTERM


@dataclass(frozen=True)
class Ending:
    action: str
    """What the program does once its work is queued."""
    java: int | None
    dotnet: int | None
    """The exit status on each runtime, or None where it has no such ending."""
    signal: int | None = None
    jvm_options: tuple[str, ...] = ()


ENDINGS = {
    "return": Ending("return", java=0, dotnet=0),
    "exit": Ending("exit", java=3, dotnet=3),
    "release": Ending("release", java=0, dotnet=0),
    "uncaught-exception": Ending("throw", java=1, dotnet=134),
    "fail-fast": Ending("fail-fast", java=None, dotnet=134),
    "halt": Ending("halt", java=4, dotnet=None),
    "managed-segfault": Ending("managed-segfault", java=134, dotnet=134),
    "native-segfault": Ending("native-segfault", java=134, dotnet=139),
    "no-core-dump": Ending(
        "native-segfault", java=1, dotnet=None, jvm_options=("-XX:-CreateCoredumpOnCrash",)
    ),
    "abort": Ending("abort", java=134, dotnet=134),
    "assert": Ending("assert", java=134, dotnet=134),
    "stack-overflow": Ending("stack-overflow", java=None, dotnet=134),
    "SIGINT": Ending("wait", java=130, dotnet=130, signal=SIGINT),
    "SIGTERM": Ending("wait", java=143, dotnet=143, signal=SIGTERM),
    "SIGHUP": Ending("wait", java=129, dotnet=129, signal=SIGHUP),
}
RUNTIMES = ("java", "dotnet")


def on_each_runtime(*names):
    """Pairs of a runtime and an ending that it has."""
    return [
        (runtime, name)
        for runtime in RUNTIMES
        for name in names
        if getattr(ENDINGS[name], runtime) is not None
    ]
