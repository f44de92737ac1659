"""Sets the two counts side by side: the calls in the ledger, and the work that the devices reported.

A call and its work lie at about the same place in their files. So each piece of one file is matched with
the few pieces of the other that have keys near its own, and memory does not grow with the run.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from interop_prof.machine.cores import side_by_side
from interop_prof.spool.reader import ProcessSpool, Records

Array = np.ndarray[Any, Any]
Columns = dict[str, Array]
NO_KEY = np.uint64(2**64 - 1)
PIECE = 1 << 15
"""Records that one core takes at a time."""
PIECES_KEPT = 24
NEAR_BITS = np.uint64(12)


def _in_pieces(columns_of: Callable[[Records], Columns], records: Records) -> Columns:
    pieces = side_by_side(
        columns_of, [records[first : first + PIECE] for first in range(0, len(records), PIECE)]
    )
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def _keys(records: Records) -> Array:
    """What joins a call to its work. A gap in the spool joins nothing."""
    keys: Array = records["api"].astype("u8") << 32 | records["correlation"]
    keys[records["valid"] != 1] = NO_KEY
    return keys


def _neighbourhoods(keys: Array) -> set[int]:
    near = keys[keys != NO_KEY] >> NEAR_BITS
    return {*near[:1].tolist(), *np.unique(near[1:][near[1:] != near[:-1]]).tolist()}


class _Index:
    """Finds one kind of record by its key, and gives one value of each."""

    def __init__(self, spool: ProcessSpool, kind: str, value_of: Callable[[Records], Array]) -> None:
        @lru_cache(PIECES_KEPT)
        def read(first: int) -> tuple[Array, Array]:
            records = spool.piece(kind, first, PIECE)
            keys = _keys(records)
            order = keys.argsort(kind="stable")[: np.count_nonzero(keys != NO_KEY)]
            return keys[order], value_of(records)[order]

        self._read, self._pieces = read, defaultdict[int, list[int]](list)
        firsts = range(0, spool.count(kind), PIECE)
        found = side_by_side(lambda first: _neighbourhoods(read(first)[0]), firsts)
        for first, neighbourhoods in zip(firsts, found, strict=True):
            for each in neighbourhoods:
                self._pieces[each].append(first)

    def near(self, keys: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For each piece: which of these keys it may have, its own keys in order, and their values."""
        for first in sorted(
            {first for each in _neighbourhoods(keys) for first in self._pieces.get(each, ())}
        ):
            known, values = self._read(first)
            yield np.flatnonzero((keys >= known[0]) & (keys <= known[-1])), known, values


def deliveries(spool: ProcessSpool) -> Iterator[tuple[Records, Columns]]:
    """Each batch of calls, with how many records of work each has, and how many of them have a time."""
    index = _Index(spool, "work", lambda work: (work["start"] > 0) & (work["end"] >= work["start"]))

    def columns_of(calls: Records) -> Columns:
        keys, counts = _keys(calls), np.zeros((2, len(calls)), np.int64)
        for rows, known, has_time in index.near(keys):
            firsts, ends = (known.searchsorted(keys[rows], side) for side in ("left", "right"))
            timed_before = np.append(0, has_time.cumsum())
            counts[0][rows] += ends - firsts
            counts[1][rows] += timed_before[ends] - timed_before[firsts]
        delivered, timed = np.minimum(counts, 0xFFFF).astype("u2")
        return {"wanted": keys != NO_KEY, "timed": timed, "delivered": delivered}

    return ((calls, _in_pieces(columns_of, calls)) for calls in spool.batches("call"))


def callers(spool: ProcessSpool) -> Iterator[tuple[Records, Columns]]:
    """Each batch of work, with whether each has a call, and that call's stack."""
    index = _Index(spool, "call", lambda calls: calls["stack"])

    def columns_of(work: Records) -> Columns:
        keys = _keys(work)
        found, stacks = np.zeros(len(keys), bool), np.zeros(len(keys), "u4")
        for rows, known, their_stacks in index.near(keys):
            places = known.searchsorted(keys[rows])
            hits = known[places] == keys[rows]
            found[rows[hits]], stacks[rows[hits]] = True, their_stacks[places[hits]]
        return {"wanted": keys != NO_KEY, "has_call": found, "stack": stacks}

    return ((work, _in_pieces(columns_of, work)) for work in spool.batches("work"))
