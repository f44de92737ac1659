"""Reads a baseline, as people edit it: indentation, blank lines, comments and line endings do not matter."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from interop_prof.baselines.bounds import read_bound
from interop_prof.baselines.folding import Repeat
from interop_prof.baselines.model import FORMAT, TITLE, Baseline, Block, Section
from interop_prof.baselines.steps import FIELDS, IGNORABLE, Argument, Step, quoted, step_of
from interop_prof.errors import ProfilerError

MOST_STEPS, DEEPEST, LARGEST = 100_000_000, 64, 256 * 10**6
_TEXT = r'"(?:[^"\\]|\\.)*"|[\w:.,+-]+'
_STEP = re.compile(rf"(\w+)(?:\s+({_TEXT})(?=\s|$))?((?:\s+(?!args=)\w+=(?:{_TEXT}))*)(?:\s+args=\((.*)\))?")
_WORD = re.compile(
    r"0x([0-9a-f]{2}|\?\?){1,8}|(alloc|address)\d*(\+\d+)?|unset|(local|missing|extra|offset)(:\d+)+"
)


def read_baseline(path: Path) -> Baseline:
    try:
        if path.stat().st_size > LARGEST:
            raise ProfilerError(
                f"{path} is larger than {LARGEST // 10**6} MB, the most that a baseline may be."
            )
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ProfilerError(
            f"cannot read {path}: {error.strerror}. To record a baseline, add --update."
        ) from error
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise ProfilerError(
            f"{path}:{number}: this is not UTF-8 text. Save the baseline as UTF-8."
        ) from error
    parser, number = _Parser(), 1
    try:
        for number, line in enumerate(text.split("\n"), 1):  # noqa: B007  # The error below names it.
            if content := re.sub(r'("(?:[^"\\]|\\.)*")|#.*', lambda match: match[1] or "", line).strip():
                parser.read(content)
        return parser.finish()
    except ValueError as error:
        raise ProfilerError(f"{path}:{number}: {error}") from error


def read_ignored(text: str) -> frozenset[str]:
    names = frozenset(text.replace(",", " ").split())
    if unknown := names - IGNORABLE:
        raise ValueError(
            f"a baseline has no `{min(unknown)[:80]}` to ignore. It has {', '.join(sorted(IGNORABLE))}."
        )
    return names


class _Parser:
    def __init__(self) -> None:
        self._baseline: Baseline | None = None
        self._section: Section | None = None
        self._open: list[tuple[int, list[Any]]] = []
        """The sequence, then each repeat that has not ended."""

    def read(self, line: str) -> None:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise ValueError(
                "this is a merge conflict. Take either side, then record the baseline again with --update."
            )
        if self._baseline is None:
            self._baseline = _header(line)
            self._section = self._baseline.sections.get(None)
        elif match := re.fullmatch(r"(sequence|thread|any\s+order|anywhere)(?:\s+x([1-9]\d{0,5}))?", line):
            self._require_ended()
            self._open = [(int(match[2] or 1), [])]
            self._current().blocks.append(Block(" ".join(match[1].split()), *self._open[0]))
        elif not self._read_setting(self._baseline, line):
            self._read_item(self._baseline, line)

    def _read_setting(self, baseline: Baseline, line: str) -> bool:
        if not (match := re.match(r"(ignore|range|at)\s+(.*)", line)):
            return False
        if baseline.format == 1:
            raise ValueError(
                f"a baseline of format 1 has no `{match[1]}`. Record it again with --update, then add this."
            )
        if match[1] == "ignore":
            baseline.ignored |= read_ignored(match[2])
        elif match[1] == "range" and baseline.by_range and re.fullmatch(_TEXT, match[2]):
            self._require_ended()
            if (name := _unquoted(match[2])) in baseline.sections:
                raise ValueError("this range already has a section above. Remove one of the two.")
            self._section = baseline.sections[name] = Section()
            self._open = []
        elif bound := read_bound(line, _TEXT):
            kind, of, kernel = bound.total.partition(" of ")
            self._current().bounds.append(
                replace(bound, total=kind + of + (kernel and quoted(_unquoted(kernel))))
            )
        else:
            raise ValueError(
                f"cannot read `{line[:80]}`. A bound is like `at most 10 copies`, and a range needs a "
                "baseline "
                "that was recorded with --each-range."
            )
        return True

    def _read_item(self, baseline: Baseline, line: str) -> None:
        if not self._open:
            raise ValueError("expected `sequence` before this line.")
        if match := re.fullmatch(r"repeat\s+([1-9]\d{0,17})", line):
            if len(self._open) > DEEPEST:
                raise ValueError(f"repeats may nest only {DEEPEST} deep.")
            self._open.append((int(match[1]), []))
        elif line == "end":
            if len(self._open) == 1:
                raise ValueError("this `end` has no `repeat`. Remove it.")
            count, body = self._open.pop()
            self._open[-1][1].extend([Repeat(count, tuple(body))] if body else [])
        else:
            self._open[-1][1].append(step := _step(line, baseline.format))
            baseline.steps.add(step)

    def _current(self) -> Section:
        if self._section is None:
            raise ValueError("expected `range` and its name before this line.")
        return self._section

    def _require_ended(self) -> None:
        if len(self._open) > 1:
            raise ValueError("a `repeat` above has no `end`. Add one.")

    def finish(self) -> Baseline:
        self._require_ended()
        if self._baseline is None:
            return _header("")
        if sum(section.steps for section in self._baseline.sections.values()) > MOST_STEPS:
            raise ValueError(
                f"the repeats come to more than {MOST_STEPS:,} steps, the most that a baseline may hold."
            )
        return self._baseline


def _header(line: str) -> Baseline:
    if not (match := re.fullmatch(rf"{TITLE} (\d+)( with arguments)?( by range)?", " ".join(line.split()))):
        raise ValueError(f"a baseline starts with `{TITLE} {FORMAT}`. Name one that `check --update` wrote.")
    if int(match[1]) > FORMAT:
        raise ValueError(f"this baseline has format {match[1]}. Upgrade interop-prof.")
    by_range = bool(match[3]) and int(match[1]) > 1
    return Baseline(
        max(int(match[1]), 1), bool(match[2]), by_range, sections={} if by_range else {None: Section()}
    )


def _step(line: str, format: int) -> Step:
    kinds = FIELDS[format]
    if not (match := _STEP.fullmatch(line)) or match[1] not in kinds:
        raise ValueError(f"cannot read `{line[:80]}`. Lines are sequence, repeat N, end, {', '.join(kinds)}.")
    kind, name, fields, arguments = match.groups()
    given = {key: _unquoted(value) for key, value in re.findall(rf"(\w+)=({_TEXT})", fields)}
    if unknown := given.keys() - kinds[kind]:
        raise ValueError(f"a {kind} has no `{min(unknown)}`. It has {', '.join(kinds[kind])}.")
    step = step_of(kind, _unquoted(name or ""), given, format)
    if arguments is None:
        return step
    return replace(step, arguments=tuple(map(_argument, arguments.split(","))) if arguments.strip() else ())


def _unquoted(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text


def _argument(text: str) -> Argument:
    words = tuple(text.strip().removeprefix("{").removesuffix("}").lower().split())
    if not words or not all(map(_WORD.fullmatch, words)):
        raise ValueError(
            f"cannot read the argument `{text.strip()[:80]}`. Write 0x, then two digits or ?? a byte."
        )
    return words
