"""The memory that each command of one process touches."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from interop_prof.analysis.commands.calls import Call, Command, Texts, terms_of
from interop_prof.analysis.commands.memory import AddressSpace, Memory, split_arguments
from interop_prof.analysis.races.regions import ENDLESS, Region, region_of
from interop_prof.analysis.races.shares import Launch, Shares

Qualifiers = Mapping[int | None, Mapping[tuple[int, int], str]]
"""By kernel, then by argument and byte: the rows of the table `kernel_accesses`."""
DEEDS = {"copy": "a copy", "memset": "a fill", "map": "a map", "free": "a free", "allocate": "an allocation"}


class Access(NamedTuple):
    memory: Memory
    region: Region
    how: str
    """reads, writes, may-write or frees."""
    deed: str
    """As in `a copy` or `the kernel scale`."""
    stack: int | None
    grid_offset: str | None = None
    """Of a kernel, whose region is a guess."""


class Footprints:
    def __init__(self, texts: Texts, qualifiers: Qualifiers, shares: Shares) -> None:
        self.space = AddressSpace(texts)
        self._texts, self._qualifiers, self._shares = texts, qualifiers, shares
        self._host = Memory(0, ENDLESS, "host")
        self._strangers: dict[int, Memory] = {}
        self._maps: dict[int, list[Access]] = {}

    def of(self, call: Call, command: Command) -> list[Access]:
        """`command` is the call's own, or a node of the graph that it launched."""
        is_node, terms = command.verb == "node", terms_of(self._texts.get(command.terms))
        if command.op == "launch":
            launch = command if is_node else call
            return list(self._of_kernel(launch.kernel, launch.arguments, command.stack))
        if command.op in ("free", "allocate"):
            return self._of_whole(command)
        if command.op == "other" and "value" in terms:  # cuStreamWriteValue32 or 64.
            command = command._replace(op="memset", bytes=len(terms["value"].removeprefix("0x")) // 2)
        if command.op not in DEEDS:
            return []
        work = None if is_node or not call.work else call.work[0]
        direction = terms.get("direction") or (work and work.direction) or call.direction or ""
        size = command.bytes or call.bytes
        source = self._side("from", command, size, terms, direction.startswith("H"))
        target = self._side("to", command, size, terms, direction.endswith("H"))
        if command.op == "map":
            return self._of_map(command, source, terms.get("flags", ""), is_unmap=direction == "HtoD")
        # The driver has finished with pageable memory by the time that the call returns.
        sides = [(source, work and work.source), (target, work and work.target)]
        return [access for access, kind in sides if access and kind != "pageable"]

    def _side(
        self, side: str, command: Command, size: int, terms: dict[str, str], is_host: bool
    ) -> Access | None:
        is_source = side == "from"
        address = command.source if is_source else command.target
        if not address:
            return None
        memory, offset = self.space.find(address) or self._unknown(address, is_host)
        is_array = memory.kind == "array" and not memory.whole
        offset += command.source_offset if is_source else command.target_offset
        region = region_of(side, offset, size, terms, is_array)
        if memory.kind == "array" and memory.whole:
            region = Region(0, memory.bytes)
        access = _within_whole(
            Access(memory, region, "reads" if is_source else "writes", DEEDS[command.op], command.stack)
        )
        self._shares.note_copy(access.memory, access.region.start)
        return access

    def _unknown(self, address: int, is_host: bool) -> tuple[Memory, int]:
        """Device memory from before the recording may be a handle, so only its very address names it."""
        if is_host:
            return self._host, address
        return self._strangers.setdefault(address, Memory(address, ENDLESS, "unknown")), 0

    def _of_map(self, command: Command, source: Access | None, flags: str, is_unmap: bool) -> list[Access]:
        if is_unmap:
            return [
                each._replace(deed="an unmap", stack=command.stack)
                for each in self._maps.get(command.source, ())
            ]
        if not source:
            return []
        self._maps[command.target] = [] if flags == "read" else [source._replace(how="writes")]
        return [] if flags == "invalidate" else [source]

    def _of_whole(self, command: Command) -> list[Access]:
        found, how = self.space.find(command.target), "frees" if command.op == "free" else "writes"
        return [Access(found[0], Region(0, ENDLESS), how, DEEDS[command.op], command.stack)] if found else []

    def _of_kernel(self, kernel: int | None, arguments: int | None, stack: int | None) -> Iterator[Access]:
        given = list(split_arguments(self._texts.get(arguments, "")))
        name, known = self._texts.get(kernel, "with no name"), self._qualifiers.get(kernel, {})
        grid_offset = next((note for _, note in given if note.startswith("offset:")), "")
        scalars = [int.from_bytes(data, "little") if len(data) in (4, 8) else 0 for data, _ in given if data]
        scalars.append(int(grid_offset.split(":")[1]) if grid_offset else 0)
        for index, (data, _) in enumerate(given):
            for byte in range(0, len(data) - 7, 8):
                if found := self.space.find(int.from_bytes(data[byte : byte + 8], "little")):
                    memory, offset = found
                    how = known.get((index, byte), "may-write")
                    if how == "may-write" and "read-only" in memory.terms.get("flags", "").split(","):
                        how = "reads"
                    if how != "none" and offset < memory.bytes:
                        region = self._shares.of(memory, offset, Launch(name, index, tuple(scalars)))
                        yield _within_whole(
                            Access(memory, region, how, f"the kernel {name}", stack, grid_offset)
                        )


def _within_whole(access: Access) -> Access:
    while (part := access.memory).whole:
        region = access.region._replace(start=access.region.start + part.origin)
        access = access._replace(memory=part.whole, region=region)
    return access
