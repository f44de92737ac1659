"""Why two runs may not be comparable."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from interop_prof.analysis.verdict import Diagnostic
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.setups import Setup
from interop_prof.comparison.wording import ending
from interop_prof.units import counted

MOST_CHARACTERS = 60
"""Of what differs in a command line, which can hold a whole class path."""


def warnings(comparison: Comparison) -> Iterator[Diagnostic]:
    """These spoil the comparison, so they come before it."""
    old, new = comparison.old, comparison.new
    for role, side in (("old", old), ("new", new)):
        if side.judgement.verdict != "complete":
            verdict = side.judgement.in_brief
            message = f"The {role} run is {verdict}. `interop-prof report {side.path}` says more."
            yield Diagnostic("not-complete", message)
        elif side.setup.bad_endings or side.setup.timed_out:
            yield Diagnostic("program-failed", f"{ending(side)}, so it may not have done all its work.")
    if old.devices and new.devices and old.devices != new.devices:
        before, after = ", ".join(old.devices), ", ".join(new.devices)
        message = f"The devices differ: {before}, then {after}. Record both runs on one kind of device."
        yield Diagnostic("devices-differ", message)
    if old.tallies and new.tallies and old.has_sites != new.has_sites:
        message = f"{(new if old.has_sites else old).path} has no call sites, so they are not compared."
        yield Diagnostic("no-call-sites", message)


def differences(comparison: Comparison) -> Iterator[Diagnostic]:
    """These may be the change that the user made, or may explain it. What a run does not know is left out."""
    old, new = comparison.old.setup, comparison.new.setup
    for what, before, after in (
        ("drivers", old.drivers, new.drivers),
        ("processors", old.processors, new.processors),
    ):
        if before and after and before != after:
            yield Diagnostic(
                f"{what}-differ", f"The {what} differ: {_listed(before)}, then {_listed(after)}."
            )
    yield from _options(old, new)
    if old.command and new.command and old.command != new.command:
        before, after = old.command.split(" "), new.command.split(" ")
        words = f"{_differing(before, after)}, then {_differing(after, before)}"
        yield Diagnostic("commands-differ", f"The commands differ: {words}.")
    if old.processes and new.processes and old.processes != new.processes:
        counts = f"{counted(old.processes, 'process')} and the new one {new.processes:,}"
        yield Diagnostic("processes-differ", f"The old run has {counts}. Their times are summed.")
    gauge = comparison.elapsed and comparison.elapsed.gauge
    if gauge and gauge.old and gauge.new and gauge.old.count != gauge.new.count:
        counts = f"{gauge.old.count:,} turns, then {gauge.new.count:,}"
        yield Diagnostic("turns-differ", f"The range {gauge.name} had {counts}. Compare its median turn.")


def _options(old: Setup, new: Setup) -> Iterator[Diagnostic]:
    before, after = old.options, new.options
    if before is None or after is None:
        before, after = old.evident_options, new.evident_options
    if before != after:
        message = f"The options of recording differ: {_listed(before)}, then {_listed(after)}."
        yield Diagnostic("options-differ", f"{message} Each option has a cost of its own.")


def _listed(items: Sequence[str]) -> str:
    return " and ".join(items) or "none"


def _differing(own: list[str], other: list[str]) -> str:
    """The words from the first difference to the last, with one more on each side."""
    start = max(_shared(own, other) - 1, 0)
    end = len(own) - max(_shared(own[start:][::-1], other[start:][::-1]) - 1, 0)
    words, half = " ".join(own[start:end]), MOST_CHARACTERS // 2
    if len(words) > MOST_CHARACTERS:
        words = f"{words[:half]}…{words[-half:]}"
    return f"`{'… ' * (start > 0)}{words}{' …' * (end < len(own))}`"


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(bool, map(eq, one, other))))
