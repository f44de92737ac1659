"""The table of ranges, in the text report's words."""

from interop_prof.analysis.ranges import Range
from interop_prof.analysis.run import Analysis
from interop_prof.reports.page.commands import Commands
from interop_prof.reports.page.rows import Record, table
from interop_prof.reports.text.account import part_name
from interop_prof.reports.text.ranges import largest_part, slowest_turn

FIGURES = ("name", "domain", "count", "total_ns", "median_ns", "p99_ns", "max_ns", "launches", "gpu_ns")


def range_table(analysis: Analysis) -> Record:
    """It has no totals, since ranges nest."""
    commands = Commands(analysis)
    rows = table(analysis.ranges, lambda row: _range(analysis, row) | {"command": commands.report(row.name)})
    return rows | {"totals": None}


def _range(analysis: Analysis, row: Range) -> Record:
    account, turn = analysis.account, row.slowest
    parts = sorted((row.parts or {}).items(), key=lambda each: -each[1])
    return {key: getattr(row, key) for key in FIGURES} | {
        "parts": [
            {"part": part, "name": part_name(account, part), "total_ns": time}
            for part, time in parts
            if account and time
        ],
        "mostly": largest_part(account, row),
        "slowest_words": slowest_turn(account, row),
        "slowest": turn and _instance(turn.start_ns),
        "typical": turn and _instance(turn.usual.start_ns),
    }


def _instance(start_ns: int) -> Record:
    return {"track": "ranges", "start_ns": start_ns}
