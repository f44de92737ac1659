"""Gives each moment of a process to the first kind of recorded span that covers it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from interop_prof.analysis.time.cover import Cover, without_overlaps
from interop_prof.analysis.time.results import Part
from interop_prof.analysis.time.scope import Owners, Scope
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("account", Path(__file__).parent)
LEVELS: Sequence[Part] = ("kernels", "copies", "profiler", "gc-pause", "compiling", "driver")
"""In order of precedence. account.sql numbers them."""
FIRST_ON_THE_HOST = "profiler"
MOST_CALLS = 500_000
"""That are in memory at once."""
NEIGHBOUR_NS = 100_000

Stretch = tuple[int, int]


@dataclass
class Measured:
    """What is left after the spans is free: the GPU is idle, and no call or pause is under way."""

    scope: Scope | None
    """None is the whole process."""
    moments: Array
    free_ns: int = 0
    overlap_ns: int = 0
    totals: Counter[tuple[Part, int]] = field(default_factory=Counter)
    """By part and stack."""

    def __post_init__(self) -> None:
        self.free_before = np.zeros(len(self.moments), np.int64)
        self.is_free = np.zeros(len(self.moments), bool)

    def add(self, spans: "Spans") -> None:
        since, until, cover = spans.since, spans.until, Cover.nothing()
        for part, rows in zip(LEVELS, spans.rows(self.scope), strict=True):
            if (
                self.scope and part == FIRST_ON_THE_HOST
            ):  # A range's work counts even after the range has ended.
                cover = cover.plus(*self.scope.time.outside(since, until))
            if len(rows):
                cover = self._add_level(cover, part, spans.start[rows], spans.end[rows], spans.stack[rows])
        reached = np.clip(self.moments, since, until)
        self.free_before += reached - since - cover.before(reached)
        self.is_free |= (
            (self.moments == reached) & (reached < until) & (cover.within(reached, reached + 1) == 0)
        )
        self.free_ns += until - since - int((cover.ends - cover.starts).sum())

    def _add_level(self, cover: Cover, part: Part, starts: Array, ends: Array, stacks: Array) -> Cover:
        order, starts, ends = without_overlaps(starts, ends)
        hidden = cover.within(starts, ends)
        self.overlap_ns += int(hidden.sum()) if part == "copies" else 0
        totals = np.bincount(stacks[order], ends - starts - hidden)
        self.totals.update({(part, int(stack)): round(totals[stack]) for stack in np.flatnonzero(totals)})
        return cover.plus(starts, ends)


class Spans:
    """Those of one slice of a process's time. With owners, work has its call's thread and time."""

    def __init__(self, run: Connection, process: int, since: int, until: int, with_owners: bool) -> None:
        work = QUERIES["owned_work" if with_owners else "work"]
        query = QUERIES["spans"].format(work=work, process=process, since=since, until=until)
        columns = map(np.asarray, run.execute(query).fetchnumpy().values())
        self._level, self._thread, self._called, self.start, self.end, self.stack = columns
        self.since, self.until = since, until
        calls = np.flatnonzero(self._level == LEVELS.index("driver"))
        _lend_stacks(calls, self._thread, self.start, self.end, self.stack)

    @cached_property
    def _owners(self) -> tuple[Owners, Array]:
        """And the rows that hold up every thread."""
        is_common = np.isin(self._level, [LEVELS.index("profiler"), LEVELS.index("gc-pause")])
        return Owners(self._thread, self._called, np.flatnonzero(~is_common)), np.flatnonzero(is_common)

    def rows(self, scope: Scope | None) -> list[Array]:
        """Of each level."""
        if not scope:
            return [np.flatnonzero(self._level == level) for level in range(len(LEVELS))]
        owners, common = self._owners
        common = common[scope.time.within(self.start[common], self.end[common]) > 0]
        own = np.append(owners.rows(scope.stays), common)
        return [own[self._level[own] == level] for level in range(len(LEVELS))]


def measure(run: Connection, process: int, stretches: Sequence[Stretch], wanted: Sequence[Measured]) -> None:
    """The stretches are in order, and so is the time that is counted."""
    for since, until in _slices(run, process, stretches):
        spans = Spans(run, process, since, until, with_owners=any(each.scope for each in wanted))
        for each in wanted:
            each.add(spans)


def _slices(run: Connection, process: int, stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    [(calls,)] = run.execute(QUERIES["calls"].format(process=process)).fetchall()
    slices, cuts = calls // MOST_CALLS + 1, []
    if fractions := [step / slices for step in range(1, slices)]:
        [(cuts,)] = run.execute(QUERIES["cuts"].format(process=process, fractions=fractions)).fetchall()
    for since, until in stretches:
        yield from pairwise([since, *(cut for cut in cuts if since < cut < until), until])


def _lend_stacks(rows: Array, thread: Array, start: Array, end: Array, stack: Array) -> None:
    """A quick call has no stack, and goes with its thread's nearest call that has one."""
    if stack[rows].all() or not stack[rows].any():
        return
    rows = rows[np.lexsort((start[rows], thread[rows]))]
    lenders, borrowers = np.flatnonzero(stack[rows]), np.flatnonzero(stack[rows] == 0)
    place = lenders.searchsorted(borrowers)
    sides, own = rows[lenders[np.clip([place - 1, place], 0, len(lenders) - 1)]], rows[borrowers]
    gaps = np.maximum(start[own] - end[sides], start[sides] - end[own])
    gaps[thread[sides] != thread[own]] = NEIGHBOUR_NS
    stack[own] = np.where(gaps.min(axis=0) < NEIGHBOUR_NS, stack[np.choose(gaps.argmin(axis=0), sides)], 0)
