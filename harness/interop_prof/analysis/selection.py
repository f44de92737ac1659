"""The seam between a run and all that is said about it: the schema `selected` holds the chosen part."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interop_prof import runtimes
from interop_prof.analysis import owners
from interop_prof.analysis.folding import frames_view
from interop_prof.analysis.sites import find_sites
from interop_prof.errors import ProfilerError
from interop_prof.runfile import formats
from interop_prof.runfile.sql import Connection, literal, script, statements
from interop_prof.terminal import printable
from interop_prof.units import seconds

HERE = Path(__file__).parent
QUERIES = statements("selection", HERE)
NEVER = 2**62
TIMED_TABLES = [table for table, columns in formats.tables().items() if "start_ns" in columns]


@dataclass(frozen=True)
class Selection:
    """The part of a run that a user asks for. By default it is the whole."""

    time_range: tuple[int, int | None] | None = None
    """In nanoseconds. A negative time counts from the run's end, and None is that end."""
    range: str | None = None
    """A pattern for the names of ranges, in which `*` is any text."""
    within: str | None = None
    """The start of a method's name."""

    @property
    def has_owner(self) -> bool:
        return (self.range, self.within) != (None, None)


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


def describe(selection: Selection, window: Window | None) -> str | None:
    """As in "the run from 1 s to 2 s, inside the range step". None for the whole run."""
    parts = [window.words] if window else []
    if selection.range is not None:
        parts.append(f"inside the {'ranges' if '*' in selection.range else 'range'} {selection.range}")
    if selection.within is not None:
        parts.append(f"within {selection.within}")
    return ", ".join(parts) or None


def select_everything(run: Connection, folds: Sequence[str]) -> None:
    """Makes the views that every analysis reads."""
    finalisers = literal(runtimes.any_of(lambda agent: agent.finalisers))
    run.execute(
        QUERIES["everything"].format(folds=", ".join(map(literal, folds)), finalisers=finalisers)
        + _views_of("recorded")
        + script("occupancy", HERE)
        + frames_view(run)
        + script("views", HERE)
        + script("lifetimes", HERE)
        + script("implicit_copies", HERE)
        + owners.QUERIES["macros"]
    )
    find_sites(run)


def _views_of(source: str) -> str:
    tables = (QUERIES["table"].format(source=source, table=table) for table in TIMED_TABLES)
    return QUERIES["source"].format(source=source) + "".join(tables)


def narrow(run: Connection, selection: Selection) -> Window | None:
    """From now on, the views hold only the selection."""
    if selection.has_owner:
        owners.find_owned(run, selection.range, selection.within)
        run.execute(_views_of("owned") + QUERIES["owned"])
    source = "owned" if selection.has_owner else "recorded"
    window = _narrow_to_time(run, selection.time_range, source) if selection.time_range else None
    if selection.has_owner and not extent_of(run, "selected"):
        words = printable(str(describe(selection, window)))
        raise ProfilerError(f"nothing was recorded {words}. Leave out one part of the selection.")
    return window


def _narrow_to_time(run: Connection, time_range: tuple[int, int | None], source: str) -> Window:
    end = (extent_of(run) or (0, 0))[1] if min(time or 0 for time in time_range) < 0 else 0
    since, until = time_range
    window = Window(_placed(since, end), until and _placed(until, end))
    offsets = dict(run.execute("SELECT process, offset_ns FROM internal.processes").fetchall())
    run.execute(
        QUERIES["time_range"].format(
            source=source,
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
    [(first, last)] = run.execute(QUERIES["extent"].format(spans=spans)).fetchall()
    return None if first is None else (first, last)
