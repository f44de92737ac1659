"""Medians with their spread, and Markdown tables."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

Samples = dict[str, Any]
"""What a part measured, as it goes into the JSON file."""
MISSING = "-"


def median(values: Sequence[float]) -> float | None:
    return statistics.median(values) if values else None


def number(value: float | None, digits: int = 2, unit: str = "") -> str:
    return MISSING if value is None else f"{value:,.{digits}f}{unit}"


def spread(values: Sequence[float], digits: int = 2) -> str:
    """The median, and the quartiles in parentheses."""
    if len(values) < 2:
        return number(median(values), digits)
    low, middle, high = (number(each, digits) for each in statistics.quantiles(values, method="inclusive"))
    return f"{middle} ({low} to {high})"


def confidence(values: Sequence[float], digits: int) -> str:
    """The two samples between which the true median lies, 19 times in 20, whatever their distribution."""
    rank = int(len(values) / 2 - 0.98 * math.sqrt(len(values)))
    if rank < 1:
        return MISSING
    ordered = sorted(values)
    return f"{number(ordered[rank - 1], digits)} to {number(ordered[-rank], digits)}"


def rotated(items: list[Any], turn: int) -> list[Any]:
    """Each pass through the rotations also reverses them, so that none always follows the same one."""
    laps, first = divmod(turn, len(items) or 1)
    order = items[first:] + items[:first]
    return order[::-1] if laps % 2 else order


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(row), "|")
    print()
