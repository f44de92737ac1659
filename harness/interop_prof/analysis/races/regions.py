"""The bytes of one allocation that a command touches."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

ARRAY_PITCHES = (1 << 24, 1 << 44)
"""An array's layout is the driver's own, so it is given one with room for any row."""
ENDLESS = 1 << 62


class Region(NamedTuple):
    """`height` rows of `width` bytes, in each of `depth` slices."""

    start: int
    width: int
    height: int = 1
    pitch: int = 0
    depth: int = 1
    slice_pitch: int = 0

    @property
    def end(self) -> int:
        return self.start + (self.depth - 1) * self.slice_pitch + (self.height - 1) * self.pitch + self.width

    def rows(self) -> np.ndarray[Any, Any]:
        slices = np.arange(self.depth)[:, None] * self.slice_pitch
        return np.sort((self.start + slices + np.arange(self.height) * self.pitch).ravel())


def region_of(side: str, offset: int, size: int, terms: Mapping[str, str], is_array: bool) -> Region:
    """Of the side `from` or `to` of a copy or a fill."""
    if "extent" not in terms:
        return Region(offset, size)
    (width, height, depth), (x, y, z) = (
        _numbers(terms["extent"]),
        _numbers(terms.get(f"{side}_origin", "0,0,0")),
    )
    pitch, *rest = ARRAY_PITCHES if is_array else _numbers(terms.get(f"{side}_pitch", str(width)))
    slice_pitch = rest[0] if rest else pitch * height
    return Region(offset + z * slice_pitch + y * pitch + x, width, height, pitch, depth, slice_pitch)


def _numbers(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


def overlap(one: Region, other: Region) -> bool:
    if one.start >= other.end or other.start >= one.end or not (one.width and other.width):
        return False
    return one.height * one.depth == other.height * other.depth == 1 or _rows_overlap(one, other)


@lru_cache(4096)
def _rows_overlap(one: Region, other: Region) -> bool:
    mine, theirs = one.rows(), other.rows()
    last = np.searchsorted(theirs, mine + one.width) - 1  # Their last row that starts before mine ends.
    return bool(((last >= 0) & (theirs[last] + other.width > mine)).any())
