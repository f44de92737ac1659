"""Remembers the accesses that may still be pending, and compares each new one with them."""

from collections import defaultdict
from collections.abc import Iterator

from interop_prof.analysis.commands.memory import Memory
from interop_prof.analysis.races.footprints import Access
from interop_prof.analysis.races.order import Moment, Order
from interop_prof.analysis.races.regions import overlap

MOST_REMEMBERED = 256
"""Distinct accesses to one allocation by one stream, and streams for one allocation."""


class Shadow:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._pending: dict[Memory, dict[int, dict[Access, tuple[int, int, int]]]] = defaultdict(dict)
        """By chain, each access with its latest tick, its start and its end. The oldest comes first."""

    def conflicts(self, access: Access, moment: Moment) -> Iterator[Access]:
        chains, start, end = self._pending[access.memory], access.region.start, access.region.end
        for chain in [each for each in chains if each != moment.chain]:
            if next(reversed(chains[chain].values()))[0] <= self._order.last_before(chain, {}):
                del chains[chain]
                continue
            last = self._order.last_before(chain, moment.clock)
            for earlier, (tick, its_start, its_end) in reversed(chains[chain].items()):
                if tick <= last:
                    break
                if its_start < end and start < its_end and _conflict(earlier, access):
                    yield earlier

    def add(self, access: Access, moment: Moment) -> None:
        chains = self._pending[access.memory]
        ticks = chains.setdefault(moment.chain, {})
        ticks.pop(access, None)
        ticks[access] = moment.tick, access.region.start, access.region.end
        if len(ticks) > MOST_REMEMBERED:
            del ticks[next(iter(ticks))]
        if len(chains) > MOST_REMEMBERED:
            del chains[next(iter(chains))]

    def forget(self, memory: Memory) -> None:
        self._pending.pop(memory, None)


def _conflict(one: Access, other: Access) -> bool:
    """Launches of one kernel with different global offsets are taken to share the work out."""
    if one.how == other.how == "reads" or (one.deed == other.deed and one.grid_offset != other.grid_offset):
        return False
    return overlap(one.region, other.region)
