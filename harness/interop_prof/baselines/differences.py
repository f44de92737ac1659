"""Explains how a run's sequences differ from a baseline's."""

import struct
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest

import numpy as np

from interop_prof.baselines.folding import fold
from interop_prof.baselines.matching import distinct, unmatched
from interop_prof.baselines.sequences import ANYWHERE, ORDERED, Catalogue, Sequence, tally
from interop_prof.baselines.steps import DECLARATIONS, Argument, Step, size_of, spelled
from interop_prof.baselines.writing import lines
from interop_prof.units import counted

CONTEXT, MOST_LINES, MOST_SEQUENCES = 2, 40, 5
WINDOW = 500
"""Lines compared from the first that differs, which bounds the time that a diff takes."""
DEFAULTS = {"blocking": "no", "flags": "none"}
NOTHING = Sequence(ORDERED, np.empty(0, np.uint8))


def differences(expected: list[Sequence], found: list[Sequence], catalogue: Catalogue) -> list[str]:
    missing, extra = map(distinct, unmatched(expected, found, catalogue))
    shown: list[str] = []
    for _ in range(MOST_SEQUENCES):
        if not (missing or extra):
            break
        sequence = extra.pop(0) if extra else NOTHING
        alike = [
            at
            for at, each in enumerate(missing[:1000])
            if sequence is NOTHING or _is_loose(each) == _is_loose(sequence)
        ]
        nearest = (
            missing.pop(max(alike, key=lambda at: _likeness(missing[at], sequence, catalogue)))
            if alike
            else NOTHING
        )
        shown += [_heading(nearest, sequence, catalogue), *_diff(nearest, sequence, catalogue)]
        if nearest.count > 1 or sequence.count > 1:
            shown.append(
                f"The same goes for {counted(max(nearest.count, sequence.count) - 1, 'more sequence')}."
            )
        if (
            sequence.threads > 1
            and sequence.kind == ORDERED
            and catalogue.contents(nearest) == catalogue.contents(sequence)
        ):
            shown.append(
                f"These are the same steps, and {sequence.threads} threads took turns to submit them. If "
                "their order "
                "is left to chance, add the line `ignore order` to the baseline."
            )
    more = max(len(missing), len(extra))
    return shown + [f"... and {more} more sequences differ"] * (more > 0)


def _is_loose(sequence: Sequence) -> bool:
    return sequence.kind == ANYWHERE


def _likeness(expected: Sequence, found: Sequence, catalogue: Catalogue) -> tuple[int, int, int]:
    """A changed argument can leave no step in common, and then the names and the length decide."""
    old, new = ({catalogue.steps[number] for number in tally(each.steps)} for each in (expected, found))
    labels = set(map(_label, old)) & set(map(_label, new))
    return len(old & new), len(labels), -abs(len(expected.steps) - len(found.steps))


def _heading(expected: Sequence, found: Sequence, catalogue: Catalogue) -> str:
    if not _is_loose(expected) and not _is_loose(found) and (expected is NOTHING or found is NOTHING):
        return f"@@ a sequence that only the {'run' if expected is NOTHING else 'baseline'} has @@"
    common = min(len(expected.steps), len(found.steps))
    is_same = np.append(expected.steps[:common] == found.steps[:common], False)
    index, fewer = int(is_same.argmin()), len(expected.steps) - len(found.steps)
    old, new = (
        catalogue.steps[each.steps[index]] if index < len(each.steps) else None for each in (expected, found)
    )
    is_missing = _is_missing(old, new, fewer)
    site = catalogue.site(found, _next_command(found, index, catalogue) if is_missing else index)
    where = [] if _is_loose(expected) or _is_loose(found) else [f"step {index + 1:,}"]
    where += [f"{'near' if is_missing else 'at'} {site}"] if site and (where or not is_missing) else []
    what = _explain(old, new, fewer)
    module = dict(new.fields).get("module", "") if new and "module is" in what else ""
    built = f". The module was built at {catalogue.builds[module]}" if module in catalogue.builds else ""
    return f"@@ {', '.join(where) or 'outside any sequence'}: {what}{built} @@"


def _next_command(found: Sequence, index: int, catalogue: Catalogue) -> int:
    """A declaration has the line that made its buffer, which is not near."""
    while index < len(found.steps) and catalogue.steps[found.steps[index]].kind in DECLARATIONS:
        index += 1
    return index


def _is_missing(old: Step | None, new: Step | None, fewer: int) -> bool:
    return bool(old and (not new or fewer > 0))


def _label(step: Step) -> str:
    return f"{step.kind} {step.name}".strip()


def _explain(old: Step | None, new: Step | None, fewer: int) -> str:
    if old and _is_missing(old, new, fewer):
        return f"{_label(old)} is missing" + (f", and the run has {fewer:,} steps fewer" if fewer > 1 else "")
    if new and (not old or fewer < 0):
        return f"{_label(new)} was added" + (f", and the run has {-fewer:,} steps more" if fewer < -1 else "")
    assert old and new
    if _label(old) != _label(new):
        return f"expected {_label(old)}, found {_label(new)}"
    before, after = dict(old.fields), dict(new.fields)
    changes = [
        f"{key} is {after.get(key, DEFAULTS.get(key, 'absent'))}, not "
        f"{before.get(key, DEFAULTS.get(key, 'absent'))}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]
    for index, (was, now) in enumerate(zip_longest(old.arguments or (), new.arguments or ())):
        if (needed := size_of(was)) and (given := size_of(now)) and given != needed:
            changes.append(f"argument {index} has {given} bytes, not {needed}")
        elif was != now:
            changes.append(f"argument {index} is {_value(now)}, not {_value(was)}")
    return f"in {_label(old)}, {'; '.join(changes)}"


def _value(argument: Argument | None) -> str:
    """The type of an argument is unknown, so a scalar is also shown as whichever number it most likely is."""
    if argument is None:
        return "absent"
    text = spelled(argument)
    if argument[-1].startswith("missing:"):
        return f"{argument[-1].removeprefix('missing:')} bytes short"
    if not text.startswith("0x") or "?" in text or len(text) not in (10, 18):
        return text
    data = bytes.fromhex(text[2:])
    real: float = struct.unpack(">f" if len(data) == 4 else ">d", data)[0]
    return (
        f"{text} ({real:g})" if 1e-20 < abs(real) < 1e20 else f"{text} ({int.from_bytes(data, signed=True)})"
    )


def _diff(expected: Sequence, found: Sequence, catalogue: Catalogue) -> list[str]:
    old = [line for line, _ in lines(fold(expected.steps, catalogue.steps))]
    counted = list(lines(fold(found.steps, catalogue.steps)))
    new = [line for line, _ in counted]
    positions = [0, *accumulate(steps for _, steps in counted)]
    same = next(
        (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    start = max(0, same - CONTEXT)
    window = slice(start, start + WINDOW)

    def added(index: int) -> str:
        site = None if new[index].strip() == "end" else catalogue.site(found, positions[index])
        return f"+{new[index]}" + (f"  # {site}" if site else "")

    def hunks() -> Iterator[str]:
        for group in SequenceMatcher(None, old[window], new[window], autojunk=False).get_grouped_opcodes(
            CONTEXT
        ):
            for tag, first, last, new_first, new_last in group:
                yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[window][first:last])
                if tag != "equal":
                    yield from (added(start + index) for index in range(new_first, new_last))

    shown = list(hunks())
    return shown[:MOST_LINES] + ["..."] * (len(shown) > MOST_LINES)
