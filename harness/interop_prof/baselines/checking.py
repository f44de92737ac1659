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
from interop_prof.errors import OutOfMemoryError, ProfilerError
from interop_prof.files import replacing

MOST_RANGES = 100_000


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
    try:
        with analyse(run_path, selection, is_frugal=True) as analysis:
            return _check(analysis, old, baseline_path, update, each_range)
    except OutOfMemoryError:  # Many stacks, ranges or failures need more than many launches do.
        with analyse(run_path, selection) as analysis:
            return _check(analysis, old, baseline_path, update, each_range)


def _check(
    analysis: Analysis, old: Baseline | None, path: Path, update: Update | None, each_range: bool
) -> Comparison:
    analysis.refuse_if_empty()
    judgement = analysis.judgement
    reasons = [
        f"{each.code}: {each.message}" for each in judgement.diagnostics if each.code != "races-unchecked"
    ]
    if judgement.verdict != "complete":
        consequence = "was not recorded" if update else f"cannot match {path}"
        return Comparison(
            False, "\n".join([f"The run is {judgement.verdict}, so it {consequence}.", *reasons])
        )
    ranges = _ranges(analysis) if each_range or (old and old.by_range) else {}
    seen = Observation(analysis, old, ranges, path) if old else None
    checked = f"{analysis.path}, {analysis.selected}" if analysis.selected else str(analysis.path)
    diff = seen.differences() if seen else []
    diff = diff and [f"--- {path}", f"+++ {checked}", *diff]
    if old and seen and not update:
        matches = f"{checked}{',' * bool(analysis.selected)} matches {path}: {seen.extent(old)}."
        return Comparison(not diff, "\n".join(diff + reasons) if diff else matches)
    assert update
    new = _next_baseline(analysis, old, update, bool(ranges))
    seen = seen if seen and seen.suits(new) else Observation(analysis, new, ranges, path)
    seen.record(new, update.only_bounds)
    _write(new, path)
    summary = f"Recorded {path}: {seen.extent(new)}."
    if old:
        summary += f" It now has format {new.format}, which holds more." * (old.format < new.format)
        summary += " This is what changed:" if diff else " The run also matched the old one."
    return Comparison(True, "\n".join([summary, *diff, *reasons]))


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
    is_whole = not by_range or analysis.selection.range is None
    needs_format_2 = by_range or update.ignored or update.only_bounds or analysis.is_recorded("commands")
    return replace(
        old,
        format=FORMAT if needs_format_2 else old.format,
        with_arguments=analysis.is_recorded("calls.arguments") and not (update.only_bounds and is_whole),
        by_range=by_range,
        ignored=old.ignored | update.ignored,
        sections=dict(old.sections) if by_range == old.by_range else {},
    )


def _write(baseline: Baseline, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(baseline_text(baseline))
    except OSError as error:
        raise ProfilerError(f"cannot write {path}: {error.strerror}. Name another file.") from error
