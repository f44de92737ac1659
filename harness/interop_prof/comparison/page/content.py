"""What the page is given. Its words and tables are those of the text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from interop_prof.comparison.elapsed import LEAST_SHARE
from interop_prof.comparison.gate import Answer
from interop_prof.comparison.noise import STEADY
from interop_prof.comparison.opening import heading, sentences, totals
from interop_prof.comparison.page.flame import flame
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.tables import Table, evidence, explanation, legend
from interop_prof.comparison.warnings import differences, warnings
from interop_prof.reports.page.document import FLAME_SCRIPTS, FLAME_STYLES, offline_document
from interop_prof.terminal import printable

HERE = Path(__file__).parent


def render(comparison: Comparison, answers: Sequence[Answer]) -> str:
    causes, rest = explanation(comparison), evidence(comparison)
    headline, *more = sentences(comparison)
    content = {
        "heading": heading(comparison),
        "sentences": more,
        "notices": [each.message for each in (*warnings(comparison), *differences(comparison))],
        "gates": [{"passed": not answer.failures, "lines": answer.lines} for answer in answers],
        "explanation": [_table(table) for table in causes],
        "totals": list(totals(comparison)),
        "evidence": [_table(table) for table in rest],
        "legend": legend(causes + rest),
        "flame": flame(comparison.old, comparison.new),
        "least": {"of_itself": STEADY, "of_the_whole": LEAST_SHARE},
    }
    styles, code = [*FLAME_STYLES, HERE / "diff.css"], [*FLAME_SCRIPTS, HERE / "flame.js", HERE / "diff.js"]
    return offline_document(HERE / "diff.html", styles, code, printable(headline), content)


def _table(table: Table) -> dict[str, Any]:
    rows = [{"cells": [row.name, *row.cells], "is_under": row.is_under, "way": row.way} for row in table.rows]
    headings = [table.title, *table.headings]
    return {"headings": headings, "rows": rows, "note": table.note, "ends_in_words": table.ends_in_words}
