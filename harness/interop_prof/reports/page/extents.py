"""The stretches of time that the timeline fits: the run's, the page's and the device work's."""

from interop_prof.analysis.run import Analysis
from interop_prof.analysis.selection import NEVER, extent_of
from interop_prof.reports.page.spans import Spans

Extent = tuple[int, int] | None


def extents_of(analysis: Analysis, spans: Spans) -> dict[str, Extent]:
    """Ask once the spans have their lanes. Start-up lies before zero, where no time range reaches."""
    [(first, work_since, work_until)] = spans.rows("edges")
    run = extent_of(analysis.run)
    if window := analysis.window:
        page = _overlap(run, (window.since, NEVER if window.until is None else window.until))
    else:
        page = run and (run[0] if first is None else min(run[0], first), run[1])
    work = None if work_since is None else (work_since, work_until)
    return {"run": run, "page": page, "work": _overlap(work, page)}


def _overlap(one: Extent, other: Extent) -> Extent:
    if not (one and other):
        return None
    first, last = max(one[0], other[0]), min(one[1], other[1])
    return (first, last) if first <= last else None
