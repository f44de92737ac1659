"""Checks a run against a baseline, or records one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from interop_prof.analysis.run import Analysis, analyse
from interop_prof.analysis.selection import EVERYTHING, Selection
from interop_prof.analysis.sequence import lacks_some_arguments
from interop_prof.baselines.differences import differences
from interop_prof.baselines.folding import Repeat, unfold
from interop_prof.baselines.observed import read_sequences
from interop_prof.baselines.parsing import Baseline, read_baseline
from interop_prof.baselines.steps import Masks, Step, masked, masks_of
from interop_prof.baselines.writing import baseline_text
from interop_prof.errors import ProfilerError
from interop_prof.files import draft_of
from interop_prof.units import counted


@dataclass(frozen=True)
class Comparison:
    passed: bool
    message: str
    """What matched or was recorded, the differences, or why the run cannot be compared."""


def check(
    run_path: Path, baseline_path: Path, update: bool = False, selection: Selection = EVERYTHING
) -> Comparison:
    baseline = Baseline() if update and not _has_content(baseline_path) else read_baseline(baseline_path)
    masks = masks_of(baseline.steps)
    with analyse(run_path, selection) as analysis:
        analysis.refuse_if_empty()
        judgement, has_arguments = analysis.judgement, analysis.is_recorded("calls.arguments")
        reasons = "".join(f"\n{each.code}: {each.message}" for each in judgement.diagnostics)
        if judgement.verdict != "complete":
            consequence = "was not recorded" if update else f"cannot match {baseline_path}"
            return Comparison(False, f"The run is {judgement.verdict}, so it {consequence}.{reasons}")
        if baseline.with_arguments and not has_arguments:
            raise ProfilerError(
                f"{baseline_path} holds arguments, and {run_path} has none. Run with --capture-args."
            )
        if (baseline.with_arguments or (update and has_arguments)) and lacks_some_arguments(analysis.run):
            raise ProfilerError(
                f"{run_path} lacks the arguments of some launches. They need driver 550 or later, and a "
                "launch function newer than cuLaunchGrid. Use those, or record without --capture-args."
            )
        if update:
            return Comparison(True, _record(analysis, baseline_path, has_arguments, masks) + reasons)
        found = read_sequences(analysis, baseline.with_arguments, masks)
    checked = f"{run_path}, {analysis.selected}," if analysis.selected else str(run_path)
    expected = [
        unfold(_masked(items, masks)) for count, items in baseline.sequences if items for _ in range(count)
    ]
    if diff := differences(expected, found):
        return Comparison(
            False, "\n".join([f"--- {baseline_path}", f"+++ {checked.removesuffix(',')}", *diff]) + reasons
        )
    return Comparison(True, f"{checked} matches {baseline_path}: {counted(sum(map(len, expected)), 'step')}.")


def _has_content(path: Path) -> bool:
    return path.exists() and (not path.is_file() or path.stat().st_size > 0)


def _masked(items: Iterable[Step | Repeat], masks: Masks) -> list[Step | Repeat]:
    return [
        replace(item, body=tuple(_masked(item.body, masks)))
        if isinstance(item, Repeat)
        else masked(item, masks)
        for item in items
    ]


def _record(analysis: Analysis, path: Path, with_arguments: bool, masks: Masks) -> str:
    sequences = [sequence.steps for sequence in read_sequences(analysis, with_arguments, masks)]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_of(path.resolve()) as (draft, _):
            draft.write_text(baseline_text(sequences, with_arguments), encoding="utf-8")
            draft.replace(path.resolve())
    except OSError as error:
        raise ProfilerError(f"cannot write {path}: {error.strerror}. Name another file.") from error
    return f"Recorded {path}: {counted(sum(map(len, sequences)), 'step')}."
