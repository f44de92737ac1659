"""Pairs a run's sequences with a baseline's. Neither has an order among its sequences."""

from collections import Counter, defaultdict
from dataclasses import replace
from hashlib import blake2b
from itertools import pairwise

import numpy as np

from interop_prof.baselines.folding import Numbers
from interop_prof.baselines.sequences import ANYWHERE, ORDERED, Catalogue, Sequence
from interop_prof.baselines.steps import DECLARATIONS, Step, blurred


def unmatched(
    expected: list[Sequence], found: list[Sequence], catalogue: Catalogue
) -> tuple[list[Sequence], list[Sequence]]:
    """Those of each that the other lacks."""
    waiting: dict[bytes, list[Sequence]] = defaultdict(list)
    for sequence in expected:
        waiting[_digest(sequence)] += [sequence] * sequence.count if len(sequence.steps) else []
    extra = [sequence for sequence in found if not ((alike := waiting[_digest(sequence)]) and alike.pop())]
    missing = [sequence for alike in waiting.values() for sequence in alike]
    for sequence in [each for each in extra if each.tasks]:
        if twin := next((each for each in missing if _has_tasks_of(sequence, each, catalogue)), None):
            missing.remove(twin)
            extra.remove(sequence)
    before, after = ([each for each in side if each.kind != ANYWHERE] for side in (missing, extra))
    if _is_dealt_differently(before, after, catalogue):
        return [each for each in missing if each.kind == ANYWHERE], [
            each for each in extra if each.kind == ANYWHERE
        ]
    return missing, extra


def distinct(sequences: list[Sequence]) -> list[Sequence]:
    """Each with how many are like it."""
    alike: dict[bytes, list[Sequence]] = defaultdict(list)
    for sequence in sequences:
        alike[_digest(sequence)].append(sequence)
    return [replace(each[0], count=len(each)) for each in alike.values()]


def _digest(sequence: Sequence) -> bytes:
    digest = blake2b(b"loose" if sequence.kind == ANYWHERE else b"")
    for start in range(0, len(sequence.steps), 1 << 20):
        digest.update(sequence.steps[start : start + (1 << 20)].astype(np.uint32).tobytes())
    return digest.digest()


def _has_tasks_of(found: Sequence, expected: Sequence, catalogue: Catalogue) -> bool:
    """Whether it is made of the same tasks, each whole, in another order."""

    def commands(steps: Numbers) -> tuple[Step, ...]:
        return tuple(
            blurred(step)
            for step in map(catalogue.steps.__getitem__, steps.tolist())
            if step.kind not in DECLARATIONS
        )

    if len(found.steps) != len(expected.steps) or catalogue.contents(found) != catalogue.contents(expected):
        return False
    wanted, done = commands(expected.steps), 0
    tasks = Counter(commands(found.steps[start:end]) for start, end in pairwise([*found.tasks, None]))
    lengths = sorted(set(map(len, tasks)) - {0}, reverse=True)
    while task := next((each for size in lengths if tasks[each := wanted[done : done + size]] > 0), None):
        tasks[task] -= 1
        done += len(task)
    return done == len(wanted) and wanted != commands(found.steps)


def _is_dealt_differently(missing: list[Sequence], extra: list[Sequence], catalogue: Catalogue) -> bool:
    """Whether threads that share a stream did the same work as before, in other shares or turns.

    They may have happened not to meet in one of the two runs, which then has an ordered sequence.
    """
    if all(each.kind == ORDERED for each in (*missing, *extra)):
        return False
    before, after = ([(each.kind, catalogue.contents(each)) for each in side] for side in (missing, extra))
    if any(each in after for each in before):  # The same steps in another order, or with other buffers.
        return False
    return _together(before) == _together(after)


def _together(contents: list[tuple[str, dict[Step, int]]]) -> Counter[Step]:
    """Each thread declares a stream or a buffer for itself, and a wait in a shared stream names no step."""
    total: Counter[Step] = Counter()
    for _, counts in contents:
        for step, count in counts.items():
            if step.kind in DECLARATIONS:
                total[step] = 1
            else:
                total[replace(step, fields=tuple(each for each in step.fields if each[0] != "step"))] += count
    return total
