"""How far a time may move between two runs of one build, by docs/guides/did-my-change-help.md."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from interop_prof.analysis.spreads import Turns
from interop_prof.analysis.time.results import Part
from interop_prof.comparison.changes import STANDARD_ERRORS

DRIFT, STEADY, ERRATIC = 0.02, 0.05, 0.25
"""Shares of the old time. One pair of runs cannot measure what varies between runs, so these are set."""
STEADY_PARTS: tuple[Part, ...] = ("kernels", "copies", "host", "waiting")
SAMPLED_PARTS: tuple[Part, ...] = ("start-up", "host", "waiting")
FEWEST_TURNS = 5

Times = Mapping[Part, int]


@dataclass(frozen=True)
class Shift:
    """A time in each run."""

    old_ns: int
    new_ns: int
    noise_ns: int | None
    """None if there is nothing to judge by."""

    @property
    def change_ns(self) -> int:
        return self.new_ns - self.old_ns

    @property
    def percent(self) -> float | None:
        return 100 * self.change_ns / self.old_ns if self.old_ns else None

    @property
    def status(self) -> Literal["same", "no-spread", "within-noise", "changed"]:
        if not self.change_ns:
            return "same"
        if self.noise_ns is None:
            return "no-spread"
        return "within-noise" if abs(self.change_ns) <= self.noise_ns else "changed"


def allowance(old: Times) -> int:
    return round(sum(time * (STEADY if part in STEADY_PARTS else ERRATIC) for part, time in old.items()))


def sampled_ns(times: Times) -> int:
    return sum(times.get(part, 0) for part in SAMPLED_PARTS)


@dataclass(frozen=True)
class Sampling:
    """Of one run."""

    period_ns: float
    total_ns: float
    """Of all that was sampled. It is infinite where that is not known."""

    def error_ns(self, times: Times) -> float:
        """The standard error of a share of the samples. One that has none could have had one."""
        time = sampled_ns(times)
        return math.sqrt(self.period_ns * max(time * (1 - time / max(self.total_ns, 1)), self.period_ns))


def noise_of_code(old: Times, new: Times, samplings: tuple[Sampling, Sampling]) -> int:
    """For a method or a line."""
    errors = (
        [samplings[0].error_ns(old), samplings[1].error_ns(new)] if sampled_ns(old) or sampled_ns(new) else []
    )
    return round(math.hypot(allowance(old), STANDARD_ERRORS * math.hypot(*errors)))


def noise_of_turn(old: Turns, new: Turns) -> int | None:
    """For the median turn. Turns of several sizes look like a wide spread, so there is a cap."""
    if min(old.count, new.count) < FEWEST_TURNS:
        return None
    spread = STANDARD_ERRORS * math.hypot(old.error_ns, new.error_ns)
    return round(min(math.hypot(spread, DRIFT * old.median_ns), ERRATIC * old.median_ns))


def noise_beside_turns(old: Times, covered_ns: int) -> int:
    """For what a repeated range leaves of the old run, which is taken to be its erratic parts first."""
    rest = sum(old.values()) - covered_ns
    erratic = min(rest, sum(time for part, time in old.items() if part not in STEADY_PARTS))
    return round(ERRATIC * erratic + STEADY * (rest - erratic))
