"""A run, seen in the way that one baseline asks for, and compared with it section by section."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from interop_prof.analysis.commands.calls import Calls, lacks_some_arguments
from interop_prof.analysis.run import Analysis
from interop_prof.analysis.selection import EVERYTHING
from interop_prof.baselines import bounds, format_1
from interop_prof.baselines.differences import differences
from interop_prof.baselines.folding import fold
from interop_prof.baselines.model import Baseline, Block, Section
from interop_prof.baselines.observed import read_sections
from interop_prof.baselines.sequences import Catalogue, Sequence
from interop_prof.baselines.steps import masks_of
from interop_prof.errors import ProfilerError
from interop_prof.units import counted

MOST_SHOWN = 10


class Observation:
    def __init__(self, analysis: Analysis, baseline: Baseline, ranges: dict[int, str], path: Path) -> None:
        _refuse_what_it_lacks(analysis, baseline, path)
        self._analysis, self._baseline = analysis, baseline
        self._catalogue = Catalogue(masks_of(baseline.steps), baseline.ignored)
        self._calls = Calls(analysis.run, analysis.selection != EVERYTHING, baseline.by_range)
        self._keys: dict[str | None, list[int]] = defaultdict(list, {} if baseline.by_range else {None: [0]})
        """Of each time that a section's range was open."""
        for key, name in ranges.items() if baseline.by_range else ():
            self._keys[name].append(key)

    def suits(self, other: Baseline) -> bool:
        ways = ("format", "with_arguments", "by_range", "ignored")
        return all(getattr(self._baseline, way) == getattr(other, way) for way in ways)

    def differences(self) -> list[str]:
        names = sorted({*self._keys, *filter(self._is_wanted, self._baseline.sections)}, key=str)
        found = [(name, lines) for name in names if (lines := self._differences_in(name))]
        shown = [
            line
            for name, lines in found[:MOST_SHOWN]
            for line in [f"In the range {name}:"] * (name is not None) + lines
        ]
        if rest := [str(name) for name, _ in found[MOST_SHOWN:]]:
            shown.append(
                f"These ranges also differ: {', '.join(rest[:100])}{', and more' * (len(rest) > 100)}."
            )
        return shown

    def record(self, baseline: Baseline, only_bounds: bool) -> None:
        """Sections that the selection leaves out stay as they are."""
        old = baseline.sections
        are_all_bounded = bool(old) and all(each.has_only_bounds for each in old.values())
        baseline.sections = {name: section for name, section in old.items() if not self._is_wanted(name)}
        for name in self._keys:
            is_bounded = only_bounds or (old[name].has_only_bounds if name in old else are_all_bounded)
            limits = old[name].bounds if name in old else []
            section = Section(
                bounds=bounds.fitted(limits, self._totals_of(name)) if limits or is_bounded else []
            )
            for sequence in () if is_bounded else self._sequences_of(name):
                section.blocks.append(
                    Block(sequence.kind, 1, list(fold(sequence.steps, self._catalogue.steps)))
                )
            if section.blocks or section.bounds or name is None:
                baseline.sections[name] = section

    def extent(self, baseline: Baseline) -> str:
        """As in "12 steps and 2 bounds in 3 ranges"."""
        sections = [section for name, section in baseline.sections.items() if self._is_wanted(name)]
        steps, limits = sum(each.steps for each in sections), sum(len(each.bounds) for each in sections)
        parts = [counted(steps, "step")] * bool(steps or not limits) + [counted(limits, "bound")] * bool(
            limits
        )
        if not baseline.by_range:
            return " and ".join(parts)
        outside = sum(len(each.steps) for each in self._sequences.get(None, ())) if steps else 0
        rest = f", leaving out {counted(outside, 'step')} that none of those ranges owns" * bool(outside)
        return f"{' and '.join(parts)} in {counted(len(sections), 'range')}{rest}"

    def _is_wanted(self, name: str | None) -> bool:
        pattern = ".*".join(map(re.escape, (self._analysis.selection.range or "*").split("*")))
        return name is None or bool(re.fullmatch(pattern, name, re.DOTALL))

    def _differences_in(self, name: str | None) -> list[str]:
        if name not in self._keys:
            return ["@@ the run has no such range. To check only some ranges, choose them with --range @@"]
        section = self._baseline.sections.get(name, Section())
        found = list(bounds.breaches(section.bounds, self._totals_of(name))) if section.bounds else []
        if section.has_only_bounds:
            return found
        sequences = self._sequences_of(name)
        expected = [self._catalogue.expected(kind, items, times) for kind, times, items in section.blocks]
        return found + differences(expected, sequences, self._catalogue)

    def _sequences_of(self, name: str | None) -> list[Sequence]:
        return [sequence for key in self._keys[name] for sequence in self._sequences.get(key, ())]

    def _totals_of(self, name: str | None) -> list[bounds.Totals]:
        return [self._totals.get(key, {}) for key in self._keys[name]]

    @cached_property
    def _sequences(self) -> dict[int | None, list[Sequence]]:
        if self._baseline.format == 1:
            return {
                0: format_1.read_sequences(
                    self._analysis, self._calls, self._catalogue, self._baseline.with_arguments
                )
            }
        return read_sections(self._analysis, self._calls, self._catalogue, self._baseline.with_arguments)

    @cached_property
    def _totals(self) -> dict[int, bounds.Totals]:
        return bounds.measure(self._analysis, self._calls)


def _refuse_what_it_lacks(analysis: Analysis, baseline: Baseline, path: Path) -> None:
    run = analysis.path
    if baseline.format > 1 and not analysis.is_recorded("commands"):
        raise ProfilerError(
            f"{run} is from an older interop-prof, which did not record what a baseline of format "
            f"{baseline.format} holds. "
            "Run the program again."
        )
    if baseline.with_arguments and not analysis.is_recorded("calls.arguments"):
        raise ProfilerError(f"{path} holds arguments, and {run} has none. Run with --capture-args.")
    if baseline.with_arguments and lacks_some_arguments(analysis.run):
        raise ProfilerError(
            f"{run} lacks the arguments of some launches. They need driver 550 or later, and a "
            "launch function newer than cuLaunchGrid. Use those, or record without --capture-args."
        )
