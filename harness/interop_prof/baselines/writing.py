"""Writes a baseline's text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from interop_prof.baselines.folding import Repeat
from interop_prof.baselines.model import TITLE, Baseline, Section
from interop_prof.baselines.sequences import KINDS
from interop_prof.baselines.steps import quoted

_MASKING = "# To ignore a byte of a kernel's argument, write ?? over its two digits. Updates keep that."


def lines(items: Iterable[Any], depth: int = 1) -> Iterator[tuple[str, int]]:
    """Each line of a folded sequence, with how many steps come before the next line."""
    indent = "  " * depth
    for item in items:
        if isinstance(item, Repeat):
            body = list(lines(item.body, depth + 1))
            yield f"{indent}repeat {item.count}", 0
            yield from body
            yield f"{indent}end", (item.count - 1) * sum(steps for _, steps in body)
        else:
            yield f"{indent}{item}", 1


def baseline_text(baseline: Baseline) -> str:
    """All is sorted, so that the order in which threads and tests ran changes nothing."""
    title = (
        f"{TITLE} "
        f"{baseline.format}{' with arguments' * baseline.with_arguments}{' by range' * baseline.by_range}"
    )
    header = [title, *[_MASKING] * baseline.with_arguments]
    header += [f"ignore {' '.join(sorted(baseline.ignored))}"] * bool(baseline.ignored)
    parts = ["".join(f"{line}\n" for line in header)]
    for name, section in sorted(baseline.sections.items(), key=lambda each: each[0] or ""):
        parts += [f"range {quoted(name)}\n"] if name is not None else []
        parts += _blocks(section)
    return "\n".join(parts)


def _blocks(section: Section) -> Iterator[str]:
    if section.bounds:
        yield "".join(f"{bound}\n" for bound in section.bounds)
    bodies: Counter[tuple[int, str]] = Counter()
    for kind, times, items in section.blocks:
        bodies[KINDS.index(kind), "".join(f"{line}\n" for line, _ in lines(items))] += times
    for (kind_number, body), times in sorted(bodies.items()):
        yield f"{KINDS[kind_number]}{f' x{times}' if times > 1 else ''}\n{body}"
