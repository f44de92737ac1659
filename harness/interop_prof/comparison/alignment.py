"""Finds each line's old self within one method, without the source.

An edit moves the lines below it by one amount, and keeps their order. So the pairing is the one, in order, in
which the pairs did most nearly the same, and a pair that moved as far as the pair above it counts for more.
"""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import NamedTuple

OUT_OF_STEP = 0.8
"""What is left of the worth of a pair that moved by another amount than the one above."""

Doings = Mapping[int, Counter[Hashable]]
"""For each line, the time of each thing that it did."""


class _Pairing(NamedTuple):
    worth: float = 0
    offset: int = 0
    pairs: tuple[tuple[int, int], ...] = ()


def align(old: Doings, new: Doings) -> dict[int, int]:
    """The new number of each old line that has one."""
    numbers = sorted(new)
    best = [_Pairing()] * (len(numbers) + 1)
    for before in sorted(old):
        above, best = best, [_Pairing()]
        for column, after in enumerate(numbers):
            paired = _extended(above[column], before, after, old[before] & new[after])
            best.append(max(above[column + 1], best[-1], paired, key=lambda pairing: pairing.worth))
    return dict(best[-1].pairs)


def _extended(pairing: _Pairing, before: int, after: int, shared: Counter[Hashable]) -> _Pairing:
    """The root lets several small lines that agree outweigh one large line."""
    worth = math.sqrt(shared.total())
    worth = worth + 1 if after - before == pairing.offset else worth * OUT_OF_STEP
    return _Pairing(pairing.worth + worth, after - before, (*pairing.pairs, (before, after)))
