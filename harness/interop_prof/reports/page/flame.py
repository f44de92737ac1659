"""The leaves of the flame graph's two views. The page builds the trees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from interop_prof.analysis.named_shares import named_shares
from interop_prof.analysis.run import Analysis
from interop_prof.analysis.sites import StackTotal, totals_by_stack
from interop_prof.analysis.time.results import Part
from interop_prof.reports.page.stacks import Stacks
from interop_prof.reports.text.account import part_name

MOST_LEAVES = 10_000
"""Of each view."""

Leaf = dict[str, Any]


def flame(analysis: Analysis, stacks: Stacks) -> dict[str, list[Leaf]]:
    work = totals_by_stack(analysis.views, MOST_LEAVES)
    gpu = [asdict(leaf) | {"stack": stacks.number(leaf.process or "", leaf.stack)} for leaf in work]
    return {"elapsed": list(_elapsed(analysis, work, stacks)), "gpu": gpu}


def _elapsed(analysis: Analysis, work: Sequence[StackTotal], stacks: Stacks) -> Iterator[Leaf]:
    """What is past the largest keeps its time and its part, and loses its stack."""
    if not (account := analysis.account):
        return
    shares = named_shares(analysis.run, account, work)
    for share in shares[:MOST_LEAVES]:
        name = share.name or part_name(account, share.part)
        leaf = {
            "part": share.part,
            "name": name,
            "total_ns": share.total_ns,
            "is_estimate": share.is_estimate,
        }
        yield leaf | {"stack": stacks.number(share.process, share.stack)}
    rest: Counter[Part] = Counter()
    for share in shares[MOST_LEAVES:]:
        rest[share.part] += share.total_ns
    for part, time in rest.items():
        yield {"stack": -1, "part": part, "name": f"{part_name(account, part)} (others)", "total_ns": time}
