"""Adds up the ranges of each name, and tells how the slowest turn differs from a usual one."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from interop_prof.analysis.profile import Site
from interop_prof.analysis.selection import Selection
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.time.account import split
from interop_prof.analysis.time.results import PARTS, Part, Split
from interop_prof.analysis.time.scope import read_scopes
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("ranges", Path(__file__).parent)
LEAST_TURNS = 3
MOST_ACCOUNTS = 100
"""Names past these have their account only when they are selected."""
ALL, SLOWEST, USUAL = range(3)


@dataclass(frozen=True)
class Turn:
    number: int
    """From 1, in the order of their starts."""
    start_ns: int
    duration_ns: int
    launches: int
    gpu_ns: int
    parts: dict[Part, int] | None


@dataclass(frozen=True)
class Slowest(Turn):
    usual: Turn
    """The median turn."""
    part: Part | None
    """In which it exceeds that turn most."""
    site: Site | None
    """The line that has most of that excess, if one has half of it."""

    @property
    def excess_ns(self) -> int:
        if not (self.part and self.parts and self.usual.parts):
            return 0
        return self.parts[self.part] - self.usual.parts[self.part]


@dataclass(frozen=True)
class Range:
    """The ranges and marks of one name. The times cover those that were closed."""

    name: str
    domain: str | None
    count: int
    total_ns: int | None
    median_ns: float | None
    p99_ns: int | None
    max_ns: int | None
    launches: int
    gpu_ns: int
    parts: dict[Part, int] | None
    """They add up to the time in which a turn was open or its work was running."""
    slowest: Slowest | None


def summarise_ranges(run: Connection, sites: Sites, selection: Selection) -> list[Range]:
    if not run.execute("FROM selected.ranges LIMIT 1").fetchall():
        return []
    run.execute(QUERIES["turns"].format(least_turns=LEAST_TURNS))
    work = {key: (launches, gpu_ns) for key, launches, gpu_ns in run.execute(QUERIES["work"]).fetchall()}
    scopes = read_scopes(run, f"FROM stays WHERE key < {3 * MOST_ACCOUNTS}")
    splits = dict(zip(scopes, split(run, selection, [*scopes.values()]), strict=True))

    def owned(key: int) -> tuple[int, int, dict[Part, int] | None]:
        return *work.get(key, (0, 0)), splits[key].parts if key in splits and splits[key].processes else None

    compared = run.execute(QUERIES["compared"]).fetchall()
    turns = {key: Turn(number, start, time, *owned(key)) for key, number, start, time in compared}

    def slowest(key: int) -> Slowest | None:
        if not (turn := turns.get(key + SLOWEST)):
            return None
        cause = _cause(sites, splits[key + SLOWEST], splits[key + USUAL]) if turn.parts else (None, None)
        return Slowest(**vars(turn), usual=turns[key + USUAL], part=cause[0], site=cause[1])

    return [
        Range(name, domain, count, total, median, p99, most, *owned(3 * number + ALL), slowest(3 * number))
        for number, name, domain, count, total, median, p99, most in run.execute(QUERIES["totals"]).fetchall()
    ]


def _cause(sites: Sites, slowest: Split, usual: Split) -> tuple[Part | None, Site | None]:
    more, less = slowest.parts, usual.parts
    part = max(PARTS, key=lambda each: more[each] - less[each])
    if (excess := more[part] - less[part]) <= 0:
        return None, None
    by_site: Counter[Site | None] = Counter()
    for sign, turn in ((1, slowest), (-1, usual)):
        for share in (each for each in turn.shares if each.part == part):
            by_site[sites.site(share.process, share.stack)] += sign * share.total_ns
    [(site, time)] = by_site.most_common(1)
    return part, site if 2 * time >= excess else None
