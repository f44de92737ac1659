"""The shape of a table on the page, and of the rows that break one of its rows down."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from interop_prof.analysis.profile import Site

MOST_ROWS = 10_000
MOST_UNDER = 10
"""Of a kernel's variants, and of a call site's callers."""
Item = TypeVar("Item")
Record = dict[str, Any]


def table(items: Sequence[Item], record: Callable[[Item], Record]) -> Record:
    """The totals include the rows that are left out."""
    return {"rows": [record(item) for item in items[:MOST_ROWS]], "length": len(items), "totals": sums(items)}


def sums(items: Iterable[Any]) -> Record:
    """What none of them measured stays None."""
    totals: Record = {"count": 0, "total_ns": None}
    for item in items:
        for key in totals:
            if (value := item.get(key) if isinstance(item, dict) else getattr(item, key, None)) is not None:
                totals[key] = (totals[key] or 0) + value
    return totals


def under(rows: list[Record]) -> list[Record]:
    """The last stands for all that do not fit."""
    if len(rows) <= MOST_UNDER:
        return rows
    return [*rows[: MOST_UNDER - 1], {"name": "and others", **sums(rows[MOST_UNDER - 1 :])}]


def placed(site: Site) -> Record:
    return asdict(site) | {"place": site.place if site.method else None}
