"""Numbers the rows of stacks with NumPy, since there are too many for Python's loops."""

from collections.abc import Sequence

import numpy as np

from interop_prof.runfile.correlation import Array


def paired(high: Array, low: Array) -> Array:
    """Two 32-bit numbers as one, which sorts as the pair does."""
    pairs: Array = high.astype(np.uint64)
    pairs <<= np.uint64(32)
    pairs |= low.astype(np.uint32)
    return pairs


def numbered(*columns: Array) -> Array:
    """Gives equal rows the same number, from 0. It sorts one key, packed from the columns."""
    key = np.zeros(len(columns[0]), np.uint64)
    for column in (each.astype(np.uint32) for each in columns):
        width = int(column.max(initial=0)).bit_length()
        if int(key.max(initial=0)).bit_length() + width > 64:
            key = _ranks(key).astype(np.uint64)
        key <<= np.uint64(width)
        key |= column
    return _ranks(key)


def _ranks(key: Array) -> Array:
    """NumPy's own `return_inverse` takes five times the memory."""
    ordered = np.sort(key)
    distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
    del ordered
    return distinct.searchsorted(key).astype(np.uint32)


def ids(texts: Sequence[str]) -> Array:
    """Gives equal texts the same number."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(text, len(seen)) for text in texts], np.uint32)


def bounds(stack: Array) -> Array:
    """Where each stack begins, and where the last ends."""
    return np.flatnonzero(np.diff(stack.astype(np.int64), prepend=-1, append=-1))


def counting(counts: Array) -> Array:
    """0, 1, 0, 1, 2 for the counts 2 and 3."""
    places: Array = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return places.astype(np.int32)
