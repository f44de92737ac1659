"""Reads what an assembly's headers say about where it can run (ECMA-335, II.25).

dnfile and pefile read the same fields, but importing either takes longer than .NET takes to start.
"""

import mmap
import struct
from dataclasses import dataclass
from pathlib import Path

IL_ONLY = 0x1
REQUIRES_32_BIT = 0x2
READY_TO_RUN = 0x4
PREFERS_32_BIT = 0x20000
ARM_MACHINES = {0x1C4: "32-bit ARM", 0xAA64: "ARM64"}
CLI_DIRECTORY = {0x10B: 208, 0x20B: 224}
"""Where the optional header holds the address of the CLI header, in PE32 and in PE32+."""


@dataclass(frozen=True)
class Header:
    machine: int
    flags: int
    has_entry_point: bool

    @property
    def has_native_code(self) -> bool:
        return not self.flags & (IL_ONLY | READY_TO_RUN)

    @property
    def only_for(self) -> str | None:
        """The processor that the assembly insists on, if it is not x64."""
        # "Prefer 32-bit" sets both flags, and runs anywhere.
        if self.flags & (REQUIRES_32_BIT | PREFERS_32_BIT) == REQUIRES_32_BIT:
            return "32-bit x86"
        return None if self.flags & READY_TO_RUN else ARM_MACHINES.get(self.machine)


def read_header(path: Path) -> Header | None:
    """None unless the file is a whole .NET assembly."""
    with path.open("rb") as file:
        if file.read(2) != b"MZ":
            return None
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            try:
                return _parse(image)
            except struct.error:
                return None


def _parse(image: mmap.mmap) -> Header | None:
    (pe,) = struct.unpack_from("<I", image, 0x3C)
    signature, machine, section_count, optional_size, magic = struct.unpack_from("<4sHH12xH2xH", image, pe)
    if signature != b"PE\0\0" or magic not in CLI_DIRECTORY:
        return None
    optional = pe + 24
    (address,) = struct.unpack_from("<I", image, optional + CLI_DIRECTORY[magic])
    offset = _file_offset(image, address, optional + optional_size, section_count)
    if offset is None:
        return None
    flags, entry_point = struct.unpack_from("<16xII", image, offset)
    return Header(machine, flags, has_entry_point=entry_point != 0)


def _file_offset(image: mmap.mmap, address: int, table: int, count: int) -> int | None:
    """Where an address of the loaded image is in the file. None if it is nowhere, or the file is cut off."""
    sections = list(struct.iter_unpack("<12xIII16x", image[table : table + 40 * count]))
    if any(offset + size > len(image) for _, size, offset in sections):
        return None
    found = (offset + address - start for start, size, offset in sections if start <= address < start + size)
    return next(found, None)
