"""The leaves of the differential flame graph. An old line takes its new number, to share a box."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import asdict, replace
from typing import Any

from interop_prof.analysis.sites import Frame
from interop_prof.analysis.time.results import Account
from interop_prof.comparison.alignment import align
from interop_prof.comparison.alike import parts_without_lines
from interop_prof.comparison.sides import Side
from interop_prof.comparison.stacks import Leaf
from interop_prof.reports.page.stacks import Numbering
from interop_prof.reports.text.account import part_name

Methods = dict[Frame, dict[int, Counter[Hashable]]]
"""By a frame without its line, what each of that method's lines did."""


def flame(old: Side, new: Side) -> dict[str, Any] | None:
    if not (old.account and new.account):
        return None
    before, after = (_comparable(side.stacks, old.account, new.account) for side in (old, new))
    renumbered, frames = dict(_renumbered(_methods(before), _methods(after))), Numbering[tuple[Frame, bool]]()
    times: dict[tuple[tuple[int, ...], str], list[int]] = defaultdict(lambda: [0, 0])
    for is_new, leaves in ((False, before), (True, after)):
        for (stack, _, name), time in leaves.items():
            shown = [(frame, False) if is_new else renumbered.get(frame, (frame, False)) for frame in stack]
            times[tuple(map(frames.of, shown)), name or ""][is_new] += time
    return {
        "frames": [asdict(frame) | {"is_gone": is_gone} for frame, is_gone in frames.values],
        "leaves": [
            {"frames": stack, "name": name, "old_ns": old_ns, "new_ns": new_ns}
            for (stack, name), (old_ns, new_ns) in times.items()
        ],
    }


def _comparable(leaves: Counter[Leaf], old: Account, new: Account) -> Counter[Leaf]:
    """As alike.py does for the accounts. Every leaf gets a name."""
    unseen, poorer = parts_without_lines(old, new), new if old.samples else old
    kept: Counter[Leaf] = Counter()
    for (stack, own, name), time in leaves.items():
        part = "host" if own == "waiting" and not poorer.samples else own
        kept[() if part in unseen else stack, part, name or part_name(poorer, part)] += time
    return kept


def _methods(leaves: Counter[Leaf]) -> Methods:
    methods: Methods = defaultdict(lambda: defaultdict(Counter))
    for (stack, part, name), time in leaves.items():
        callees = [*(frame.method for frame in stack), name][1:]
        for frame, callee in zip(stack, callees, strict=True):
            if frame.line:
                methods[replace(frame, line=None)][frame.line].update({(part, callee): time, part: time})
    return methods


def _renumbered(old: Methods, new: Methods) -> Iterator[tuple[Frame, tuple[Frame, bool]]]:
    """Each old frame as the graph shows it, and whether it is gone: another line may have its number now."""
    for method, lines in old.items():
        numbers = align(lines, new.get(method, {}))
        for line in lines:
            shown = replace(method, line=numbers.get(line, line))
            yield replace(method, line=line), (shown, line not in numbers)
