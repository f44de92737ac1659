"""Pairs the ranges of two runs by name."""

from dataclasses import dataclass

from interop_prof.analysis.spreads import Turns
from interop_prof.comparison.noise import ERRATIC, Shift, noise_of_turn
from interop_prof.comparison.sides import Side


@dataclass(frozen=True)
class RangeShift:
    """At least one side is there."""

    name: str
    old: Turns | None
    new: Turns | None

    @property
    def change_ns(self) -> int:
        return (self.new.total_ns if self.new else 0) - (self.old.total_ns if self.old else 0)

    @property
    def percent(self) -> float | None:
        return 100 * self.change_ns / self.old.total_ns if self.old else None

    @property
    def median(self) -> Shift | None:
        if not (self.old and self.new):
            return None
        return Shift(round(self.old.median_ns), round(self.new.median_ns), noise_of_turn(self.old, self.new))

    @property
    def status(self) -> str:
        if not (self.old and self.new and self.median):
            return "new" if self.new else "gone"
        if self.old.count != self.new.count:
            return "changed"
        # A few long stalls leave the median as it was.
        is_stalled = self.median.noise_ns is not None and abs(self.change_ns) > ERRATIC * self.old.total_ns
        return "changed" if is_stalled else self.median.status


def range_shifts(old: Side, new: Side) -> list[RangeShift]:
    before, after = ({turns.name: turns for turns in side.turns} for side in (old, new))
    shifts = (RangeShift(name, before.get(name), after.get(name)) for name in before | after)
    return sorted(shifts, key=lambda shift: -abs(shift.change_ns))
