"""Sets the two counts side by side: the calls in the ledger, and the work that the devices reported."""

from typing import Any

import numpy as np

from interop_prof.spool.reader import ProcessSpool, Records

Array = np.ndarray[Any, Any]


def _keys(records: Records) -> Array:
    keys: Array = records["api"].astype("u8") << 32 | records["correlation"]
    return keys


def _joined(parts: list[Array], dtype: str) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts])


def _occurrences(keys: Array, among: Array) -> Array:
    counts = among.searchsorted(keys, "right") - among.searchsorted(keys, "left")
    return np.minimum(counts, 0xFFFF).astype("u2")  # type: ignore[no-any-return]


class Deliveries:
    """How many records of work each call has, and how many of them have a time."""

    def __init__(self, spool: ProcessSpool) -> None:
        timed, untimed = [], []
        for work in spool.batches("work"):
            keys, has_time = _keys(work), (work["start"] > 0) & (work["end"] >= work["start"])
            timed.append(keys[has_time])
            untimed.append(keys[~has_time])
        self._timed, self._untimed = _joined(timed, "u8"), _joined(untimed, "u8")
        self._timed.sort()
        self._untimed.sort()

    def of(self, calls: Records) -> dict[str, Array]:
        keys = _keys(calls)
        timed = _occurrences(keys, self._timed)
        return {"timed": timed, "delivered": np.maximum(timed, timed + _occurrences(keys, self._untimed))}


class Callers:
    """The call behind each record of work."""

    def __init__(self) -> None:
        self._keys: list[Array] = []
        self._stacks: list[Array] = []

    def add(self, calls: Records, delivered: Array) -> None:
        self._keys.append(_keys(calls)[delivered > 0])
        self._stacks.append(calls["stack"][delivered > 0])

    def close(self) -> None:
        """Called between the last `add` and the first `of`. A last key makes every search land on a row."""
        keys = _joined([*self._keys, np.array([2**64 - 1], "u8")], "u8")
        order = keys.argsort(kind="stable")
        self._keys, self._stacks = [keys[order]], [_joined([*self._stacks, np.zeros(1, "u4")], "u4")[order]]

    def of(self, work: Records) -> tuple[Array, Array]:
        """Whether each has a call, and that call's stack."""
        keys = _keys(work)
        rows = self._keys[0].searchsorted(keys)
        found = self._keys[0][rows] == keys
        return found, np.where(found, self._stacks[0][rows], 0)
