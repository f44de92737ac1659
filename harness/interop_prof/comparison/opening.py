"""What a comparison says before its tables, for the text and for the page."""

from collections.abc import Iterator

from interop_prof.comparison.elapsed import Elapsed
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.wording import amount, cause_sentence, doubt, lacks_elapsed_time
from interop_prof.units import duration


def heading(comparison: Comparison) -> str:
    old, new = comparison.old, comparison.new
    if old.selected == new.selected:
        return f"{old.path} → {new.path}" + (f", {old.selected}" if old.selected else "")
    return f"{old.path}, {old.selected} → {new.path}, {new.selected}"


def sentences(comparison: Comparison) -> Iterator[str]:
    """The first is the answer."""
    if not (elapsed := comparison.elapsed):
        sides = (side for side in (comparison.old, comparison.new) if not side.account)
        yield from dict.fromkeys(map(lacks_elapsed_time, sides))
        yield "Only GPU work is compared."
        return
    yield f"Elapsed time: {duration(elapsed.old_ns)} → {duration(elapsed.new_ns)} ({amount(elapsed)})."
    if not (cause := elapsed.cause):
        return
    if elapsed.status == "changed":
        yield cause_sentence(elapsed, cause)
        yield f"The change is more than the noise, {_noise(comparison, elapsed)}."
        if elapsed.suspect:
            yield doubt(elapsed.suspect)
        return
    yield f"The change is within the noise, {_noise(comparison, elapsed)}."
    if any(method.status == "changed" for method in elapsed.notable_methods):
        yield "A method below that has no mark moved by more than its own noise."


def _noise(comparison: Comparison, elapsed: Elapsed) -> str:
    if comparison.new.selection.within is not None:
        return f"which is estimated at {duration(elapsed.noise_ns)}"
    if elapsed.gauge:
        return f"which the turns of the range {elapsed.gauge.name} put at about {duration(elapsed.noise_ns)}"
    return (
        f"which is estimated at {duration(elapsed.noise_ns)}, as there is no repeated range to measure it by"
    )


def totals(comparison: Comparison) -> Iterator[str]:
    old, new = comparison.old, comparison.new
    for title, op in (("GPU time", None), ("In kernels", "launch")):
        before, after = old.time_ns(op), new.time_ns(op)
        share = f" ({100 * (after - before) / before:+,.1f}%)" if before else ""
        yield f"{title}: {duration(before)} → {duration(after)}{share}"
    yield f"Launches: {old.launches:,} → {new.launches:,}"
