"""Gives each moment of a process to the first kind of recorded span that covers it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from interop_prof.analysis.time.cover import Cover, without_overlaps
from interop_prof.analysis.time.results import Part
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("account", Path(__file__).parent)
LEVELS: Sequence[Part] = ("kernels", "copies", "profiler", "gc-pause", "compiling", "driver")
"""In order of precedence. account.sql numbers them."""
MOST_CALLS = 500_000
"""That are in memory at once."""
NEIGHBOUR_NS = 100_000

Stretch = tuple[int, int]


@dataclass
class Measured:
    """What is left after the spans is free: the GPU is idle, and no call or pause is under way."""

    free_before: Array
    """For each of the moments that were asked about."""
    is_free: Array
    free_ns: int = 0
    overlap_ns: int = 0
    totals: Counter[tuple[Part, int]] = field(default_factory=Counter)
    """By part and stack."""


def measure(run: Connection, process: int, stretches: Sequence[Stretch], moments: Array) -> Measured:
    """The stretches are in order, and so is the time that is counted."""
    found = Measured(np.zeros(len(moments), np.int64), np.zeros(len(moments), bool))
    for since, until in _slices(run, process, stretches):
        cover = _add_slice(found, _spans(run, process, since, until))
        reached = np.clip(moments, since, until)
        found.free_before += reached - since - cover.before(reached)
        found.is_free |= (moments >= since) & (moments < until) & (cover.within(reached, reached + 1) == 0)
        found.free_ns += until - since - int((cover.ends - cover.starts).sum())
    return found


def _slices(run: Connection, process: int, stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    [(calls,)] = run.execute(QUERIES["calls"].format(process=process)).fetchall()
    slices, cuts = calls // MOST_CALLS + 1, []
    if fractions := [step / slices for step in range(1, slices)]:
        [(cuts,)] = run.execute(QUERIES["cuts"].format(process=process, fractions=fractions)).fetchall()
    for since, until in stretches:
        yield from pairwise([since, *(cut for cut in cuts if since < cut < until), until])


def _spans(
    run: Connection, process: int, since: int, until: int
) -> Iterator[tuple[Part, Array, Array, Array]]:
    query = QUERIES["spans"].format(process=process, since=since, until=until)
    level, thread, start, end, stack = map(np.asarray, run.execute(query).fetchnumpy().values())
    _lend_stacks(np.flatnonzero(level == LEVELS.index("driver")), thread, start, end, stack)
    for number, part in enumerate(LEVELS):
        if len(rows := np.flatnonzero(level == number)):
            yield part, start[rows], end[rows], stack[rows]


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


def _add_slice(found: Measured, levels: Iterator[tuple[Part, Array, Array, Array]]) -> Cover:
    cover = Cover.nothing()
    for part, starts, ends, stacks in levels:
        order, starts, ends = without_overlaps(starts, ends)
        hidden = cover.within(starts, ends)
        found.overlap_ns += int(hidden.sum()) if part == "copies" else 0
        totals = np.bincount(stacks[order], ends - starts - hidden)
        found.totals.update({(part, int(stack)): round(totals[stack]) for stack in np.flatnonzero(totals)})
        cover = cover.plus(starts, ends)
    return cover
