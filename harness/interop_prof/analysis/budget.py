"""Keeps the summary of a long run small. DuckDB holds every block that it has read, up to its limit."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

import duckdb

from interop_prof.runfile.sql import Connection, memory_limit

Result = TypeVar("Result")
LEAST_ROWS = 2_000_000
"""Of calls and frames. A shorter run's blocks take little room."""
LIMITS = ("160MB", "320MB", "640MB")


def within_budget(run: Connection, work: Callable[[], Result]) -> Result:
    """For a run that was just saved. `work` is called again with a higher limit if it needs one."""
    counts = "(SELECT count(*) FROM recorded.calls) + (SELECT count(*) FROM recorded.frames)"
    [(rows, may_change)] = run.execute(
        f"SELECT {counts}, len(current_setting('allowed_configs')) > 0"
    ).fetchall()
    for limit in LIMITS if may_change and rows >= LEAST_ROWS else ():
        with contextlib.suppress(duckdb.OutOfMemoryException), memory_limit(run, limit):
            return work()
    return work()
