"""The comparison for people: the answer, its causes, the evidence, and the gates, where a CI log ends."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from interop_prof.comparison.gate import Answer
from interop_prof.comparison.opening import heading, sentences, totals
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.tables import Table, evidence, explanation, legend
from interop_prof.comparison.warnings import differences, warnings
from interop_prof.terminal import printable

WIDEST = 48
"""A longer name is printed whole, on a line of its own."""


def render(comparison: Comparison, answers: Sequence[Answer]) -> str:
    causes, rest = explanation(comparison), evidence(comparison)
    sections = [
        [f"Warning: {warning.message}" for warning in warnings(comparison)],
        [heading(comparison), *sentences(comparison)],
        [f"Note: {difference.message}" for difference in differences(comparison)],
        *(list(_table(table)) for table in causes),
        list(totals(comparison)),
        *(list(_table(table)) for table in rest),
        legend(causes + rest),
        [line for answer in answers for line in answer.lines],
    ]
    return "\n".join(as_text(lines) for lines in sections if lines)


def as_text(lines: Sequence[str]) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)


def _table(table: Table) -> Iterator[str]:
    rows = [[table.title, *table.headings]]
    rows += [["  " * row.is_under + printable(row.name), *row.cells] for row in table.rows]
    widths = [min(max(map(cell_len, column)), WIDEST) for column in zip(*rows, strict=True)]
    if table.ends_in_words:
        widths[-1] = 0
    for name, *cells in rows:
        if cell_len(name) > WIDEST:
            yield name
            name = ""
        values = "  ".join(map(str.rjust, cells, widths[1:]))
        yield f"{name}{' ' * (widths[0] - cell_len(name))}  {values}".rstrip()
    if table.note:
        yield table.note
