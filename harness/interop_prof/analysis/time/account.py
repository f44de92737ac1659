"""Splits each process's life into parts, and adds the processes up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from interop_prof.analysis.sites import Sites
from interop_prof.analysis.time.lines import lines_of
from interop_prof.analysis.time.results import PARTS, Account, Part, Samples, Share
from interop_prof.analysis.time.rounds import Rounds
from interop_prof.analysis.time.spans import QUERIES, Stretch, measure
from interop_prof.runfile.sql import Connection, records


@dataclass(frozen=True)
class Life:
    """On the process's own clock."""

    process: int
    since: int
    until: int
    """These two are within the selection."""
    ready: int
    ending: int
    captures: list[int] | None
    """With --capture-range, the times at which recording started and stopped, by turns."""

    @property
    def stretches(self) -> list[Stretch]:
        edges = [self.since] if self.captures is None else self.captures
        clipped = np.clip([*edges, self.until], self.since, self.until).tolist()
        return list(zip(clipped[::2], clipped[1::2], strict=False))


def take_account(run: Connection, sites: Sites) -> Account | None:
    """Of the processes whose life was recorded. None if there is none."""
    if not (lives := records(run, QUERIES["Life"], Life)):
        return None
    shares, overlap_ns = [], 0
    for life in lives:
        totals, overlap = _split(run, life)
        shares += [Share(life.process, stack, part, time) for (part, stack), time in totals.items() if time]
        overlap_ns += overlap
    [(tracing_ns, is_sampled, *counts)] = run.execute(QUERIES["counts"]).fetchall()
    parts = {part: sum(share.total_ns for share in shares if share.part == part) for part in PARTS}
    samples = Samples(*counts) if is_sampled else None
    return Account(len(lives), parts, overlap_ns, tracing_ns, samples, lines_of(run, sites, shares), shares)


def _split(run: Connection, life: Life) -> tuple[Counter[tuple[Part, int]], int]:
    rounds = Rounds(run, life.process)
    moments = np.append(rounds.times, [life.ready, max(life.ending, life.ready)])
    found = measure(run, life.process, life.stretches, moments)
    ready, ending = found.free_before[-2:].tolist()

    def sampled(since: int, until: int) -> Iterator[tuple[tuple[Part, int], int]]:
        yield from rounds.share(found.free_before[:-2], found.is_free[:-2], since, until).items()

    for (_, stack), time in sampled(0, ready):
        found.totals["start-up", stack] += time
    found.totals.update(dict(sampled(ready, ending)))
    found.totals["shutdown", 0] += found.free_ns - ending
    return found.totals, found.overlap_ns
