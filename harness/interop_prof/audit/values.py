"""Checks enums and constants."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from interop_prof.audit.model import Constant, Finding, Type
from interop_prof.audit.names import COUNT, member_for, plain


def is_same_value(managed: int, size: int, c: int) -> bool:
    """Whatever their signs, provided that C's fits."""
    span = 1 << 8 * size
    return (managed - c) % span == 0 and -span // 2 <= c < span


def check_constant(constant: Constant, value: int, meanings: dict[str, int]) -> Iterator[Finding]:
    """`meanings` are the other members of its C enum, if it has one."""
    name = constant.c_name
    is_count = COUNT.search(plain(name)) and (not meanings or value >= max(meanings.values()))
    if is_count or is_same_value(constant.value, constant.size, value):
        return
    other = next(
        (each for each, own in meanings.items() if is_same_value(constant.value, constant.size, own)), None
    )
    effect = (
        f"The driver takes that for {other}"
        if other
        else "Any call or comparison that uses it gets the wrong value"
    )
    where = " in C" if name == constant.name else ""
    yield Finding(
        "wrong-value",
        name,
        f"{constant.name} is {constant.value}, and {name} is {value}{where}. {effect}.",
        f"{constant.owner}.{constant.name}",
        f"{constant.name} = {constant.value}",
        f"{name} = {value}",
        f"{constant.name} = {value}",
    )


def check_enum(managed: Type, c: Type, unpaired: list[str]) -> Iterator[Finding]:
    """Adds to `unpaired` the members that stand for none of C's, unless they name no flags, or several."""
    flags = reduce(or_, c.members.values(), 0)
    for name, value in managed.members.items():
        if member := member_for(name, value, c.members):
            yield from check_constant(
                Constant(name, value, managed.size, managed.owner, member), c.members[member], c.members
            )
        elif value and not (plain(name).startswith("all") and value & flags == value):
            unpaired.append(f"{managed.owner}.{name}")
