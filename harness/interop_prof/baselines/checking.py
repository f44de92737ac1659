"""Checks a run against a baseline, or records one."""

from dataclasses import dataclass, replace
from pathlib import Path

from interop_prof.analysis.commands.calls import outermost_ranges
from interop_prof.analysis.owners import NO_RANGES, like
from interop_prof.analysis.run import Analysis, analyse
from interop_prof.analysis.selection import EVERYTHING, Selection
from interop_prof.baselines.model import FORMAT, Baseline
from interop_prof.baselines.parsing import read_baseline
from interop_prof.baselines.sections import Observation
from interop_prof.baselines.writing import baseline_text
from interop_prof.errors import ProfilerError
from interop_prof.files import draft_of

MOST_RANGES = 100_000
MEMORY = 96 * 2**20
"""For the run's tables, which are read a slice at a time."""


@dataclass(frozen=True)
class Comparison:
    passed: bool
    message: str
    """What matched or was recorded, the differences, or why the run cannot be compared."""


@dataclass(frozen=True)
class Update:
    """How to record a baseline. It keeps what an existing one has chosen."""

    ignored: frozenset[str] = frozenset()
    only_bounds: bool = False


def check(
    run_path: Path,
    baseline_path: Path,
    update: Update | None = None,
    selection: Selection = EVERYTHING,
    each_range: bool = False,
) -> Comparison:
    old = None if update and not _has_content(baseline_path) else read_baseline(baseline_path)
    if old and each_range and not old.by_range and not update:
        raise ProfilerError(
            f"{baseline_path} has no section for each range. Record it again with --each-range --update."
        )
    with analyse(run_path, selection) as analysis:
        analysis.refuse_if_empty()
        judgement = analysis.judgement
        reasons = "".join(f"\n{each.code}: {each.message}" for each in judgement.diagnostics)
        if judgement.verdict != "complete":
            consequence = "was not recorded" if update else f"cannot match {baseline_path}"
            return Comparison(False, f"The run is {judgement.verdict}, so it {consequence}.{reasons}")
        checked = f"{run_path}, {analysis.selected}," if analysis.selected else str(run_path)
        ranges = _ranges(analysis) if each_range or (old and old.by_range) else {}
        seen = old and Observation(analysis, old, ranges, baseline_path)
        diff = seen.differences() if seen else []
        diff = diff and [f"--- {baseline_path}", f"+++ {checked.removesuffix(',')}", *diff]
        if update:
            new = _next_baseline(analysis, old, update, bool(ranges))
            seen = seen if seen and seen.suits(new) else Observation(analysis, new, ranges, baseline_path)
            seen.record(new, update.only_bounds)
            _write(new, baseline_path)
            upgraded = f" It now has format {new.format}, which holds more." * bool(
                old and old.format < new.format
            )
            changes = " This is what changed:" if diff else " No step changed." if old else ""
            return Comparison(
                True,
                "\n".join([f"Recorded {baseline_path}: {seen.extent(new)}.{upgraded}{changes}", *diff])
                + reasons,
            )
    assert old and seen
    if diff:
        return Comparison(False, "\n".join(diff) + reasons)
    return Comparison(True, f"{checked} matches {baseline_path}: {seen.extent(old)}.")


def _has_content(path: Path) -> bool:
    return path.exists() and (not path.is_file() or path.stat().st_size > 0)


def _ranges(analysis: Analysis) -> dict[int, str]:
    ranges = outermost_ranges(analysis.run, like(analysis.selection.range or "*"))
    if not ranges:
        raise ProfilerError(f"{analysis.path} cannot be checked range by range. {NO_RANGES}")
    if len(ranges) > MOST_RANGES:
        raise ProfilerError(
            f"{analysis.path} has {len(ranges):,} ranges, and a baseline can follow {MOST_RANGES:,}. "
            "Choose some with --range."
        )
    return ranges


def _next_baseline(analysis: Analysis, old: Baseline | None, update: Update, by_range: bool) -> Baseline:
    """A run from before there were commands can still give the baseline that it always gave."""
    old = old or Baseline(format=1)
    needs_format_2 = by_range or update.ignored or update.only_bounds or analysis.is_recorded("commands")
    return replace(
        old,
        format=FORMAT if needs_format_2 else old.format,
        with_arguments=analysis.is_recorded("calls.arguments") and not update.only_bounds,
        by_range=by_range,
        ignored=old.ignored | update.ignored,
        sections=dict(old.sections) if by_range == old.by_range else {},
    )


def _write(baseline: Baseline, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(path.resolve()) as (draft, _):
            draft.write_text(baseline_text(baseline), encoding="utf-8")
            draft.replace(path.resolve())
    except OSError as error:
        raise ProfilerError(f"cannot write {path}: {error.strerror}. Name another file.") from error
