"""Pairs the methods of two accounts, and then the lines of each method."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from interop_prof.analysis.time.results import Activity, Line, Part
from interop_prof.comparison.alignment import Doings, align
from interop_prof.comparison.noise import Sampling, Shift, noise_of_code

Samplings = tuple[Sampling, Sampling]


@dataclass(frozen=True)
class CodeShift(Shift):
    method: str | None
    file: str | None
    parts: dict[Part, int]
    """The change of each."""


@dataclass(frozen=True)
class LineShift(CodeShift):
    old_line: int | None
    new_line: int | None
    moved: Line
    """The line where it last was, with only the time that it gained, or lost."""


@dataclass(frozen=True)
class MethodShift(CodeShift):
    lines: list[LineShift]
    """The largest change first."""


def method_shifts(old: Sequence[Line], new: Sequence[Line], samplings: Samplings) -> list[MethodShift]:
    groups: dict[str | None, tuple[list[Line], list[Line]]] = defaultdict(lambda: ([], []))
    for index, lines in enumerate((old, new)):
        for line in lines:
            groups[line.method][index].append(line)
    shifts = [_method(before, after, samplings) for before, after in groups.values()]
    return sorted(shifts, key=lambda shift: -abs(shift.change_ns))


def _method(old: Sequence[Line], new: Sequence[Line], samplings: Samplings) -> MethodShift:
    lines = [_line(before, after, samplings) for before, after in _paired(old, new)]
    lines.sort(key=lambda shift: -abs(shift.change_ns))
    return MethodShift(**vars(_code(old, new, samplings)), lines=lines)


def _code(old: Sequence[Line], new: Sequence[Line], samplings: Samplings) -> CodeShift:
    before, after = (sum((Counter(line.parts) for line in side), Counter()) for side in (old, new))
    parts = {part: after[part] - before[part] for part in after | before}
    noise_ns, latest = noise_of_code(before, after, samplings), (new or old)[0]
    return CodeShift(before.total(), after.total(), noise_ns, latest.method, latest.file, parts)


def _line(old: Line | None, new: Line | None, samplings: Samplings) -> LineShift:
    code = _code([old] if old else [], [new] if new else [], samplings)
    gained = (
        _activities(new) - _activities(old) if code.change_ns > 0 else _activities(old) - _activities(new)
    )
    before, after = (line.line if line else None for line in (old, new))
    activities = [Activity(part, name, False, time) for (part, name), time in gained.most_common()]
    moved = Line(code.method, code.file, after if new else before, gained.total(), activities, [])
    return LineShift(**vars(code), old_line=before, new_line=after, moved=moved)


def _activities(line: Line | None) -> Counter[tuple[Part, str | None]]:
    times: Counter[tuple[Part, str | None]] = Counter()
    for activity in line.activities if line else ():
        times[activity.part, activity.name] += activity.total_ns
    return times


def _paired(old: Sequence[Line], new: Sequence[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """A method has lines in several files only where the compiler has inlined them."""
    for file in dict.fromkeys(line.file for line in (*old, *new)):
        before, after = ({each.line or 0: each for each in side if each.file == file} for side in (old, new))
        numbers = align(_doings(before), _doings(after))
        for number, line in before.items():
            yield line, after.pop(numbers[number]) if number in numbers else None
        yield from ((None, line) for line in after.values())


def _doings(lines: dict[int, Line]) -> Doings:
    return {
        number: Counter[Hashable](dict([*_activities(line).items(), *line.parts.items()]))
        for number, line in lines.items()
    }
