"""Adds up the stacks' shares by their lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from sys import intern

from interop_prof.analysis.profile import Site
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.time.results import Activity, Line, Part, Share, TimedSite
from interop_prof.analysis.time.spans import LEVELS, QUERIES
from interop_prof.runfile.sql import Connection, rows_of

UNNAMED = Site("(a stack that was never named)", None, None)


def lines_of(run: Connection, sites: Sites, shares: Sequence[Share]) -> list[Line]:
    placed = [share for share in shares if share.stack]
    rows = rows_of(run.execute(QUERIES["names"])) if placed else ()
    names = {(process, stack, intern(part)): name and intern(name) for process, stack, part, name in rows}
    doing: dict[Site, Counter[tuple[Part, str | None, bool]]] = defaultdict(Counter)
    callers: dict[Site, Counter[Site]] = defaultdict(Counter)
    for share in placed:
        found = sites.find(share.process, share.stack)
        name = names.get((share.process, share.stack, share.part)) if share.part in LEVELS else found.callee
        doing[found.site or UNNAMED][share.part, name, found.binding is not None] += share.total_ns
        if found.site and found.caller:
            callers[found.site][found.caller] += share.total_ns
    lines = [
        Line(
            *(site.method, site.file, site.line, totals.total()),
            [Activity(*key, total_ns) for key, total_ns in totals.most_common()],
            [
                TimedSite(each.method, each.file, each.line, time)
                for each, time in callers[site].most_common()
            ],
        )
        for site, totals in doing.items()
    ]
    return sorted(lines, key=lambda line: (-line.total_ns, line.place))
