"""How the values of a PTX kernel are made from each other.

Walking back from an address finds every argument that had any part in it, which is what rules a write out.
Walking forward finds the one argument, if any, that an address is an offset from, which is what proves one.
"""

from collections.abc import Iterable

from interop_prof.runfile.kernel_accesses.answers import Slot
from interop_prof.runfile.kernel_accesses.ptx_bases import (
    COPY,
    NUMBER,
    SUBTRACT,
    UNKNOWN,
    Base,
    either,
    result,
)


class Values:
    def __init__(self) -> None:
        self._rules: list[int] = []
        self._inputs: list[list[int]] = []
        self._fixed: dict[int, Base] = {}
        self._current: dict[str, int] = {}
        """What each register has been given since the last label."""
        self._unshared: dict[str, int] = {}
        self._shared: dict[str, int] = {}
        """For each register, a copy of all that it holds at any branch or label."""

    def new(self, rule: int, inputs: list[int], base: Base | None = None) -> int:
        if base:
            self._fixed[len(self._rules)] = base
        self._rules.append(rule)
        self._inputs.append(inputs)
        return len(self._rules) - 1

    def of(self, name: str) -> int:
        value = self._current.get(name)
        return self._shared_value(name) if value is None else value

    def assign(self, name: str, value: int, is_certain: bool) -> None:
        value = value if is_certain else self.new(COPY, [self.of(name), value])
        self._current[name] = self._unshared[name] = value

    def branch(self) -> None:
        for name, value in self._unshared.items():
            self._inputs[self._shared_value(name)].append(value)
        self._unshared = {}

    def label(self) -> None:
        self.branch()
        self._current = {}

    def is_named(self, name: str) -> bool:
        return name in self._shared or name in self._current

    def sources(self, values: Iterable[int]) -> set[int]:
        found, waiting = set(), list(values)
        while waiting:
            if (value := waiting.pop()) not in found:
                found.add(value)
                waiting += self._inputs[value]
        return found

    def subtracted(self, values: list[int]) -> list[int]:
        return [self._inputs[value][-1] for value in self.sources(values) if self._rules[value] == SUBTRACT]

    def certain_bases(self, addresses: list[int]) -> set[Slot]:
        bases = self._bases(sorted(self.sources(addresses)))
        return {slot for address in addresses if (slot := bases.get(address, UNKNOWN).slot)}

    def _shared_value(self, name: str) -> int:
        if name not in self._shared:
            self._shared[name] = self.new(COPY, [])
        return self._shared[name]

    def _bases(self, values: list[int]) -> dict[int, Base]:
        """A value's base changes three times at most, so loops take linear time."""
        users, bases = self._users(values), self._first_bases(values)
        waiting = list(bases)
        while waiting:
            value = waiting.pop()
            for user in users[value]:
                base = result(self._rules[user], bases[value], map(bases.get, self._inputs[user]))
                if base and (base := either(bases.get(user, base), base)) != bases.get(user):
                    bases[user] = base
                    waiting.append(user)
        return bases

    def _users(self, values: list[int]) -> dict[int, list[int]]:
        users: dict[int, list[int]] = {value: [] for value in values}
        for value in values:
            for source in self._inputs[value]:
                users[source].append(value)
        return users

    def _first_bases(self, values: list[int]) -> dict[int, Base]:
        # What is never assigned is a constant, a register such as %tid, or the address of a variable.
        unassigned = {value: name for name, value in self._shared.items() if not self._inputs[value]}
        bases = {value: NUMBER if name[0] in "%0123456789" else UNKNOWN for value, name in unassigned.items()}
        bases |= self._fixed
        return {value: bases[value] for value in values if value in bases}
