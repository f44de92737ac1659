"""The account of a run's time, or of a selection's."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

from interop_prof.analysis.profile import Site

Part = Literal[
    "start-up",
    "kernels",
    "copies",
    "compiling",
    "driver",
    "gc-pause",
    "host",
    "waiting",
    "shutdown",
    "profiler",
]
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(frozen=True, slots=True)
class Share:
    """What one stack has of one part. Time that has no stack has stack 0."""

    process: int
    stack: int
    part: Part
    total_ns: int


@dataclass
class Split:
    """Some time, by stack and part."""

    processes: int = 0
    overlap_ns: int = 0
    shares: list[Share] = field(default_factory=list)

    @property
    def parts(self) -> dict[Part, int]:
        return {part: sum(each.total_ns for each in self.shares if each.part == part) for part in PARTS}


@dataclass(frozen=True)
class Activity:
    """What a line was doing."""

    part: Part
    name: str | None
    """The kernel, the copy, the API function, or the library method that the line called."""
    in_binding: bool
    total_ns: int


@dataclass(frozen=True)
class TimedSite(Site):
    total_ns: int


@dataclass(frozen=True)
class Line(TimedSite):
    activities: list[Activity]
    callers: list[TimedSite]
    """Empty unless several lines of the user's lead here."""

    @property
    def parts(self) -> dict[Part, int]:
        totals: Counter[Part] = Counter()
        for activity in self.activities:
            totals[activity.part] += activity.total_ns
        return dict(totals.most_common())


@dataclass(frozen=True)
class Samples:
    taken: int
    failed: int
    """Their stacks could not be walked."""


@dataclass(frozen=True)
class Account:
    """Each list has its largest first."""

    processes: int
    parts: dict[Part, int]
    overlap_ns: int
    """In which copies ran beside kernels."""
    tracing_ns: int
    """An estimate of what tracing added to calls, which lies inside the other parts."""
    samples: Samples | None
    """None if no process was sampled. In one that was not, `host` includes waiting."""
    lines: list[Line]
    shares: list[Share]

    @property
    def elapsed_ns(self) -> int:
        return sum(self.parts.values())

    @property
    def host(self) -> list[TimedSite]:
        found = (
            TimedSite(each.method, each.file, each.line, each.parts.get("host", 0)) for each in self.lines
        )
        return sorted((each for each in found if each.total_ns), key=lambda each: -each.total_ns)
