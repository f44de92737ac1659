"""Runs the statements of timeline.sql."""

from typing import Any

from interop_prof.analysis.instances.turns import add_up_turns
from interop_prof.analysis.run import Analysis
from interop_prof.reports.page.document import PAGE
from interop_prof.runfile.sql import script, statements

MOST_COPIED = 20_000
MOST_SAMPLED_STACKS = 10_000
"""A host sample may have a stack that no other has, and each takes room."""


def _is_small(analysis: Analysis, stretches: int) -> bool:
    """Planning each query over the views takes longer than copying a small run's rows once."""
    profile = analysis.totals
    rows = (profile.kernels, profile.transfers, profile.api_calls, analysis.ranges)
    return stretches + sum(row.count for table in rows for row in table) <= MOST_COPIED


class Spans:
    """Everything that takes time in the selection."""

    def __init__(self, analysis: Analysis) -> None:
        self._views = analysis.views
        self._statements = statements("timeline", PAGE)
        [(stretches,)] = self._views.execute(script("samples", PAGE.parent)).fetchall()
        self.rows("sampled_stacks", most=MOST_SAMPLED_STACKS)
        define, is_small = self._statements["define"], _is_small(analysis, stretches)
        self._views.execute(define.replace("TEMP VIEW", "TEMP TABLE") if is_small else define)

    def set(self, **variables: int) -> None:
        """For views, which take no parameters."""
        for name, value in variables.items():
            self._views.execute(f"SET VARIABLE {name} = ?::BIGINT", [value])

    def add_up_turns(self) -> None:
        """Of the ranges that are shown one by one."""
        add_up_turns(self._views, "FROM page_singles WHERE track = 'ranges'")

    def rows(self, name: str, **parameters: object) -> list[tuple[Any, ...]]:
        return self._views.execute(self._statements[name], parameters or None).fetchall()

    @property
    def columns(self) -> list[str]:
        """Those of the last statement."""
        return [column[0] for column in self._views.description]
