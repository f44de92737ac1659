"""What each PTX opcode does with its operands."""

import re
from functools import lru_cache
from typing import NamedTuple

from interop_prof.runfile.kernel_accesses.answers import MAY_WRITE, NONE, READS, WRITES
from interop_prof.runfile.kernel_accesses.ptx_bases import ADD, CONVERT, COPY, FIXED, OTHER, SUBTRACT

RULES = {
    ("mov", 1): COPY,
    ("selp", 3): COPY,
    ("cvta", 1): CONVERT,
    ("add", 2): ADD,
    ("mad", 3): ADD,
    ("sub", 2): SUBTRACT,
    ("neg", 1): SUBTRACT,
    ("not", 1): SUBTRACT,
    ("mul", 2): FIXED,
    ("shl", 2): FIXED,
    ("fma", 3): FIXED,
    ("cvt", 1): FIXED,
    **{(name, 2): OTHER for name in ("and", "or", "xor", "shr", "div", "rem", "min", "max")},
}
"""By opcode and count of sources. Any other instruction may leave its first operand as it was."""
DECLARATIONS = {"reg", "param", "local", "shared", "const", "global", "pragma", "callprototype"}
FIRST_ADDRESS = {
    r"(ld|st|atom|red|mbarrier|wmma)\b.*\.(shared|local|param)\b": NONE,
    r"(ld|ldu|ldmatrix|tex|tld4|txq|suld|suq|prefetchu?|wmma\.load|multimem\.ld_reduce)\b": READS,
    # A copy names its destination's space first. One into shared memory can only read through an argument.
    r"cp\.((?!global)\w+\.)*(shared|prefetch)\b": READS,
    # The address in a tensor copy is that of a descriptor, and not of the memory that is written.
    r"cp\..*\.tensor\b": MAY_WRITE,
    r"(st|atom|red|wmma\.store|multimem\.(st|red)|cp(\.reduce)?\.async\.bulk)\b": WRITES,
}
"""The first row that matches counts."""


class Opcode(NamedTuple):
    name: str
    access: str
    """What it does at its first address, if it has one."""
    size: int
    """Of its type, in bytes. 0 if it has none."""
    loads_parameter: bool
    is_vector: bool


@lru_cache(maxsize=1024)
def opcode(text: str) -> Opcode:
    access = next((access for pattern, access in FIRST_ADDRESS.items() if re.match(pattern, text)), MAY_WRITE)
    bits = re.search(r"\.[bsuf](8|16|32|64|128)\b", text)
    name = text.removeprefix(".").partition(".")[0]
    size = int(bits[1]) // 8 if bits else 0
    return Opcode(name, access, size, name == "ld" and ".param" in text, ".v" in text)
