"""Sequences of steps, held as numbers, since a run repeats a few steps millions of times."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from interop_prof.baselines.folding import Numbers, unfold
from interop_prof.baselines.steps import DECLARATIONS, Masks, Step, blurred, masked, without

ORDERED, THREAD, ANY_ORDER, ANYWHERE = KINDS = "sequence", "thread", "any order", "anywhere"
"""A stream's work; one thread's part of a shared stream; a stream that a pool shares; what has no stream."""


@dataclass(eq=False)
class Sequence:
    kind: str
    steps: Numbers
    """Places in the catalogue's steps."""
    entries: "array[int]" = field(default_factory=lambda: array("I"))
    """Of a run's sequence, places in the catalogue's entries."""
    threads: int = 1
    tasks: list[int] = field(default_factory=list)
    """Where each starts, if it is made of tasks that may have come in any order."""
    count: int = 1


class Catalogue:
    """Numbers the steps of a baseline and of a run alike, less what the baseline masks and ignores."""

    def __init__(self, masks: Masks, ignored: frozenset[str] = frozenset()) -> None:
        self.masks, self.ignored = masks, ignored
        self.steps: list[Step] = []
        self._numbers: dict[Step, int] = {}
        self._entries: dict[tuple[Step, str | None], int | None] = {}
        self._entry_steps, self._entry_sites = array("I"), list[str | None]()
        self._table = np.empty(0, np.uint8)
        self.builds: dict[str, str] = {}
        """The line that built each module."""

    def number(self, step: Step) -> int | None:
        if not (kept := without(masked(step, self.masks), self.ignored)):
            return None
        if self._numbers.setdefault(kept, len(self.steps)) == len(self.steps):
            self.steps.append(kept)
        return self._numbers[kept]

    def entry(self, step: Step, site: str | None) -> int | None:
        """A step with the line behind it."""
        if (step, site) not in self._entries:
            number = self.number(step)
            self._entries[step, site] = None if number is None else len(self._entry_sites)
            self._entry_steps.append(number or 0)
            self._entry_sites.append(site)
        return self._entries[step, site]

    def site(self, sequence: Sequence, index: int) -> str | None:
        return (
            self._entry_sites[sequence.entries[min(index, len(sequence.entries) - 1)]]
            if sequence.entries
            else None
        )

    def step_of(self, entry: int) -> Step:
        return self.steps[self._entry_steps[entry]]

    def site_of(self, entry: int) -> str | None:
        return self._entry_sites[entry]

    def buffers_of(self, entry: int) -> list[str]:
        return re.findall(r"\b(?:alloc|address)\d+", str(self.step_of(entry)))

    def is_command(self, entry: int) -> bool:
        return self.step_of(entry).kind not in DECLARATIONS

    def steps_of(self, entries: "array[int]") -> Numbers:
        if len(self._table) != len(self._entry_steps):
            self._table = np.array(self._entry_steps, np.min_scalar_type(len(self.steps)))
        steps = np.empty(len(entries), self._table.dtype)
        for start in range(0, len(entries), 1 << 20):  # Indexing takes eight bytes for each.
            steps[start : start + (1 << 20)] = self._table[
                np.frombuffer(entries[start : start + (1 << 20)], np.uint32)
            ]
        return steps

    def observed(self, kind: str, entries: "array[int]") -> Sequence:
        if kind in (ANY_ORDER, ANYWHERE):
            entries = self._sorted(entries, lambda entry: self._entry_steps[entry])
        return Sequence(kind, self.steps_of(entries), entries)

    def expected(self, kind: str, items: Iterable[Any], count: int = 1) -> Sequence:
        numbers = unfold(list(items), self.number)
        numbers = self._sorted(numbers, int) if kind in (ANY_ORDER, ANYWHERE) else numbers
        return Sequence(
            kind, np.frombuffer(numbers, np.uint32).astype(np.min_scalar_type(len(self.steps))), count=count
        )

    def contents(self, sequence: Sequence) -> dict[Step, int]:
        """How often it has each step, whatever their order."""
        found: dict[Step, int] = {}
        for number, count in tally(sequence.steps).items():
            step = blurred(self.steps[number])
            found[step] = found.get(step, 0) + count
        return found

    def _sorted(self, values: "array[int]", number: Any) -> "array[int]":
        counts, result = tally(np.frombuffer(values, np.uint32)), array("I")
        for value in sorted(counts, key=lambda each: str(self.steps[number(each)])):
            result += array("I", [value]) * counts[value]
        return result


def tally(numbers: Numbers) -> dict[int, int]:
    counts: dict[int, int] = {}
    for start in range(0, len(numbers), 1 << 20):
        values, times = np.unique(numbers[start : start + (1 << 20)], return_counts=True)
        for value, count in zip(values.tolist(), times.tolist(), strict=True):
            counts[value] = counts.get(value, 0) + count
    return counts
