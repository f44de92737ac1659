"""Writes a baseline's text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from interop_prof.baselines.folding import Repeat, fold
from interop_prof.baselines.steps import Step

FORMAT = 1
TITLE = "interop-prof baseline"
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


def baseline_text(sequences: Iterable[list[Step]], with_arguments: bool) -> str:
    """The sequences are sorted, so that the order in which threads ran changes nothing."""
    bodies = Counter("".join(f"{line}\n" for line, _ in lines(fold(steps))) for steps in sequences)
    header = f"{TITLE} {FORMAT} with arguments\n{_MASKING}\n" if with_arguments else f"{TITLE} {FORMAT}\n"
    blocks = (
        f"\nsequence{f' x{count}' if count > 1 else ''}\n{body}" for body, count in sorted(bodies.items())
    )
    return header + "".join(blocks)
