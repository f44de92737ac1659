"""The seam between a run and all that is said about it: the schema `selected` holds the chosen part."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interop_prof.analysis.folding import frames_view
from interop_prof.runfile import formats
from interop_prof.runfile.sql import Connection, literal, script, statements
from interop_prof.units import seconds

HERE = Path(__file__).parent
NEVER = 2**62
TIMED_TABLES = [table for table, columns in formats.tables().items() if "start_ns" in columns]


@dataclass(frozen=True)
class Selection:
    """The part of a run that a user asks for. By default it is the whole."""

    time_range: tuple[int, int | None] | None = None
    """In nanoseconds. A negative time counts from the run's end, and None is that end."""


EVERYTHING = Selection()


@dataclass(frozen=True)
class Window:
    """A stretch of a run, in nanoseconds since it began. What overlaps it is in it."""

    since: int
    until: int | None
    """None is the run's end."""

    @property
    def words(self) -> str:
        return f"from {seconds(self.since)} to {'the end' if self.until is None else seconds(self.until)}"


def select_everything(run: Connection, folds: Sequence[str]) -> None:
    """Makes the views that every analysis reads."""
    queries, prefixes = statements("selection", HERE), ", ".join(map(literal, folds))
    run.execute(
        queries["everything"].format(folds=prefixes)
        + "".join(queries["table"].format(table=table) for table in TIMED_TABLES)
        + script("occupancy", HERE)
        + frames_view(run)
        + script("views", HERE)
        + script("implicit_copies", HERE)
    )


def narrow(run: Connection, time_range: tuple[int, int | None]) -> Window:
    """From now on, the views hold only what overlaps the time range."""
    end = (extent_of(run) or (0, 0))[1] if min(time or 0 for time in time_range) < 0 else 0
    since, until = time_range
    window = Window(_placed(since, end), until and _placed(until, end))
    offsets = dict(run.execute("SELECT process, offset_ns FROM internal.processes").fetchall())
    run.execute(
        statements("selection", HERE)["time_range"].format(
            since=window.since,
            until=NEVER if window.until is None else window.until,
            processes=", ".join(map(str, offsets)),
            offsets=", ".join(map(str, offsets.values())),
        )
    )
    return window


def _placed(time: int, end: int) -> int:
    return max(end + time, 0) if time < 0 else time


def extent_of(run: Connection, schema: str = "recorded") -> tuple[int, int] | None:
    """From the first start to the last end of anything in the run, or in its schema `selected`."""
    spans = " UNION ALL ".join(
        f"SELECT process, start_ns, duration_ns FROM {schema}.{table}" for table in TIMED_TABLES
    )
    [(first, last)] = run.execute(statements("selection", HERE)["extent"].format(spans=spans)).fetchall()
    return None if first is None else (first, last)
