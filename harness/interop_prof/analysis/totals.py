"""Fills the fields of a profile that have a query in totals.sql."""

from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from interop_prof.analysis.profile import Profile
from interop_prof.machine.cores import side_by_side
from interop_prof.runfile.sql import Connection, records, statements

QUERIES = statements("totals", Path(__file__).parent)
MOST_HELD = 2_000_000
"""Durations that may be in memory at once."""


def _row_type(hint: Any) -> type:
    """`Kernel`, of `list[Kernel]`, `Kernel | None` or itself."""
    return (get_args(hint) or [hint])[0]  # type: ignore[no-any-return]


_FIELDS = {
    name: hint for name, hint in get_type_hints(Profile).items() if _row_type(hint).__name__ in QUERIES
}


def measure(connection: Connection, is_frugal: bool = False) -> Profile:
    """The profile without its idle time and advice, which is enough for a verdict.

    A frugal one has no medians.
    """

    def value(hint: Any) -> Any:
        query = QUERIES[_row_type(hint).__name__].replace("$median", median)
        with connection.cursor() as own:
            rows: list[Any] = records(own, query, _row_type(hint))
        return rows if get_origin(hint) is list else next(iter(rows), None)

    with connection.cursor() as own:
        command, work = own.execute(
            "SELECT command, (SELECT count(*) FROM recorded.work) FROM recorded.run"
        ).fetchall()[0]
    median = (
        "NULL" if is_frugal else "median(duration_ns)" if work <= MOST_HELD else QUERIES["median_of_many"]
    )
    # Side by side, since on a small run each query takes longer to plan than to run.
    in_turn = is_frugal or work > MOST_HELD
    values = map(value, _FIELDS.values()) if in_turn else side_by_side(value, [*_FIELDS.values()])
    return Profile(command=command, **dict(zip(_FIELDS, values, strict=True)))
