"""Arithmetic on stretches of time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interop_prof.runfile.correlation import Array

_NOTHING = np.empty(0, np.int64)


def without_overlaps(starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The order of the spans by their starts, and in that order what each adds to those before it."""
    order = starts.argsort(kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    starts[1:] = np.maximum(starts[1:], reach[:-1])
    return order, starts, reach


@dataclass(frozen=True)
class Cover:
    """Spans that are in order, and do not overlap."""

    starts: Array
    ends: Array

    @staticmethod
    def nothing() -> "Cover":
        return Cover(_NOTHING, _NOTHING)

    def plus(self, starts: Array, ends: Array) -> "Cover":
        _, starts, ends = without_overlaps(np.append(self.starts, starts), np.append(self.ends, ends))
        return Cover(starts[ends > starts], ends[ends > starts])

    @cached_property
    def _totals(self) -> Array:
        return np.append(0, np.cumsum(self.ends - self.starts))

    def before(self, times: Array) -> Array:
        """How much is covered up to each time."""
        if not len(self.starts):
            return np.zeros_like(times)
        begun = self.starts.searchsorted(times, "right")
        unspent = np.where(begun > 0, np.maximum(self.ends[begun - 1] - times, 0), 0)
        return self._totals[begun] - unspent

    def within(self, starts: Array, ends: Array) -> Array:
        return self.before(ends) - self.before(starts)

    def places(self, times: Array) -> Array:
        """Of the times that are covered, among times that are in order."""
        firsts = times.searchsorted(self.starts)
        counts = times.searchsorted(self.ends) - firsts
        return np.asarray(np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts))

    def outside(self, since: int, until: int) -> tuple[Array, Array]:
        """The starts and ends of what is not covered between two times."""
        return np.append(since, self.ends).clip(since, until), np.append(self.starts, until).clip(
            since, until
        )
