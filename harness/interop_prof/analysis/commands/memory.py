"""The memory that one process has, as of the call being read."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass, field

from interop_prof.analysis.commands.calls import Call, Command, Texts, terms_of


@dataclass(eq=False, slots=True)
class Memory:
    """An allocation, a part or view of one, or another object that a kernel can be given."""

    address: int
    bytes: int
    kind: str
    stack: int | None = None
    is_handle: bool = False
    """As a cl_mem or an array is. It has no addresses within it."""
    terms: dict[str, str] = field(default_factory=dict)
    whole: "Memory | None" = None
    origin: int = 0
    """Within the whole."""
    number: int = 0
    """Its place among those of its process."""
    is_freed: bool = False


class AddressSpace:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._starts: list[int] = []
        self._by_start: dict[int, Memory] = {}
        self.changes = 0

    def follow(self, call: Call) -> Memory | None:
        """Returns what the call allocated or freed, if anything."""
        if call.error or not call.address:
            return None
        if call.op == "allocate":
            is_handle = call.memory == "array" or (call.api == "opencl" and call.memory != "managed")
            return self._add(Memory(call.address, call.bytes, call.memory or "device", call.stack, is_handle))
        return self._remove(call.address) if call.op == "free" else None

    def declare(self, command: Command) -> Memory | None:
        """Adds to what is known of an allocation, or returns another object if it is new."""
        known, terms = self._by_start.get(command.target), terms_of(self._texts.get(command.terms))
        whole, origin = self.find(command.source) or (None, 0)
        kind = terms.pop("kind", None)
        if known and command.op == "allocate":
            known.kind, known.terms, known.whole, known.origin = kind or known.kind, terms, whole, origin
            return None
        if known and kind == known.kind == "global" and known.terms == terms:
            return None
        origin += command.source_offset
        made = Memory(
            command.target,
            command.bytes,
            kind or "device",
            command.stack,
            kind != "global",
            terms,
            whole,
            origin,
        )
        return self._add(made) if command.target else made

    def find(self, address: int) -> tuple[Memory, int] | None:
        """With the offset. A pointer just past the end counts, since that is how C++ passes a range."""
        if not (index := bisect_right(self._starts, address)):
            return None
        memory = self._by_start[self._starts[index - 1]]
        offset = address - memory.address
        return (memory, offset) if offset <= (0 if memory.is_handle else memory.bytes) else None

    def _add(self, memory: Memory) -> Memory:
        self._remove(memory.address)
        insort(self._starts, memory.address)
        memory.number = self.changes
        self._by_start[memory.address] = memory
        return memory

    def _remove(self, address: int) -> Memory | None:
        self.changes += 1
        if memory := self._by_start.pop(address, None):
            del self._starts[bisect_right(self._starts, address) - 1]
        return memory


def split_arguments(text: str) -> Iterator[tuple[bytes, str]]:
    """The bytes and the note of each, from the text that collector/argument_text.h describes."""
    for argument in text.removeprefix("=").split(";")[:-1]:
        digits, _, note = argument.partition("!")
        yield bytes.fromhex(digits), note
