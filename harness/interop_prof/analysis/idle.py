"""Measures idle time, and puts each long gap down to what overlapped it, with the queries of idle.sql."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from interop_prof.analysis.profile import Idle, IdleCause
from interop_prof.analysis.sites import Sites
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("idle", Path(__file__).parent)
LONG_GAP_NS = 1_000_000
BLOCKING_CALL_NS = 100_000
"""A quicker call counts as part of the host code around it."""


def all_idle_ns(connection: Connection) -> int:
    """In gaps of any length, summed over the devices."""
    [(total_ns,)] = connection.execute(QUERIES["every_gap"]).fetchall()
    return int(total_ns)


def explain_idle(connection: Connection, sites: Sites) -> Idle | None:
    """None if no work was timed."""
    limits = {"long_gap": LONG_GAP_NS}
    connection.execute(QUERIES["gaps"], limits)
    [(has_work, gaps, total_ns)] = connection.execute(QUERIES["totals"]).fetchall()
    if not gaps:
        return Idle(LONG_GAP_NS, 0, 0, []) if has_work else None
    connection.execute(QUERIES["causes"], limits | {"blocking_call": BLOCKING_CALL_NS})
    return Idle(LONG_GAP_NS, gaps, total_ns, _merged(_causes(connection, sites)))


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
