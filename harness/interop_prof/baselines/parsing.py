"""Reads a baseline, as people edit it: indentation, blank lines, comments and line endings do not matter."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from interop_prof.baselines.folding import Repeat, length
from interop_prof.baselines.steps import Argument, Step
from interop_prof.baselines.writing import FORMAT, TITLE
from interop_prof.errors import ProfilerError

MOST_STEPS, DEEPEST, LARGEST = 100_000_000, 64, 256 * 10**6
FIELDS = {
    "kernel": ("grid", "global", "block", "shared"),
    "copy": ("bytes", "at"),
    "memset": ("bytes", "at"),
    "map": ("bytes",),
    "unmap": ("bytes",),
    "graph": ("nodes",),
    "failed": ("error", "kernel"),
}
_TEXT = r'"(?:[^"\\]|\\.)*"|[\w:.,+-]+'
_STEP = re.compile(rf"(\w+)(?:\s+({_TEXT})(?=\s|$))?((?:\s+(?!args=)\w+=(?:{_TEXT}))*)(?:\s+args=\((.*)\))?")
_WORD = re.compile(
    r"0x([0-9a-f]{2}|\?\?){1,8}|(alloc|address)\d+(\+\d+)?|unset|(local|missing|extra|offset)(:\d+)+"
)


@dataclass
class Baseline:
    with_arguments: bool = False
    sequences: list[tuple[int, list[Any]]] = field(default_factory=list)
    """How many times each occurs, and its steps and repeats."""
    steps: set[Step] = field(default_factory=set)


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


class _Parser:
    def __init__(self) -> None:
        self._baseline: Baseline | None = None
        self._open: list[tuple[int, list[Any]]] = []
        """The sequence, then each repeat that has not ended."""

    def read(self, line: str) -> None:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise ValueError(
                "this is a merge conflict. Take either side, then record the baseline again with --update."
            )
        if self._baseline is None:
            self._baseline = _header(line)
        elif match := re.fullmatch(r"sequence(?:\s+x([1-9]\d{0,5}))?", line):
            self._require_ended()
            self._open = [(int(match[1] or 1), [])]
            self._baseline.sequences += self._open
        elif not self._open:
            raise ValueError("expected `sequence` before this line.")
        elif match := re.fullmatch(r"repeat\s+([1-9]\d{0,17})", line):
            if len(self._open) > DEEPEST:
                raise ValueError(f"repeats may nest only {DEEPEST} deep.")
            self._open.append((int(match[1]), []))
        elif line == "end":
            if len(self._open) == 1:
                raise ValueError("this `end` has no `repeat`. Remove it.")
            count, body = self._open.pop()
            self._open[-1][1].extend([Repeat(count, tuple(body))] if body else [])
        else:
            self._open[-1][1].append(step := _step(line))
            self._baseline.steps.add(step)

    def _require_ended(self) -> None:
        if len(self._open) > 1:
            raise ValueError("a `repeat` above has no `end`. Add one.")

    def finish(self) -> Baseline:
        self._require_ended()
        if self._baseline is None:
            return _header("")
        if sum(count * length(items) for count, items in self._baseline.sequences) > MOST_STEPS:
            raise ValueError(
                f"the repeats come to more than {MOST_STEPS:,} steps, the most that a baseline may hold."
            )
        return self._baseline


def _header(line: str) -> Baseline:
    if not (match := re.fullmatch(rf"{TITLE} (\d+)( with arguments)?", " ".join(line.split()))):
        raise ValueError(f"a baseline starts with `{TITLE} {FORMAT}`. Name one that `check --update` wrote.")
    if int(match[1]) > FORMAT:
        raise ValueError(f"this baseline has format {match[1]}. Upgrade interop-prof.")
    return Baseline(with_arguments=bool(match[2]))


def _step(line: str) -> Step:
    if not (match := _STEP.fullmatch(line)) or match[1] not in FIELDS:
        raise ValueError(
            f"cannot read `{line[:80]}`. Lines are sequence, repeat N, end, {', '.join(FIELDS)}."
        )
    kind, name, fields, arguments = match.groups()
    given = {key: _unquoted(value) for key, value in re.findall(rf"(\w+)=({_TEXT})", fields)}
    if unknown := given.keys() - FIELDS[kind]:
        raise ValueError(f"a {kind} has no `{min(unknown)}`. It has {', '.join(FIELDS[kind])}.")
    ordered = tuple((key, given[key]) for key in FIELDS[kind] if key in given)
    parsed = (
        None
        if arguments is None
        else tuple(map(_argument, arguments.split(",")))
        if arguments.strip()
        else ()
    )
    return Step(kind, _unquoted(name or ""), ordered, parsed)


def _unquoted(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text


def _argument(text: str) -> Argument:
    words = tuple(text.strip().removeprefix("{").removesuffix("}").lower().split())
    if not words or not all(map(_WORD.fullmatch, words)):
        raise ValueError(
            f"cannot read the argument `{text.strip()[:80]}`. Write 0x, then two digits or ?? a byte."
        )
    return words
