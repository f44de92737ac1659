"""What a run itself says about how exact its times are."""

from dataclasses import dataclass
from pathlib import Path

from interop_prof.runfile.sql import Connection, records, statements

QUERIES = statements("spreads", Path(__file__).parent)


@dataclass(frozen=True)
class Turns:
    """The closed ranges of one name."""

    name: str
    count: int
    total_ns: int
    median_ns: float
    error_ns: float
    """The median's standard error."""


def turns_of(run: Connection) -> list[Turns]:
    return records(run, QUERIES["Turns"], Turns)


def sampling_period(run: Connection) -> float:
    """The nanoseconds that one host sample stands for, or 0 if there is none."""
    [(period_ns,)] = run.execute(QUERIES["period"]).fetchall()
    return float(period_ns)


def has_every_life(run: Connection) -> bool:
    """Or else the account is that of only some processes, as when a merge has mixed formats."""
    return not run.execute(QUERIES["lifeless"]).fetchall()
