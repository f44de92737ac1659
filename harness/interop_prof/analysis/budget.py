"""Keeps the summary of a long run small. DuckDB holds every block that it has read, up to its limit."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

import duckdb

from interop_prof.runfile.sql import Connection, memory_limit

Result = TypeVar("Result")
LEAST_CALLS = 2_000_000
"""A shorter run's blocks take little room."""
LIMITS = ("160MB", "320MB", "640MB")


def within_budget(run: Connection, work: Callable[[], Result]) -> Result:
    """For a run that was just saved. `work` is called again with a higher limit if it needs one."""
    query = "SELECT count(*), len(current_setting('allowed_configs')) > 0 FROM recorded.calls"
    [(calls, may_change)] = run.execute(query).fetchall()
    for limit in LIMITS if may_change and calls >= LEAST_CALLS else ():
        with contextlib.suppress(duckdb.OutOfMemoryException), memory_limit(run, limit):
            return work()
    return work()
