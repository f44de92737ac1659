"""Cuts a long run into slices of time, so that an analysis holds only one or a few in memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection

SAMPLES_IN_A_SLICE = 200


def cuts(run: Connection, starts: str, count: int, most: int) -> list[int]:
    """Times with about `most` rows between them. `starts` is a query for `count` rows of `start_ns`."""
    if count <= most:
        return []
    stride = max(most // SAMPLES_IN_A_SLICE, 1)
    query = f"SELECT start_ns FROM ({starts}) WHERE hash(start_ns) % {stride} = 0 AND start_ns IS NOT NULL"
    sample = np.sort(run.execute(query).fetchnumpy()["start_ns"])
    return sorted(set(sample[most // stride :: most // stride].tolist()))


def grouped(keys: Array, columns: Sequence[Array]) -> Iterator[tuple[int, list[Array]]]:
    """The rows of each key, in the order that they had."""
    if len(keys) and (keys == keys[0]).all():
        yield int(keys[0]), list(columns)
    elif len(keys):
        order = keys.argsort(kind="stable")
        edges = np.flatnonzero(keys[order][1:] != keys[order][:-1]) + 1
        for first, end in pairwise([0, *edges.tolist(), len(keys)]):
            yield int(keys[order[first]]), [column[order[first:end]] for column in columns]
