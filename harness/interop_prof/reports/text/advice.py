"""The parts of the summary that explain: why the GPU was idle, and what to change."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from interop_prof.analysis.profile import Advice, Idle, IdleCause
from interop_prof.terminal import printable
from interop_prof.units import duration

CAUSES = {
    "gc-pause": "GC pauses",
    "load": "loading or compiling",
    "call": "blocking calls",
    "host": "host code",
    "replay": "replays for counters",
}
LEAST_IDLE_NS = 10_000_000
MOST_ITEMS, MOST_SITES = 3, 2


def idle_rows(idle: Idle | None) -> list[list[str]]:
    """A row for each cause of at least 1% of the idle time, with its largest part."""
    if not idle or idle.total_ns < LEAST_IDLE_NS:
        return []
    totals = sorted(idle.by_cause.items(), key=lambda total: -total[1])
    return [
        [f"{CAUSES[cause]}{_largest(idle, cause)}", duration(total_ns)]
        for cause, total_ns in totals
        if total_ns * 100 >= idle.total_ns
    ]


def _largest(idle: Idle, cause: str) -> str:
    largest = next(part for part in idle.causes if part.cause == cause)
    where = _where(largest)
    if not where or largest.total_ns == idle.by_cause[cause]:
        return where and f" {where}"
    return f", {duration(largest.total_ns)} of it {where}"


def _where(part: IdleCause) -> str:
    at = f" at {part.site.brief}" if part.site else ""
    if part.function:
        return f"in {part.function}{at}"
    if part.cause == "load":
        return f"in the driver, for work enqueued{at}"
    if not part.after or not part.before:
        return ""
    if part.after == part.before:
        return f"between calls at {part.after.brief}"
    return f"between {part.after.brief} and {part.before.brief}"


def advice_section(advice: Sequence[Advice]) -> Iterator[RenderableType]:
    if not advice:
        return
    beyond = [item for item in advice if not item.kernels][MOST_ITEMS:]  # What counters say was asked for.
    lines = [line for item in advice if item not in beyond for line in _item(item)]
    if rest := [item.code for item in beyond]:
        lines.append(Text(f"and {len(rest)} more, in the JSON report: {', '.join(rest)}", "italic"))
    yield Group(Text("Advice", "bold"), *lines)


def _item(item: Advice) -> Iterator[RenderableType]:
    expected, most = duration(item.expected_ns), duration(item.at_stake_ns)
    bound = "" if most == expected else f", and at most {most}"
    stake = f": should save {expected}{bound}" if item.share else ""
    places = [site.place for site in item.call_sites[:MOST_SITES]]
    if len(item.call_sites) > MOST_SITES:
        places.append(f"and {len(item.call_sites) - MOST_SITES} more")
    yield Text.assemble((item.code, "bold yellow"), stake)
    for line in (places and f"At {', '.join(places)}", item.evidence, f"Fix: {item.fix}"):
        if line:
            yield Padding(Text(printable(line)), (0, 0, 0, 2))
