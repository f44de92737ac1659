"""Bounds on a run's totals, for programs whose sequence varies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from interop_prof.analysis.commands.calls import Call, Calls, stacks_under, texts_by_process
from interop_prof.analysis.commands.memory import AddressSpace, Memory
from interop_prof.analysis.run import Analysis
from interop_prof.baselines.steps import quoted

PEAK = "bytes at peak"
TOTALS = ("launches", "copies", "bytes copied", "synchronisations", "allocations", PEAK, "failed calls")
MOST_SITES = 3
Totals = dict[str, Counter[str | None]]
"""For each total, what each line added to it."""


@dataclass(frozen=True)
class Bound:
    side: str
    """`most` or `least`."""
    limit: int
    total: str
    """One of TOTALS, or `launches of` and a kernel's name as a step has it."""

    def __str__(self) -> str:
        return f"at {self.side} {self.limit} {self.total}"

    def worst(self, turns: Iterable[Totals]) -> Counter[str | None]:
        pick = max if self.side == "most" else min
        return pick((totals.get(self.total, Counter()) for totals in turns), key=Counter.total)

    def holds(self, found: int) -> bool:
        return found <= self.limit if self.side == "most" else found >= self.limit


def read_bound(line: str, name: str) -> Bound | None:
    """`name` is a regular expression for a kernel's."""
    if not (
        match := re.fullmatch(
            rf"at\s+(most|least)\s+(\d[\d,_]{{0,24}})\s+(?:launches\s+of\s+({name})|(.*))", line
        )
    ):
        return None
    total = f"launches of {match[3]}" if match[3] else " ".join(match[4].split())
    if not match[3] and total not in TOTALS:
        raise ValueError(
            f"there is no bound on `{total[:80]}`. Bound {', '.join(TOTALS)}, or launches of KERNEL."
        )
    return Bound(match[1], int(re.sub("[,_]", "", match[2])), total)


def breaches(bounds: Iterable[Bound], turns: list[Totals]) -> Iterator[str]:
    """`turns` has one item for each time that the section's range was open."""
    for bound in bounds:
        if not bound.holds((found := bound.worst(turns)).total()):
            yield f"@@ expected {bound}, found {found.total():,} @@"
            yield from (f"   {count:,} at {site}" for site, count in found.most_common(MOST_SITES) if site)


def fitted(bounds: list[Bound], turns: list[Totals]) -> list[Bound]:
    """Those that hold stay as their author left them."""
    found = [
        (bound, bound.worst(turns).total())
        for bound in bounds or (Bound("most", 0, total) for total in TOTALS)
    ]
    return [bound if bound.holds(total) else replace(bound, limit=total) for bound, total in found]


def measure(analysis: Analysis, calls: Calls) -> dict[int, Totals]:
    """By section. A range's peak is of the memory that was allocated inside it."""
    found: dict[int, Totals] = defaultdict(lambda: defaultdict(Counter))
    texts, housekeeping = (
        texts_by_process(analysis.run),
        stacks_under(analysis.run, lambda agent: agent.housekeeping),
    )
    for process, own in groupby((call for call, _, _ in calls), lambda call: call.process):
        space, live = AddressSpace(texts[process]), defaultdict[int, Counter[str | None]](Counter)
        owners: dict[Memory, tuple[int, str | None]] = {}
        for call, repeats in groupby(own):
            place, times = analysis.sites.place(process, call.stack), sum(1 for _ in repeats)
            if (memory := space.follow(call)) and memory in owners:
                section, place_of_birth = owners.pop(memory)
                live[section][place_of_birth] -= memory.bytes
            if call.section is None or call.stack in housekeeping[process]:
                continue
            totals = found[call.section]
            for total, amount in _amounts(call, texts[process].get(call.kernel)):
                totals[total][place] += amount * times
            if memory and call.op == "allocate":
                owners[memory] = call.section, place
                live[call.section][place] += memory.bytes
                totals[PEAK] = max(totals[PEAK], +live[call.section], key=Counter.total)
    return found


def _amounts(call: Call, kernel: str | None) -> Iterator[tuple[str, int]]:
    if call.error:
        yield "failed calls", 1
        return
    if total := {
        "launch": "launches",
        "graph": "launches",
        "synchronise": "synchronisations",
        "allocate": "allocations",
    }.get(call.op):
        yield total, 1
    if kernel:
        yield f"launches of {quoted(kernel)}", 1
    if copied := [work.bytes for work in call.work if work.op == "copy"]:
        yield from (("copies", len(copied)), ("bytes copied", sum(copied)))
