"""Where the time went, in the text report's words."""

from typing import Any

from interop_prof.analysis.run import Analysis
from interop_prof.analysis.time.results import Account, Line
from interop_prof.reports.text import account as wording

Record = dict[str, Any]


def account_of(analysis: Analysis) -> Record | None:
    if not (account := analysis.account):
        return None
    parts = sorted(account.parts.items(), key=lambda each: -each[1])
    return {
        "opening": wording.opening(analysis, account),
        "parts": [
            {"part": part, "name": wording.part_name(account, part), **_time(account, time)}
            for part, time in parts
            if time
        ],
        "notes": list(wording.notes(account)),
        "lines": [_line(account, line) for line in wording.top_lines(account)],
        "first_fix": wording.first_fix(analysis, account),
    }


def _line(account: Account, line: Line) -> Record:
    callers = wording.top_callers(account, line)
    return {
        "place": line.place,
        "doing": wording.doing(line),
        "parts": line.parts,
        "callers": [{"place": each.place, **_time(account, each.total_ns)} for each in callers],
        **_time(account, line.total_ns),
    }


def _time(account: Account, time_ns: int) -> Record:
    return {"total_ns": time_ns, "share": wording.share(account, time_ns)}
