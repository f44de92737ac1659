"""A run's elapsed time by stack, in a form that means the same in another run."""

from collections import Counter

from interop_prof.analysis.named_shares import named_shares
from interop_prof.analysis.run import Analysis
from interop_prof.analysis.sites import Frame, Stack, read_stacks, totals_by_stack
from interop_prof.analysis.time.results import Account, Part

MOST = 10_000
"""A smaller share keeps its time and its part, and loses its stack."""

Leaf = tuple[tuple[Frame, ...], Part, str | None]
"""The frames with the outermost first, the part, and the kernel or the copy."""


def time_by_stack(analysis: Analysis, account: Account) -> Counter[Leaf]:
    shares = named_shares(analysis.run, account, totals_by_stack(analysis.views, MOST))
    wanted = list({(share.process, share.stack) for share in shares[:MOST] if share.stack})
    frames = dict(zip(wanted, map(_shown, read_stacks(analysis.run, wanted)), strict=True))
    times: Counter[Leaf] = Counter()
    for share in shares:
        times[frames.get((share.process, share.stack or 0), ()), share.part, share.name] += share.total_ns
    return times


def _shown(stack: Stack) -> tuple[Frame, ...]:
    """The user's frames, and the library method that the innermost called."""
    return tuple(
        Frame(frame.method, None, None, frame.library) if frame.library else frame
        for depth, frame in reversed(list(enumerate(stack.frames)))
        if not frame.library or depth in (stack.site - 1, stack.site)
    )
