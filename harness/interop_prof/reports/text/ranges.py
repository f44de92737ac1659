"""The ranges of the summary: a row for each name, and what the slowest turns did differently."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from interop_prof.analysis.ranges import Range
from interop_prof.analysis.run import Analysis
from interop_prof.analysis.time.results import Account
from interop_prof.reports.text.account import part_name
from interop_prof.reports.text.table import table
from interop_prof.terminal import printable
from interop_prof.units import MISSING, counted, duration

MOST_ROWS, MOST_SENTENCES = 20, 3
NOTABLE_TIMES, NOTABLE_NS = 1.5, 1_000_000
"""The summary speaks of a turn that exceeds the median by both."""


def ranges_section(analysis: Analysis) -> Iterator[RenderableType]:
    account, ranges = analysis.account, analysis.ranges
    is_repeated = any(each.count > 1 for each in ranges[:MOST_ROWS])
    spread = ["Median", "99th pct"] if is_repeated else []
    rows = [
        [
            *(each.name, duration(each.total_ns), f"{each.count:,}"),
            *(
                duration(time) if each.count > 1 else ""
                for time in (each.median_ns, each.p99_ns)
                if is_repeated
            ),
            *(f"{each.launches:,}", duration(each.gpu_ns), largest_part(account, each)),
        ]
        for each in ranges
    ]
    notable = [each for each in ranges[:MOST_ROWS] if _is_notable(each)][:MOST_SENTENCES]
    sentences = [Text(printable(f"{each.name}: {slowest_turn(account, each)}")) for each in notable]
    for shown in table(
        ["Range", "Total", "Count", *spread, "Launches", "GPU time", "Mostly"], rows, MOST_ROWS
    ):
        yield Group(shown, *sentences)


def _is_notable(row: Range) -> bool:
    usual = row.slowest.usual.duration_ns if row.slowest else 0
    return bool(row.slowest and row.slowest.duration_ns >= max(NOTABLE_TIMES * usual, usual + NOTABLE_NS))


def largest_part(account: Account | None, row: Range) -> str:
    if not (account and row.parts and (total := sum(row.parts.values()))):
        return MISSING
    part = max(row.parts, key=row.parts.__getitem__)
    return f"{part_name(account, part)} {row.parts[part] / total:.0%}"


def slowest_turn(account: Account | None, row: Range) -> str | None:
    if not (turn := row.slowest):
        return None
    usual, differences = turn.usual, []
    if account and turn.part:
        where = f", mostly at {turn.site.place}" if turn.site else ""
        differences.append(f"spent {duration(turn.excess_ns)} more on {part_name(account, turn.part)}{where}")
    if turn.launches != usual.launches:
        differences.append(f"made {counted(turn.launches, 'launch')} instead of {usual.launches:,}")
    times = f"{duration(turn.duration_ns)} against a usual {duration(usual.duration_ns)}"
    why = f" It {', and '.join(differences)}." if differences else ""
    return f"Turn {turn.number:,} of {row.count:,} was the slowest, and took {times}.{why}"
