"""The leaves of the flame graph's two views. The page builds the trees."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from interop_prof.analysis.run import Analysis
from interop_prof.analysis.sites import totals_by_stack
from interop_prof.analysis.time.results import Part
from interop_prof.reports.page.stacks import Stacks
from interop_prof.reports.text.account import part_name

MOST_LEAVES = 10_000
"""Of each view."""

Leaf = dict[str, Any]


def flame(analysis: Analysis, stacks: Stacks) -> dict[str, list[Leaf]]:
    return {"elapsed": list(_elapsed(analysis, stacks)), "gpu": list(_gpu(analysis, stacks))}


def _elapsed(analysis: Analysis, stacks: Stacks) -> Iterator[Leaf]:
    """What is past the largest keeps its time and its part, and loses its stack."""
    if not (account := analysis.account):
        return
    ids = dict(analysis.run.execute("SELECT process, id FROM recorded.processes").fetchall())
    shares = sorted(account.shares, key=lambda share: -share.total_ns)
    for share in shares[:MOST_LEAVES]:
        stack = stacks.number(ids[share.process], share.stack or None)
        name = part_name(account, share.part)
        yield {"stack": stack, "part": share.part, "name": name, "total_ns": share.total_ns}
    rest: Counter[Part] = Counter()
    for share in shares[MOST_LEAVES:]:
        rest[share.part] += share.total_ns
    for part, time in rest.items():
        yield {"stack": -1, "part": part, "name": f"{part_name(account, part)} (others)", "total_ns": time}


def _gpu(analysis: Analysis, stacks: Stacks) -> Iterator[Leaf]:
    for leaf in totals_by_stack(analysis.views, MOST_LEAVES):
        yield asdict(leaf) | {"stack": stacks.number(leaf.process or "", leaf.stack)}
