"""Reads the table of rules, and runs their queries."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from interop_prof.analysis.fixes import Fix
from interop_prof.analysis.limits import BUSY
from interop_prof.analysis.profile import Profile
from interop_prof.runfile.sql import Connection, records, statements

QUERIES = statements("rules", Path(__file__).parent) | statements("counter_rules", Path(__file__).parent)
SAVINGS = statements("savings", Path(__file__).parent)

_COUNTS: dict[str, Callable[[Profile], int]] = {
    "launches": lambda profile: profile.launches.timed,
    "kernel_milliseconds": lambda profile: sum(kernel.total_ns or 0 for kernel in profile.kernels) // 10**6,
    "replays": lambda profile: sum(kernel.replayed for kernel in profile.kernels),
    "copies": lambda profile: sum(copies.count for copies in profile.copies),
    "large_copies": lambda profile: sum(copies.bytes for copies in profile.copies) // 65536,
    "page_faults": lambda profile: sum(
        row.count for row in profile.implicit_copies if row.cause == "page-fault"
    ),
    "allocations": lambda profile: sum(allocations.count for allocations in profile.allocations),
    "calls": lambda profile: sum(calls.count for calls in profile.api_calls),
    "failed_calls": lambda profile: sum(calls.count for calls in profile.failed_calls),
    "gaps_in_pauses": lambda profile: sum(
        cause.gaps for cause in (profile.idle.causes if profile.idle else ()) if cause.cause == "gc-pause"
    ),
}


@dataclass(frozen=True, slots=True)
class Breach:
    """What one stack did against a rule."""

    process: int
    api: str
    stack: int | None
    count: int
    bytes: int = 0
    at_stake_ns: float | None = None
    detail: str | None = None
    uploads_ns: float | None = None
    kernel: str | None = None
    symbol: str | None = None
    """Of the kernel, since two may share a name."""


@dataclass(frozen=True)
class Rule:
    """rules.toml describes the fields."""

    code: str
    stake: Literal["device", "host", "kernel", "none"]
    fix: Fix
    evidence: str = ""
    noun: str = ""
    least_count: int = 1
    least_bytes: int = 0
    needs: str | None = None

    def may_apply(self, profile: Profile) -> bool:
        return self.needs is None or _COUNTS[self.needs](profile) >= self.least_count

    def breaches(self, connection: Connection) -> list[Breach]:
        query = QUERIES[self.code.replace("-", "_")]
        if self.stake == "kernel":
            query = QUERIES["kernel_breaches"].replace("$rule", query.strip().removesuffix(";"))
        return records(connection, query.replace("$busy", str(BUSY)), Breach)

    def savings(self, connection: Connection) -> dict[tuple[int, int | None], float] | None:
        """By process and stack. None if the fix should save all that is at stake."""
        if (name := self.code.replace("-", "_")) not in SAVINGS:
            return None
        query = SAVINGS[name].replace("$rule", QUERIES[name].strip().removesuffix(";"))
        return {(process, stack): time or 0 for process, stack, time in connection.execute(query).fetchall()}


_TABLE = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
RULES = [Rule(code, **row) for code, row in _TABLE.items()]
