"""Explains the change in elapsed time: by part, by method and line, and against the noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from interop_prof.analysis.time.results import PARTS, Account, Part
from interop_prof.comparison.alike import made_alike
from interop_prof.comparison.methods import LineShift, MethodShift, method_shifts
from interop_prof.comparison.noise import (
    Sampling,
    Shift,
    allowance,
    noise_beside_turns,
    noise_of_code,
    sampled_ns,
)
from interop_prof.comparison.ranges import RangeShift
from interop_prof.comparison.sides import Side
from interop_prof.reports.text.account import part_name

LEAST_SHARE = 0.01
"""Of the longer run. A smaller change is not worth a row."""
LEAST_CAUSE = 0.2
"""Of a part's change. A method with less does not explain it."""
LEAST_COVER = 0.25
"""Of the old run. A repeated range with less says little about the whole."""


@dataclass(frozen=True)
class PartShift(Shift):
    part: Part
    name: str


@dataclass(frozen=True)
class Cause:
    """The part that moved furthest the way that the whole did, and the code that did so within it."""

    part: PartShift
    method: MethodShift | None
    line: LineShift | None


@dataclass(frozen=True)
class Elapsed(Shift):
    """Each list has its largest change first."""

    gauge: RangeShift | None
    """The repeated range whose turns gave the noise."""
    parts: list[PartShift]
    methods: list[MethodShift]

    def is_notable(self, change_ns: int | None) -> bool:
        return abs(change_ns or 0) >= max(LEAST_SHARE * max(self.old_ns, self.new_ns), 1)

    @property
    def notable_methods(self) -> list[MethodShift]:
        """Those that moved, or in which a line did. Those beyond their noise come first."""
        notable = [
            method
            for method in self.methods
            if self.is_notable(method.change_ns)
            or any(line.status == "changed" and self.is_notable(line.change_ns) for line in method.lines)
        ]
        return sorted(notable, key=lambda method: method.status != "changed")

    @property
    def suspect(self) -> PartShift | None:
        """A part that edits seldom change, and that has a tenth of the change. It hints at the machine."""
        parts = (each for each in self.parts if each.part in ("start-up", "compiling"))
        moved = (each for each in parts if each.status == "changed" and self.change_ns)
        return next((each for each in moved if each.change_ns / self.change_ns >= 0.1), None)

    @property
    def cause(self) -> Cause | None:
        if not self.change_ns:
            return None
        sign = 1 if self.change_ns > 0 else -1
        part = max(self.parts, key=lambda each: sign * each.change_ns)
        method = max(self.methods, key=lambda each: sign * each.parts.get(part.part, 0), default=None)
        if not method or method.parts.get(part.part, 0) / part.change_ns < LEAST_CAUSE:
            return Cause(part, None, None)
        return Cause(part, method, max(method.lines, key=lambda each: sign * each.parts.get(part.part, 0)))


def explain_elapsed(old: Side, new: Side, ranges: Sequence[RangeShift]) -> Elapsed | None:
    if not (old.account and new.account):
        return None
    before, after = made_alike(old.account, new.account)
    samplings = _sampling(old, before), _sampling(new, after)
    if new.selection.within is None:
        gauge, noise_ns = _noise(before, ranges)
    else:  # The elapsed time is then a method's, which is only as exact as its samples.
        gauge, noise_ns = None, noise_of_code(before.parts, after.parts, samplings)
    methods = method_shifts(before.lines, after.lines, samplings)
    return Elapsed(before.elapsed_ns, after.elapsed_ns, noise_ns, gauge, _parts(before, after), methods)


def _sampling(side: Side, account: Account) -> Sampling:
    return Sampling(side.period_ns, sampled_ns(account.parts) if side.selection.within is None else math.inf)


def _parts(old: Account, new: Account) -> list[PartShift]:
    shifts = (
        PartShift(
            old.parts[part], new.parts[part], allowance({part: old.parts[part]}), part, part_name(old, part)
        )
        for part in PARTS
    )
    return sorted(shifts, key=lambda shift: -abs(shift.change_ns))


def _noise(old: Account, ranges: Sequence[RangeShift]) -> tuple[RangeShift | None, int]:
    """By the repeated range that covers most. What its slow turns add to the median is not covered."""
    gauge, covered_ns, share = None, 0, 0.0
    for each in ranges:
        if each.old and (median := each.median) and median.noise_ns is not None:
            time = min(each.old.count * median.old_ns, each.old.total_ns, old.elapsed_ns)
            if time > max(covered_ns, LEAST_COVER * old.elapsed_ns):
                gauge, covered_ns, share = each, time, median.noise_ns / median.old_ns
    return gauge, round(share * covered_ns) + noise_beside_turns(old.parts, covered_ns)
