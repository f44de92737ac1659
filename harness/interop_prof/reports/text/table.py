"""A table of the summary."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from interop_prof.terminal import printable


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def table(
    headings: list[str],
    rows: list[list[str]],
    most: int = 5,
    under: Callable[[int], list[list[str]]] = lambda _: [],
) -> Iterator[RenderableType]:
    """Only the names wrap on a narrow screen. `under` gives the rows that break one down."""
    if not rows:
        return
    more = f"and {len(rows) - most:,} more" if len(rows) > most else None
    shown = Table(box=None, pad_edge=False, header_style="bold", caption=more, caption_justify="left")
    shown.add_column(headings[0], overflow="fold", min_width=12)
    for heading in headings[1:]:
        shown.add_column(heading, justify="right", no_wrap=True)
    for name, *values in (each for index, row in enumerate(rows[:most]) for each in (row, *under(index))):
        shown.add_row(*(Text(printable(cell)) for cell in (shortened(name, 120), *values)))
    yield shown
