"""The account's shares, with those of kernels and copies split by the name of the work."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from interop_prof.analysis.sites import StackTotal
from interop_prof.analysis.time.results import Account, Part
from interop_prof.runfile.sql import Connection


@dataclass(frozen=True)
class NamedShare:
    process: str
    stack: int | None
    part: Part
    name: str | None
    """Of the kernel or the copy."""
    total_ns: int
    is_estimate: bool = False
    """The stack has work of several names, and some of it overlapped other work or the selection's edge."""


def named_shares(run: Connection, account: Account, work: Sequence[StackTotal]) -> list[NamedShare]:
    """The largest first. They still add up to the account's parts."""
    ids = dict(run.execute("SELECT process, id FROM recorded.processes").fetchall())
    # Where some work has lost its name, a stack's other work would be given its time.
    named = work if all(each.process for each in work) else []
    return sorted(_split(account, named, ids), key=lambda share: -share.total_ns)


def _split(account: Account, work: Sequence[StackTotal], ids: Mapping[int, str]) -> Iterator[NamedShare]:
    by_stack = defaultdict(list)
    for each in work:
        if each.total_ns:
            by_stack[each.process, each.stack, "kernels" if each.kind == "kernel" else "copies"].append(each)
    for share in account.shares:
        key = (ids[share.process], share.stack or None, share.part)
        if not (own := by_stack.get(key)):
            yield NamedShare(*key, None, share.total_ns)
            continue
        ends = list(accumulate((each.total_ns for each in own), initial=0))
        is_estimate = len(own) > 1 and ends[-1] != share.total_ns
        cuts = pairwise(end * share.total_ns // ends[-1] for end in ends)
        for each, (since, until) in zip(own, cuts, strict=True):
            yield NamedShare(*key, each.name, until - since, is_estimate)
