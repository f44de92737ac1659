"""Decides --fail-slower. Noise plays no part in that: it only adds a sentence to a failure."""

from collections.abc import Iterator

from interop_prof.analysis.selection import Selection
from interop_prof.comparison.elapsed import Elapsed
from interop_prof.comparison.failures import Failure
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.wording import cause_sentence, doubt, ending, from_to, lacks_elapsed_time, signed
from interop_prof.units import duration

STOPS = {129, 130, 143}
"""The statuses after SIGHUP, SIGINT and SIGTERM, by which a service is stopped."""


def time_failures(comparison: Comparison, limit: float) -> list[Failure]:
    failures = [*_unmeasured(comparison), *_cut_short(comparison)]
    if failures or not (elapsed := comparison.elapsed):
        return failures
    return list(_slower(elapsed, limit)) or [
        *_slower_turns(elapsed, limit),
        *_fixed(elapsed, comparison.new.selection),
    ]


def _unmeasured(comparison: Comparison) -> Iterator[Failure]:
    for side in (comparison.old, comparison.new):
        if not side.account:
            yield Failure("no-elapsed-time", f"{lacks_elapsed_time(side)} Record it again.")
        elif not side.account.elapsed_ns:
            yield Failure("no-elapsed-time", f"The selection takes no time in {side.path}. Widen it.")


def _cut_short(comparison: Comparison) -> Iterator[Failure]:
    """A program that fails early has a complete profile, and a short one."""
    endings = comparison.old.setup.bad_endings
    stopped_alike = endings == comparison.new.setup.bad_endings and {each.status for each in endings} <= STOPS
    for side in (comparison.old, comparison.new):
        if side.setup.timed_out or (side.setup.bad_endings and not stopped_alike):
            message = f"{ending(side)}, so it may not have done all its work. Record a run that succeeds."
            yield Failure("program-failed", message)


def _slower(elapsed: Elapsed, limit: float) -> Iterator[Failure]:
    if 100 * elapsed.change_ns <= limit * elapsed.old_ns or not (cause := elapsed.cause):
        return
    message = f"The elapsed time grew {from_to(elapsed)}. {cause_sentence(elapsed, cause)}"
    if elapsed.status == "within-noise":
        message += f" Noise of about {duration(elapsed.noise_ns)} could explain that, so record both again."
    elif elapsed.suspect:
        message += f" {doubt(elapsed.suspect)}"
    name = cause.method.method if cause.method else None
    yield Failure("slower", message, name, elapsed.change_ns, elapsed.percent, cause)


def _slower_turns(elapsed: Elapsed, limit: float) -> Iterator[Failure]:
    """A program that runs for a set time shows a regression as fewer, longer turns."""
    gauge, is_faster = elapsed.gauge, elapsed.status == "changed" and elapsed.change_ns < 0
    if is_faster or not (gauge and gauge.old and gauge.new and (median := gauge.median)):
        return
    if gauge.new.count < gauge.old.count and 100 * median.change_ns > limit * median.old_ns:
        message = (
            f"The elapsed time changed by only {signed(elapsed.change_ns)}, but the range {gauge.name} had "
            f"{gauge.new.count:,} turns in place of {gauge.old.count:,}, "
            f"and its median grew {from_to(median)}."
        )
        yield Failure("slower-turns", message, gauge.name, median.change_ns, median.percent)


def _fixed(elapsed: Elapsed, selection: Selection) -> Iterator[Failure]:
    """A run that fills a stretch of a set length takes that long, however slow it is."""
    if not selection.time_range or selection.has_owner:
        return
    since, until = selection.time_range
    has_length = (since < 0) if until is None else (since < 0) == (until < 0)
    if has_length and elapsed.new_ns >= (until or 0) - since:
        message = (
            "The new run fills the whole time range, which cannot get longer. "
            "Leave the range's end open, as in --time-range 2s:, or select a phase with --range."
        )
        yield Failure("fixed-stretch", message)
