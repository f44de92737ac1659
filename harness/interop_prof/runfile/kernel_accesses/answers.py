"""The four answers, and the rows that carry them."""

from collections.abc import Iterable, Iterator

NONE, READS, WRITES, MAY_WRITE = "none", "reads", "writes", "may-write"
Slot = tuple[int, int]
"""The index of an argument, and the offset of a pointer within it."""
Answers = dict[Slot, str]


def rows(definitions: Iterable[tuple[str, Answers]]) -> Iterator[tuple[str, int, int, str]]:
    """A kernel that is defined more than once gets what is true of every definition."""
    kernels: dict[str, Answers] = {}
    for name, answers in definitions:
        earlier = kernels.get(name, answers)
        kernels[name] = {slot: _either(earlier[slot], answers[slot]) for slot in answers if slot in earlier}
    for name, answers in kernels.items():
        for (index, offset), access in sorted(answers.items()):
            yield name, index, offset, access


def _either(first: str, second: str) -> str:
    if first == second:
        return first
    return READS if {first, second} == {NONE, READS} else MAY_WRITE
