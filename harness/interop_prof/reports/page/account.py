"""Where the time went, in the text report's words."""

from interop_prof.analysis.profile import Advice, Site
from interop_prof.analysis.run import Analysis
from interop_prof.analysis.time.first_fix import HotSpot
from interop_prof.analysis.time.results import Account, Line
from interop_prof.reports.page.rows import Record, placed
from interop_prof.reports.text import account as wording


def account_of(analysis: Analysis) -> Record | None:
    if not (account := analysis.account):
        return None
    advice, fix, lines = analysis.profile.advice, analysis.first_fix, wording.top_lines(account)
    parts = sorted(account.parts.items(), key=lambda each: -each[1])
    return {
        "opening": wording.opening(analysis, account),
        "parts": [
            {"part": part, "name": wording.part_name(account, part), **_time(account, time)}
            for part, time in parts
            if time
        ],
        "notes": list(wording.notes(account)),
        "lines": [_line(account, line) for line in lines],
        "first_fix": wording.first_fix(analysis, account),
        "first_advice": advice.index(fix) if isinstance(fix, Advice) else None,
        "first_line": lines.index(fix.line) if isinstance(fix, HotSpot) and fix.line in lines else None,
    }


def _line(account: Account, line: Line) -> Record:
    callers = wording.top_callers(account, line)
    return {
        **placed(Site(line.method, line.file, line.line)),
        "doing": wording.doing(line),
        "parts": line.parts,
        "callers": [{"place": each.place, **_time(account, each.total_ns)} for each in callers],
        **_time(account, line.total_ns),
    }


def _time(account: Account, time_ns: int) -> Record:
    return {"total_ns": time_ns, "share": wording.share(account, time_ns)}
