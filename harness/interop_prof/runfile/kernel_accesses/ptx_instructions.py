"""Reads the body of a PTX entry into values, and notes which of them are addresses or get out of sight."""

import re
from collections.abc import Mapping

from interop_prof.runfile.kernel_accesses.answers import NONE, READS, WRITES, Slot
from interop_prof.runfile.kernel_accesses.ptx_bases import FIXED, NUMBER, OTHER, UNKNOWN, Base
from interop_prof.runfile.kernel_accesses.ptx_opcodes import DECLARATIONS, RULES, Opcode, opcode
from interop_prof.runfile.kernel_accesses.ptx_values import Values

STATEMENT = re.compile(
    r"\s*+(?P<labels>(?:(?:[{}]|[\w$%]++\s*+:)\s*+)*+)(?P<guard>@[!\s]*+[\w$%]++)?+\s*+(?P<opcode>[\w.:]*+)"
    r"\s*+(?P<first>\{[^};]*+\}|[^,;\[]*+)(?P<rest>[^;]*+)(?:;|\Z)"
)
NAMES = re.compile(r"(?<![.\w$%])[\w$%]++").findall
ADDRESS = re.compile(r"\[([^\[\]]*+)\]")
PARAMETER = re.compile(
    r"\s*+,\s*+\[\s*+([\w$%]++)\s*+(?:\+\s*+(0|[1-9][0-9]{0,8}|0x[0-9a-fA-F]{1,8})\s*+)?\]\s*+"
)


class Kernel:
    def __init__(self, parameters: Mapping[str, int], body: str) -> None:
        self.values, self._parameters = Values(), parameters
        self.slots: dict[int, set[Slot]] = {}
        """The values that ld.param gave, and the slots that each overlaps."""
        self.read: list[int] = []
        self.written: list[int] = []
        self.escaped: list[int] = []
        for labels, guard, name, first, rest in STATEMENT.findall(body):
            # Braces count as labels, since a register declared between them can hide another.
            if labels:
                self.values.label()
            self._statement(opcode(name), first, rest, is_certain=not guard and "." not in first)

    def _statement(self, op: Opcode, first: str, rest: str, is_certain: bool) -> None:
        if op.name in ("bra", "brx"):
            self.values.branch()
        elif op.name in DECLARATIONS or op.name == "setp":
            return
        elif op.name in ("call", "loc", ""):
            self._call(NAMES(f"{first} {rest}"))
        elif "[" not in rest:
            self._compute(op, NAMES(first), NAMES(rest), is_certain)
        elif not (op.loads_parameter and self._load_parameter(op, first, rest, is_certain)):
            self._access(op, NAMES(first), rest, is_certain)

    def _call(self, names: list[str]) -> None:
        self.escaped += map(self.values.of, names)
        for name in names:
            self.values.assign(name, self.values.new(FIXED, [], UNKNOWN), is_certain=False)

    def _compute(self, op: Opcode, targets: list[str], sources: list[str], is_certain: bool) -> None:
        rule = RULES.get((op.name, len(sources))) if len(targets) == 1 else None
        inputs = list(map(self.values.of, sources))
        if rule is None:
            value = self.values.new(OTHER, inputs)
        else:
            value = self.values.new(rule, self._operands(op.name, inputs), NUMBER if rule == FIXED else None)
        for target in targets:
            self.values.assign(target, value, is_certain and rule is not None)

    def _operands(self, name: str, inputs: list[int]) -> list[int]:
        if name == "mad":
            return [self.values.new(FIXED, inputs[:2], NUMBER), inputs[2]]
        return [self.values.of("0"), *inputs] if name in ("neg", "not") else inputs[:2]

    def _load_parameter(self, op: Opcode, first: str, rest: str, is_certain: bool) -> bool:
        address = PARAMETER.fullmatch(rest)
        if not address or address[1] not in self._parameters or not op.size:
            return False
        if op.is_vector and not first.startswith("{"):
            return False
        index, start = self._parameters[address[1]], int(address[2] or "0", 0)
        for lane, target in enumerate(NAMES(first)):
            self.values.assign(target, self._parameter(index, start + lane * op.size, op.size), is_certain)
        return True

    def _parameter(self, index: int, at: int, size: int) -> int:
        base = NUMBER if size < 8 else Base((index, at), False) if (size, at % 8) == (8, 0) else UNKNOWN
        value = self.values.new(FIXED, [], base)
        self.slots[value] = {(index, start) for start in range(at - at % 8, at + size, 8)}
        return value

    def _access(self, op: Opcode, targets: list[str], rest: str, is_certain: bool) -> None:
        parts = ADDRESS.split(rest)
        for position, address in enumerate(parts[1::2]):
            values = [self.values.of(name) for name in NAMES(address) if not name[0].isdigit()]
            self._note(READS if position and op.name == "cp" else op.access, values)
        self.escaped += map(self.values.of, NAMES(" ".join(parts[::2])))
        loaded = self.values.new(FIXED, [], NUMBER if 0 < op.size < 8 else UNKNOWN)
        for target in targets:
            self.values.assign(target, loaded, is_certain and op.name in ("ld", "ldu", "atom"))

    def _note(self, access: str, address: list[int]) -> None:
        if access == READS:
            self.read += address
        elif access == WRITES and len(address) == 1:
            self.written += address
        elif access != NONE:
            self.escaped += address
