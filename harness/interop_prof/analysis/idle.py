"""Measures idle time, and puts each long gap down to what overlapped it, with the queries of idle.sql."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from interop_prof.analysis.profile import Idle, IdleCause
from interop_prof.analysis.selection import NEVER
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.slices import cuts, grouped
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("idle", Path(__file__).parent)
MOST_WORK = 500_000
"""Rows that are in memory at once."""
MOST_GROUPED = 4_000_000
"""Rows that one query looks for gaps in."""
LONG_GAP_NS = 1_000_000
BLOCKING_CALL_NS = 100_000
"""A quicker call counts as part of the host code around it."""


def idle_ns_up_to(connection: Connection, most_ns: int) -> int:
    """In gaps of any length, summed over the devices. It is `most_ns` if there is more."""
    [(least_ns, count)] = connection.execute(QUERIES["least_idle"]).fetchall()
    return most_ns if least_ns >= most_ns else min(most_ns, sum(_idle_by_slice(connection, count)))


def _idle_by_slice(connection: Connection, count: int) -> Iterator[int]:
    busy_until: dict[int, int] = {}
    for since, until in pairwise([-NEVER, *cuts(connection, "FROM selected.work", count, MOST_WORK), NEVER]):
        found = connection.execute(QUERIES["lanes"].format(since=since, until=until)).fetchnumpy()
        lanes, *times = map(np.asarray, found.values())
        for lane, (starts, ends) in grouped(lanes, times):
            order = starts.argsort(kind="stable")
            reach = np.maximum.accumulate(np.append(busy_until.get(lane, starts.min()), ends[order]))
            busy_until[lane] = int(reach[-1])
            yield int(np.maximum(starts[order] - reach[:-1], 0).sum())


def explain_idle(connection: Connection, sites: Sites) -> Idle | None:
    """None if no work was timed."""
    limits = {"long_gap": LONG_GAP_NS}
    connection.execute(QUERIES["gaps"].format(slices=_busy_slices(connection, limits)), limits)
    [(has_work, gaps, total_ns)] = connection.execute(QUERIES["totals"]).fetchall()
    if not gaps:
        return Idle(LONG_GAP_NS, 0, 0, []) if has_work else None
    connection.execute(QUERIES["causes"], limits | {"blocking_call": BLOCKING_CALL_NS})
    return Idle(LONG_GAP_NS, gaps, total_ns, _merged(_causes(connection, sites)))


def _busy_slices(connection: Connection, limits: dict[str, int]) -> str:
    """A query for them."""
    [(count,)] = connection.execute("SELECT count(*) FROM recorded.work").fetchall()
    times = [-NEVER, *cuts(connection, "FROM recorded.work", count, MOST_GROUPED), NEVER]
    parts = [QUERIES["slices"].format(since=since, until=until) for since, until in pairwise(times)]
    if len(parts) == 1:
        return parts[0]
    for index, slices in enumerate(parts):
        into = "INSERT INTO bursts" if index else "CREATE OR REPLACE TEMP TABLE bursts AS"
        connection.execute(into + QUERIES["bursts"].format(slices=slices), limits)
    return "FROM bursts"


def _causes(connection: Connection, sites: Sites) -> Iterator[IdleCause]:
    rows = connection.execute(QUERIES["named_causes"]).fetchall()
    for number, process, api, device, cause, function, *stacks, gaps, total_ns in rows:
        site, after, before = (sites.site(number, stack) for stack in stacks)
        yield IdleCause(process, api, device, cause, function, site, after, before, gaps, total_ns)


def _merged(causes: Iterator[IdleCause]) -> list[IdleCause]:
    """Several stacks may share a site."""
    merged: dict[IdleCause, IdleCause] = {}
    for cause in causes:
        key = replace(cause, gaps=0, total_ns=0)
        so_far = merged.get(key, key)
        merged[key] = replace(key, gaps=so_far.gaps + cause.gaps, total_ns=so_far.total_ns + cause.total_ns)
    return sorted(merged.values(), key=lambda cause: -cause.total_ns)
