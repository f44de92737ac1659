"""The table of call sites: a row for each line, and under it the line's work and its callers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from interop_prof.analysis.instances.typical import Typical
from interop_prof.analysis.profile import Caller, CallSite, Site
from interop_prof.reports.page import rows
from interop_prof.reports.page.rows import Record, placed, sums, under


def call_site_table(sites: Sequence[CallSite], typical: Typical) -> Record:
    """`sites` have the largest first."""
    lines: dict[Site, list[CallSite]] = defaultdict(list)
    for site in sites:
        lines[Site(site.method, site.file, site.line)].append(site)
    ranked = sorted(lines.items(), key=lambda line: -(sums(line[1])["total_ns"] or 0))
    listed = [_line(place, works, typical) for place, works in ranked[: rows.MOST_ROWS]]
    return {"rows": listed, "length": len(ranked), "totals": sums(sites)}


def _line(place: Site, sites: Sequence[CallSite], typical: Typical) -> Record:
    works = [_work(site, typical) for site in sites[: rows.MOST_ROWS]]
    return placed(place) | sums(sites) | {"works": works, "under": under(_callers(sites))}


def _work(site: CallSite, typical: Typical) -> Record:
    instance = typical.of_site(site)
    work = {"op": site.op, "kernel": site.kernel, "direction": site.direction}
    return work | sums([site]) | {"typical": instance and asdict(instance)}


def _callers(sites: Sequence[CallSite]) -> list[Record]:
    callers: dict[str, list[Caller]] = defaultdict(list)
    for caller in (caller for site in sites for caller in site.callers):
        callers[caller.place].append(caller)
    found = [{"name": f"called from {place}"} | sums(each) for place, each in callers.items()]
    return sorted(found, key=lambda row: -(row["total_ns"] or 0))
