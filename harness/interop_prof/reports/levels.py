"""Spreads overlapping spans over tracks, in a time that does not grow with the number of tracks."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator


def levels(spans: Iterable[tuple[int, int, int]], may_nest: bool) -> Iterator[int]:
    """Gives each span, in order of their starts, the first track of its key on which it fits."""
    tracks: dict[int, _Tracks] = defaultdict(_Tracks)
    for key, start, duration in spans:
        end = start + (duration if may_nest else max(duration, 1))
        yield tracks[key].place(start, end, needed=end if may_nest else math.inf)


class _Tracks:
    """A track has room until the end of its innermost open span, or for ever if it has none."""

    def __init__(self) -> None:
        self._rooms: list[list[float]] = [[math.inf]]
        """A tree. Its first layer has each track's room, and each other the larger of every two below."""
        self._open: dict[int, list[float]] = defaultdict(lambda: [math.inf])
        self._ends: list[tuple[int, int]] = []

    def place(self, start: int, end: int, needed: float) -> int:
        while self._ends and self._ends[0][0] <= start:
            _, level = heapq.heappop(self._ends)
            self._open[level].pop()
            self._update(level)
        level = self._first_with(needed)
        self._open[level].append(end)
        self._update(level)
        heapq.heappush(self._ends, (end, level))
        return level

    def _first_with(self, room: float) -> int:
        if self._rooms[-1][0] < room:
            self._rooms = [*(layer + [math.inf] * len(layer) for layer in self._rooms), [math.inf]]
        place = 0
        for layer in self._rooms[-2::-1]:
            place = 2 * place + (layer[2 * place] < room)
        return place

    def _update(self, place: int) -> None:
        room = self._open[place][-1]
        for layer in self._rooms:
            if layer[place] == room:
                return
            layer[place] = room
            room, place = max(room, layer[(place ^ 1) % len(layer)]), place // 2
