"""Shares out a process's free time among its samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from interop_prof.analysis.slices import grouped
from interop_prof.analysis.time.results import Part
from interop_prof.analysis.time.scope import Owners, Scope
from interop_prof.analysis.time.spans import QUERIES
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection

OWN = 2
"""The worth of a stack that has the user's code, or could not be walked. Any other has 1, and none 0."""


def read_samples(run: Connection, first: int, last: int) -> dict[int, "SampleRows"]:
    """Of each process from `first` to `last`."""
    found = run.execute(QUERIES["samples"], [first, last]).fetchnumpy()
    columns = {name: np.asarray(column) for name, column in found.items()}
    nothing = SampleRows({name: column[:0] for name, column in columns.items()})
    own = grouped(columns["process"], list(columns.values()))
    return defaultdict(
        lambda: nothing, {key: SampleRows(dict(zip(columns, rows, strict=True))) for key, rows in own}
    )


class SampleRows:
    """Those of one process."""

    def __init__(self, rows: Mapping[str, Array]) -> None:
        self._rows = rows

    @cached_property
    def _owners(self) -> tuple[Owners, Array, Array]:
        threads, times = self._rows["thread"], self._rows["start_ns"]
        return (
            Owners(threads, times, np.flatnonzero(threads)),
            np.flatnonzero(threads == 0),
            times[threads == 0],
        )

    def rounds(self, scope: Scope | None) -> "Rounds":
        if not scope:
            return Rounds(self._rows)
        owners, rounds, times = self._owners
        wanted = np.concatenate([rounds[:1], rounds[scope.time.places(times)], owners.rows(scope.stays)])
        found = Rounds(_where(self._rows, np.unique(wanted)))
        found.met_a_call &= ~found.has_a_sample  # The call may be that of a thread outside the scope.
        return found


class Rounds:
    """Says, for each round of sampling, which stacks its time goes to."""

    def __init__(self, rows: Mapping[str, Array]) -> None:
        is_round = rows["thread"] == 0
        self.times: Array = rows["start_ns"][is_round]
        self.met_a_call: Array = rows["running"][is_round]
        self._waiters = self._chosen_waiters(_where(rows, ~is_round & ~rows["running"] & (rows["worth"] > 0)))
        self._choose_runners(_where(rows, ~is_round & rows["running"]))

    @property
    def has_a_sample(self) -> Array:
        return np.asarray((self._runners > 0) | (self._waiters[0] > 0))

    def _chosen_waiters(self, waits: Mapping[str, Array]) -> Array:
        """Of the threads in the user's code, one that uses the GPU, and then the one that woke first."""
        stacks, worth = np.zeros((2, len(self.times)), np.int64)
        firsts = self.times.searchsorted(waits["start_ns"])
        lasts = np.maximum(self.times.searchsorted(waits["end_ns"]), firsts + 1)
        for row in np.lexsort((firsts, -lasts, waits["uses_gpu"], waits["worth"])):
            stacks[firsts[row] : lasts[row]] = waits["stack"][row]
            worth[firsts[row] : lasts[row]] = waits["worth"][row]
        return np.array([stacks, worth])

    def _choose_runners(self, runs: Mapping[str, Array]) -> None:
        """Threads that run only a library's code work for the line that waits, if there is one."""
        rounds, best = self.times.searchsorted(runs["start_ns"]), np.zeros(len(self.times), np.int64)
        np.maximum.at(best, rounds, runs["worth"])
        kept = (runs["worth"] == best[rounds]) & ((best[rounds] > 0) | (self._waiters[0, rounds] == 0))
        self._rounds = rounds[kept]
        is_for_waiter = (runs["worth"][kept] < OWN) & (self._waiters[1, self._rounds] == OWN)
        self._stacks = np.where(is_for_waiter, self._waiters[0, self._rounds], runs["stack"][kept])
        self._runners = np.bincount(self._rounds, minlength=len(self.times))

    def share(self, free_before: Array, is_free: Array, since: int, until: int) -> Counter[tuple[Part, int]]:
        """The free time between two amounts of it. A round stands for all of it up to the next such round."""
        usable = np.flatnonzero(is_free & ~self.met_a_call & (free_before >= since) & (free_before < until))
        weights = np.zeros(len(self.times))
        if len(usable):
            first = max(int(free_before[0]), since)
            weights[usable] = np.diff([first, *free_before[usable[1:]], until])
        totals = Counter(dict(self._totals(weights)))
        totals["host", 0] += until - since - totals.total()  # What came before the first round has no stack.
        return totals

    def _totals(self, weights: Array) -> Iterator[tuple[tuple[Part, int], int]]:
        parts: dict[Part, Array] = {
            "host": np.bincount(self._stacks, weights[self._rounds] / self._runners[self._rounds]),
            "waiting": np.bincount(self._waiters[0], np.where(self._runners == 0, weights, 0)),
        }
        for part, totals in parts.items():
            yield from (((part, int(stack)), int(totals[stack])) for stack in np.flatnonzero(totals))


def _where(rows: Mapping[str, Array], wanted: Array) -> dict[str, Array]:
    return {name: column[wanted] for name, column in rows.items()}
