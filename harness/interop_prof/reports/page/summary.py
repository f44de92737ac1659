"""The verdict, the advice and the tables. They come from the profile, as the JSON report's do."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar

from interop_prof.analysis.limits import limit_of
from interop_prof.analysis.profile import Advice, CallSite, Kernel, Profile, Site, Variant
from interop_prof.analysis.run import Analysis
from interop_prof.reports.page.document import finite
from interop_prof.reports.text.advice import idle_rows
from interop_prof.reports.text.summary import not_recorded, variant_name

MOST_ROWS = 10_000
MOST_UNDER = 10
"""Of a kernel's variants, and of a call site's callers."""
Item = TypeVar("Item")
Record = dict[str, Any]


def summary(analysis: Analysis) -> Record:
    profile, whole, judgement = analysis.profile, analysis.whole, analysis.judgement
    return {
        "verdict": judgement.verdict,
        "diagnostics": [asdict(diagnostic) for diagnostic in judgement.diagnostics],
        "not_recorded": list(not_recorded(whole)),
        "command": profile.command,
        "exit": profile.exit and asdict(profile.exit),
        "devices": list(dict.fromkeys(device.name for device in whole.devices)),
        "processes": [asdict(process) for process in profile.processes],
        "pauses": whole.pauses and asdict(whole.pauses),
        "idle": idle_rows(profile.idle),
        "advice": [_advice(item) for item in profile.advice],
        "tables": _tables(profile),
    }


def _tables(profile: Profile) -> Record:
    return {
        "kernels": _table(profile.kernels, lambda kernel: _kernel(profile, kernel)),
        "call_sites": _table(profile.call_sites, _call_site),
        "copies": _table(profile.transfers, asdict),
        "implicit_copies": _table(profile.implicit_copies, _placed),
        "api_calls": _table(profile.api_calls, asdict),
        "failed_calls": _table(profile.failed_calls, _placed),
        "ranges": _table(profile.ranges, asdict),
    }


def _table(items: Sequence[Item], record: Callable[[Item], Record]) -> Record:
    """The totals include the rows that are left out."""
    totals = {key: sum(getattr(item, key, None) or 0 for item in items) for key in ("count", "total_ns")}
    return {"rows": [record(item) for item in items[:MOST_ROWS]], "length": len(items), "totals": totals}


def _kernel(profile: Profile, kernel: Kernel) -> Record:
    limit = limit_of(profile, kernel)
    counters = [asdict(each) | {"value": finite(each.value)} for each in profile.measurements_of(kernel)]
    under = _under(_variants(profile.variants_of(kernel)))
    return asdict(kernel) | {"limit": limit and limit.words, "counters": counters, "under": under}


def _variants(variants: Sequence[Variant]) -> list[Record]:
    rows = [
        {"name": variant_name(each, variants), "count": each.count, "total_ns": each.total_ns}
        | {"mean_ns": each.total_ns and each.total_ns / each.count}
        | {"grid": each.grid, "block": each.block, "global_size": each.global_size}
        for each in variants
    ]
    return rows if len(rows) > 1 else []


def _call_site(site: CallSite) -> Record:
    callers = [
        {"name": f"called from {each.place}", "count": each.count, "total_ns": each.total_ns}
        for each in site.callers
    ]
    return _placed(replace(site, callers=[])) | {"under": _under(callers)}


def _under(rows: list[Record]) -> list[Record]:
    """The rows that break one down. The last stands for all that do not fit."""
    if len(rows) <= MOST_UNDER:
        return rows
    rest = rows[MOST_UNDER - 1 :]
    totals = {key: sum(row[key] or 0 for row in rest) for key in ("count", "total_ns")}
    return [*rows[: MOST_UNDER - 1], {"name": "and others", **totals}]


def _placed(site: Site) -> Record:
    return asdict(site) | {"place": site.place if site.method else None}


def _advice(item: Advice) -> Record:
    return asdict(item) | {
        "call_sites": [{"place": site.place, "count": site.count} for site in item.call_sites]
    }
