"""The part of one process that some ranges own."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from interop_prof.analysis.time.cover import Cover
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection

EVERY_THREAD = 0


@dataclass(frozen=True)
class Scope:
    stays: Mapping[int, Cover]
    """By thread, as `internal.stays` gives them."""

    @cached_property
    def time(self) -> Cover:
        """In which any of the ranges was open."""
        starts, ends = zip(*((each.starts, each.ends) for each in self.stays.values()), strict=True)
        return Cover.nothing().plus(np.concatenate(starts), np.concatenate(ends))


Scopes = Mapping[int, Scope]
"""By process."""


def read_scopes(run: Connection, stays: str) -> dict[int, Scopes]:
    """By key. `stays` is a query that gives what `internal.stays` does."""
    query = f"SELECT key, process, thread, start_ns, end_ns FROM ({stays}) ORDER BY ALL"
    *names, starts, ends = map(np.asarray, run.execute(query).fetchnumpy().values())
    found: dict[int, dict[int, dict[int, Cover]]] = defaultdict(lambda: defaultdict(dict))
    for first, last in pairwise([*_firsts(*names), len(starts)]):
        key, process, thread = (int(column[first]) for column in names)
        found[key][process][thread] = Cover(starts[first:last], ends[first:last])
    return {key: {process: Scope(own) for process, own in each.items()} for key, each in found.items()}


def _firsts(*columns: Array) -> list[int]:
    """The rows that differ from the one before."""
    changes = np.flatnonzero(np.any([column[1:] != column[:-1] for column in columns], axis=0)) + 1
    return [0, *changes.tolist()] if len(columns[0]) else []


class Owners:
    """Finds the rows of a scope, by the thread and the time of each, without reading the others."""

    def __init__(self, threads: Array, times: Array, rows: Array) -> None:
        """Only `rows` can be found."""
        by_time = rows[times[rows].argsort(kind="stable")]
        by_thread = by_time[threads[by_time].argsort(kind="stable")]
        groups = np.split(by_thread, _firsts(threads[by_thread])[1:]) if len(rows) else []
        orders = {int(threads[own[0]]): own for own in groups} | {EVERY_THREAD: by_time}
        self._threads = {thread: (own, times[own]) for thread, own in orders.items()}

    def rows(self, stays: Mapping[int, Cover]) -> Array:
        found = [np.empty(0, np.int64)]
        for thread in stays.keys() & self._threads.keys():
            own, times = self._threads[thread]
            found.append(own[stays[thread].places(times)])
        return found[1] if len(found) == 2 else np.unique(np.concatenate(found))
