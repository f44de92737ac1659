"""Decides --fail-above. docs/guides/did-my-change-help.md gives the rules."""

from collections.abc import Iterator

from interop_prof.analysis.tallies import Tally
from interop_prof.comparison.changes import Change
from interop_prof.comparison.failures import Failure
from interop_prof.comparison.pairs import Comparison
from interop_prof.units import duration

TRIVIAL = 0.01
"""Growth below this share of the old run never fails."""


def gpu_failures(comparison: Comparison, limit: float) -> list[Failure]:
    if not (comparison.old.tallies or comparison.new.tallies):
        message = "The selection has no GPU work in either run, so there is nothing to judge. Widen it."
        return [Failure("no-work", message)]
    return list(_offenders(comparison, limit)) or list(_together(comparison, limit))


def _offenders(comparison: Comparison, limit: float) -> Iterator[Failure]:
    kernel_time, gpu_time = comparison.old.time_ns("launch"), comparison.old.time_ns()
    for changes, whole, called in (
        (comparison.kernels, kernel_time, "kernel time"),
        (comparison.copies, gpu_time, "GPU time"),
    ):
        for change in changes:
            growth, base = _growth(change), _cost(change.old) if change.old else whole
            if _passes(growth, base, whole, limit):
                yield _failure(change, growth, 100 * growth / base if base else None, called)


def _together(comparison: Comparison, limit: float) -> Iterator[Failure]:
    """Many changes, each too small to fail, can still add up."""
    for changes, whole, called in (
        (comparison.kernels, comparison.old.time_ns("launch"), "kernel time"),
        (comparison.kernels + comparison.copies, comparison.old.time_ns(), "GPU time"),
    ):
        if whole and _passes(growth := sum(map(_growth, changes)), whole, whole, limit):
            percent = 100 * growth / whole
            message = f"Small changes add up: {called} grew by {duration(growth)} ({percent:,.1f}%)."
            yield Failure("total", message, None, round(growth), percent)
            return


def _passes(growth: float, base: float, whole: float, limit: float) -> bool:
    return 100 * growth > limit * base and growth >= TRIVIAL * whole


def _cost(tally: Tally | None) -> float:
    """The total, had no launch been replayed."""
    return tally.count * (tally.mean_ns or 0) if tally else 0


def _growth(change: Change) -> float:
    """The change of time, less what noise explains."""
    old, new = change.old, change.new
    if old and new and old.op != "launch" and not _transfers_differ(old, new):
        return 0
    if old and new and change.mean_is_within_spread:
        return (new.count - old.count) * (old.mean_ns or 0)
    return _cost(new) - _cost(old)


def _transfers_differ(old: Tally, new: Tally) -> bool:
    """The time of the same copies depends on the host's load, by far more than their spread shows."""
    return (old.count, old.bytes, old.pageable_bytes) != (new.count, new.bytes, new.pageable_bytes)


def _failure(change: Change, growth: float, percent: float | None, whole: str) -> Failure:
    old, new = change.old, change.latest
    if old is None:
        share = f", {percent:,.1f}% of the old {whole}" if percent else ""
        message = f"{new.name} is new and takes {duration(growth)}{share}."
    else:
        share = f" ({percent:,.1f}%)" if percent else ""
        before, after = (f"{each.count:,} at {duration(each.mean_ns)}" for each in (old, new))
        doubt = " There is no spread to rule out noise." if change.status == "no-spread" else ""
        message = f"{new.name} grew by {duration(growth)}{share}: from {before} to {after}.{doubt}"
    return Failure("grew" if old else "new", message, new.name, round(growth), percent)
