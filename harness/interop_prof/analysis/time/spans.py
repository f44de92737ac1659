"""Gives each moment of a process to the first kind of recorded span that covers it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from interop_prof.analysis.slices import cuts, grouped
from interop_prof.analysis.time.cover import Cover, without_overlaps
from interop_prof.analysis.time.results import Part
from interop_prof.analysis.time.scope import Owners, Scope
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("account", Path(__file__).parent)
LEVELS: Sequence[Part] = ("kernels", "copies", "profiler", "gc-pause", "compiling", "driver")
"""In order of precedence. account.sql numbers them."""
FIRST_ON_THE_HOST = "profiler"
MOST_CALLS = 50_000
"""In one slice, with as many rows of work."""
SLICES_AT_ONCE = 4
LONG_NS = 100_000_000
NEIGHBOUR_NS = 100_000

Stretch = tuple[int, int]
Rows = Sequence[Array]
"""The columns of the query `spans`, less the process."""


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

    def include(self, other: "Measured") -> None:
        self.free_ns += other.free_ns
        self.overlap_ns += other.overlap_ns
        self.free_before += other.free_before
        self.is_free |= other.is_free
        self.totals.update(other.totals)

    def _add_level(self, cover: Cover, part: Part, starts: Array, ends: Array, stacks: Array) -> Cover:
        order, starts, ends = without_overlaps(starts, ends)
        hidden = cover.within(starts, ends)
        self.overlap_ns += int(hidden.sum()) if part == "copies" else 0
        totals = np.bincount(stacks[order], ends - starts - hidden)
        self.totals.update({(part, int(stack)): round(totals[stack]) for stack in np.flatnonzero(totals)})
        return cover.plus(starts, ends)


class Spans:
    """Those of one slice of a process's time. With owners, work has its call's thread and time."""

    def __init__(self, columns: Rows, since: int, until: int) -> None:
        inside = (columns[3] < until) & (columns[4] > since)
        own: Rows = columns if inside.all() else [column[inside] for column in columns]
        self._level, self._thread, self._called, start, end, stack = own
        self.start, self.end, self.stack = np.maximum(start, since), np.minimum(end, until), stack.copy()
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


def read_spans(
    run: Connection, processes: range, stretch: Stretch, with_owners: bool, only: str = "true"
) -> dict[int, Rows]:
    """Those that overlap the stretch, by process."""
    work, (since, until) = QUERIES["owned_work" if with_owners else "work"], stretch
    query = QUERIES["spans"].format(
        work=work, first=processes[0], last=processes[-1], since=since, until=until, only=only
    )
    process, *columns = map(np.asarray, run.execute(query).fetchnumpy().values())
    nothing = [column[:0] for column in columns]
    return defaultdict(lambda: nothing, grouped(process, columns))


def measure_in_slices(
    run: Connection, process: int, count: int, stretches: Sequence[Stretch], wanted: Sequence[Measured]
) -> None:
    """For a large process. Its few long spans are read once, so that a slice can skip all older rows."""
    processes, with_owners = range(process, process + 1), any(each.scope for each in wanted)
    is_long = f"duration_ns > {LONG_NS} OR duration_ns IS NULL"
    long = read_spans(run, processes, (stretches[0][0], stretches[-1][1]), with_owners, is_long)[process]

    def measure(stretch: Stretch) -> list[Measured]:
        is_short = f"duration_ns <= {LONG_NS} AND start_ns >= {stretch[0] - LONG_NS}"
        with run.cursor() as own:
            rows = read_spans(own, processes, stretch, with_owners, is_short)[process]
        spans = Spans([*map(np.append, long, rows)] if len(long[0]) else rows, *stretch)
        parts = [Measured(each.scope, each.moments) for each in wanted]
        for part in parts:
            part.add(spans)
        return parts

    times = cuts(run, QUERIES["starts"].format(process=process), count, 2 * MOST_CALLS)
    with ThreadPoolExecutor(SLICES_AT_ONCE) as pool:
        for parts in _in_turn(pool.submit(measure, each) for each in _slices(stretches, times)):
            for whole, part in zip(wanted, parts, strict=True):
                whole.include(part)


def _in_turn(futures: Iterable[Future[list[Measured]]]) -> Iterator[list[Measured]]:
    """Begins only a few ahead, so that an interruption need not wait for the rest."""
    begun: deque[Future[list[Measured]]] = deque()
    for future in futures:
        begun.append(future)
        if len(begun) > SLICES_AT_ONCE:
            yield begun.popleft().result()
    yield from (future.result() for future in begun)


def _slices(stretches: Sequence[Stretch], times: Sequence[int]) -> Iterator[Stretch]:
    for since, until in stretches:
        yield from pairwise([since, *(time for time in times if since < time < until), until])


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
