"""The commands that the page offers, which report on the same run in the same way."""

import shlex

from interop_prof.analysis.run import Analysis


class Commands:
    def __init__(self, analysis: Analysis) -> None:
        run, self._selection = str(analysis.path), analysis.selection
        self._run = shlex.quote(f"./{run}" if run.startswith("-") else run)
        [(self._folds,)] = analysis.run.execute("SELECT internal.folds()").fetchall()

    def report(self, range_name: str | None = None) -> str:
        """It has no time range, which the page may add. `range_name` replaces the selection's --range."""
        options = [
            *(("fold", prefix) for prefix in self._folds),
            ("range", self._selection.range if range_name is None else range_name),
            ("within", self._selection.within),
        ]
        words = [f"--{option}={shlex.quote(value)}" for option, value in options if value is not None]
        return " ".join(["interop-prof report", self._run, *words])
