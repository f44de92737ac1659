"""Splits each process's life into parts, and adds the processes up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from interop_prof.analysis.selection import Selection
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.time import spans
from interop_prof.analysis.time.lines import lines_of
from interop_prof.analysis.time.results import Account, Part, Samples, Share, Split
from interop_prof.analysis.time.rounds import Rounds, SampleRows, read_samples
from interop_prof.analysis.time.scope import Scopes, read_scopes
from interop_prof.analysis.time.spans import QUERIES, Measured, Rows, Spans, Stretch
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
    rows: int
    """Its calls, work and samples."""

    @property
    def stretches(self) -> list[Stretch]:
        edges = [self.since] if self.captures is None else self.captures
        clipped = np.clip([*edges, self.until], self.since, self.until).tolist()
        return list(zip(clipped[::2], clipped[1::2], strict=False))


def take_account(run: Connection, sites: Sites, selection: Selection) -> Account | None:
    """Of the processes whose life was recorded. None if there is none."""
    scopes = None if selection.range is None else read_scopes(run, "FROM internal.chosen_stays")[0]
    [whole] = split(run, selection, [scopes])
    if not whole.processes:
        return None
    [(tracing_ns, is_sampled, *counts)] = run.execute(QUERIES["counts"]).fetchall()
    samples, lines = Samples(*counts) if is_sampled else None, lines_of(run, sites, whole.shares)
    return Account(whole.processes, whole.parts, whole.overlap_ns, tracing_ns, samples, lines, whole.shares)


def split(run: Connection, selection: Selection, wanted: Sequence[Scopes | None]) -> list[Split]:
    """The time of each within the selection, in one pass over the run. None is all of every process."""
    found = [Split() for _ in wanted]
    stacks = None if selection.within is None else set(run.execute("FROM internal.chosen_stacks").fetchall())
    for life, samples, rows in _read(run, with_owners=any(wanted)):
        parts = []
        for result, scopes in zip(found, wanted, strict=True):
            if scopes is None or life.process in scopes:
                scope = scopes[life.process] if scopes else None
                rounds = samples.rounds(scope)
                moments = np.append(rounds.times, [life.ready, max(life.ending, life.ready)])
                parts.append((result, rounds, Measured(scope, moments)))
        if parts and life.stretches:
            _measure(run, life, rows, [each for *_, each in parts])
        for result, rounds, measured in parts:
            result.processes += 1
            result.overlap_ns += measured.overlap_ns if stacks is None else 0
            result.shares += [
                Share(life.process, stack, part, time)
                for (part, stack), time in _with_free_time(measured, rounds).items()
                if time and (stacks is None or (life.process, stack) in stacks)
            ]
    return found


def _read(run: Connection, with_owners: bool) -> Iterator[tuple[Life, SampleRows, Rows | None]]:
    """A query takes milliseconds, so small processes are read together. A large one has no spans yet."""
    for lives in _groups(records(run, QUERIES["Life"], Life)):
        first, last = lives[0].process, lives[-1].process
        samples = read_samples(run, first, last)
        if lives[0].rows > 2 * spans.MOST_CALLS:
            yield lives[0], samples[first], None
        else:
            stretch = min(life.since for life in lives), max(life.until for life in lives)
            rows = spans.read_spans(run, range(first, last + 1), stretch, with_owners)
            yield from ((life, samples[life.process], rows[life.process]) for life in lives)


def _groups(lives: Sequence[Life]) -> list[list[Life]]:
    groups: list[list[Life]] = []
    rows = 0
    for life in lives:
        rows += life.rows
        if not groups or rows > 2 * spans.MOST_CALLS:
            groups.append([])
            rows = life.rows
        groups[-1].append(life)
    return groups


def _measure(run: Connection, life: Life, rows: Rows | None, wanted: Sequence[Measured]) -> None:
    if rows is None:
        spans.measure_in_slices(run, life.process, life.rows, life.stretches, wanted)
        return
    for stretch in life.stretches:
        found = Spans(rows, *stretch)
        for each in wanted:
            each.add(found)


def _with_free_time(found: Measured, rounds: Rounds) -> Counter[tuple[Part, int]]:
    ready, ending = found.free_before[-2:].tolist()

    def sampled(since: int, until: int) -> Iterator[tuple[tuple[Part, int], int]]:
        yield from rounds.share(found.free_before[:-2], found.is_free[:-2], since, until).items()

    for (_, stack), time in sampled(0, ready):
        found.totals["start-up", stack] += time
    found.totals.update(dict(sampled(ready, ending)))
    found.totals["shutdown", 0] += found.free_ns - ending
    return found.totals
