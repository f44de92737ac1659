"""Which argument the result of a PTX instruction is an offset from, given the same of its operands."""

from collections.abc import Iterable
from typing import NamedTuple

from interop_prof.runfile.kernel_accesses.answers import Slot


class Base(NamedTuple):
    slot: Slot | None
    is_pointer: bool
    """An argument is known to be a pointer, and not an offset, once cvta has converted it."""


NUMBER, UNKNOWN = Base(None, False), Base(None, True)
COPY, CONVERT, ADD, SUBTRACT, OTHER, FIXED = range(6)
"""The rules. A FIXED value has the base that it was made with, whatever its operands."""


def result(rule: int, changed: Base, operands: Iterable[Base | None]) -> Base | None:
    """What the change of one operand adds to the result. None where it adds nothing yet."""
    if rule == COPY:
        return changed
    if rule == CONVERT:
        return Base(changed.slot, True)
    if rule == OTHER:
        return NUMBER if changed == NUMBER else UNKNOWN
    return None if rule == FIXED else _arithmetic(rule, *operands)


def either(first: Base, second: Base) -> Base:
    if first == second:
        return first
    return Base(first.slot, False) if first.slot and first.slot == second.slot else UNKNOWN


def _arithmetic(rule: int, left: Base | None, right: Base | None) -> Base | None:
    if left is None or right is None:
        return None
    if right == NUMBER:
        return left
    if rule == SUBTRACT:
        return UNKNOWN
    pointers = [base for base in (left, right) if base.slot and base.is_pointer]
    return right if left == NUMBER else pointers[0] if len(pointers) == 1 else UNKNOWN
