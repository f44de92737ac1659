"""Tells what each entry of a PTX module does through its arguments.

PTX does not say which values are pointers, so every aligned eight bytes of a parameter get an answer.
"""

import re
from collections.abc import Iterator

from interop_prof.runfile.kernel_accesses.answers import MAY_WRITE, NONE, READS, WRITES, Answers, Slot, rows
from interop_prof.runfile.kernel_accesses.ptx_instructions import Kernel

# Unlike the other directives of a body, .loc does not end in a semicolon.
IGNORED = re.compile(
    r'//[^\n]*+|/\*.*?(?:\*/|\Z)|"[^"\n]*+"?|\.pragma\s*+"[^"\n]*+"\s*+;'
    r"|\.loc(?:\s++\d++){3}(?:\s*+,\s*+function_name\s[\w$+ ]++,\s*+inlined_at(?:\s++\d++){3})?",
    re.DOTALL,
)
ENTRY = re.compile(r"\.entry\s++([\w$%]++)\s*+\(([^(){}]*+)\)[^(){};]*+\{")
PARAMETER = re.compile(r"\s*+\.param((?:\s*+\.\w++|\s++\d\w*+)++)\s*+([\w$%]++)\s*+(?:\[(\d{1,9})\])?\s*+")
BITS, BRACE = re.compile(r"\.[bsuf](8|16|32|64|128)\b"), re.compile("[{}]")
LISTED_BYTES = 256
"""Beyond this, a struct has rows only for the fields that the kernel loads."""


def accesses(source: str) -> Iterator[tuple[str, int, int, str]]:
    entries = _entries(IGNORED.sub(" ", source))
    return rows((name, _answers(parameters, body)) for name, parameters, body in entries)


def _entries(text: str) -> Iterator[tuple[str, str, str]]:
    end: int | None = 0
    while end is not None and (entry := ENTRY.search(text, end)):
        if end := _closing_brace(text, entry.end()):
            yield entry[1], entry[2], text[entry.end() : end]


def _closing_brace(text: str, start: int) -> int | None:
    depth = 1
    for brace in BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.start()
    return None


def _parameters(text: str) -> Iterator[tuple[str, int, int]]:
    """The name, index and size of each."""
    for index, declaration in enumerate(text.split(",")):
        if (parameter := PARAMETER.fullmatch(declaration)) and (bits := BITS.search(parameter[1])):
            yield parameter[2], index, int(bits[1]) // 8 * int(parameter[3] or 1)


def _answers(declarations: str, body: str) -> Answers:
    parameters = list(_parameters(declarations))
    kernel = Kernel({name: index for name, index, _ in parameters}, body)
    sizes = {index: size for _, index, size in parameters}
    listed = {
        (index, at): NONE for index, size in sizes.items() for at in range(0, size, 8)[: LISTED_BYTES // 8]
    }
    # A parameter that is named anywhere but in a plain ld.param has had its address taken.
    addressed = {index for name, index, _ in parameters if kernel.values.is_named(name)}
    return {
        (index, at): MAY_WRITE if index in addressed else access
        for (index, at), access in (listed | _loaded(kernel)).items()
        if at + 8 <= sizes[index]
    }


def _loaded(kernel: Kernel) -> Answers:
    def slots(values: list[int]) -> set[Slot]:
        return {slot for value in kernel.values.sources(values) for slot in kernel.slots.get(value, ())}

    # Compilers reach one array from another, as in + (out - in). That store does not go through `in`.
    cancelled = slots(kernel.values.subtracted(kernel.written))
    return (
        dict.fromkeys(slots(list(kernel.slots)), NONE)
        | dict.fromkeys(slots(kernel.read), READS)
        | dict.fromkeys(slots(kernel.written + kernel.escaped), MAY_WRITE)
        | dict.fromkeys(kernel.values.certain_bases(kernel.written) - cancelled, WRITES)
    )
