"""One line of a baseline, such as a launch or a wait, with nothing in it that changes between runs."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

Argument = tuple[str, ...]
"""Its words, in memory order: `0x0000002a`, `alloc1+256`, `address1`, or a note such as `local:256`."""
Masks = Mapping[tuple[str, int], frozenset[int]]
"""By kernel and argument, the offsets of the bytes to ignore."""

_BOX = "extent from_origin from_pitch to_origin to_pitch"
_FIELDS = {
    1: {
        "kernel": "grid global block shared",
        "copy": "bytes at",
        "memset": "bytes at",
        "map": "bytes",
        "unmap": "bytes",
        "graph": "nodes",
        "failed": "error kernel",
    },
    2: {
        "stream": "flags priority",
        "buffer": "kind name of bytes size format addressing filter flags",
        "kernel": "grid global block shared cluster cooperative priority module after",
        "copy": f"bytes from to {_BOX} blocking after",
        "memset": f"bytes to {_BOX} value blocking after",
        "map": f"bytes from {_BOX} flags blocking",
        "unmap": "bytes to",
        "free": "of",
        "graph": "nodes",
        "node": "after",
        "wait": "for step",
        "synchronise": "for step",
        "call": "bytes to value flags",
        "failed": "error kernel",
    },
}
FIELDS = {number: {kind: names.split() for kind, names in kinds.items()} for number, kinds in _FIELDS.items()}
"""For each format and kind of step, its fields in their order."""
DECLARATIONS = ("stream", "buffer")
"""These come once in a sequence, before the first step that needs them."""
IGNORABLE = {"order", "args", *FIELDS[2], *(name for names in FIELDS[2].values() for name in names)}


@dataclass(frozen=True)
class Step:
    kind: str
    name: str = ""
    """The kernel, the direction or the function."""
    fields: tuple[tuple[str, str], ...] = ()
    arguments: tuple[Argument, ...] | None = None

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.name, self.fields, self.arguments))

    def __hash__(self) -> int:
        return self._hash  # A long run hashes the same few steps millions of times.

    def __str__(self) -> str:
        parts = [self.kind, quoted(self.name) if self.name else ""]
        parts += (f"{key}={quoted(value)}" for key, value in self.fields)
        if self.arguments is not None:
            parts.append(f"args=({', '.join(map(spelled, self.arguments))})")
        return " ".join(filter(None, parts))


def step_of(kind: str, name: str = "", values: Mapping[str, object] | None = None, format: int = 2) -> Step:
    """Takes those of the values that are its fields, and are not None."""
    given = values or {}
    return Step(
        kind,
        name,
        tuple((key, str(given[key])) for key in FIELDS[format][kind] if given.get(key) is not None),
    )


def without(step: Step, ignored: frozenset[str]) -> Step | None:
    if step.kind in ignored:
        return None
    fields = tuple(field for field in step.fields if field[0] not in ignored)
    return replace(step, fields=fields, arguments=None if "args" in ignored else step.arguments)


def blurred(step: Step) -> Step:
    """Without the numbers that depend on the order of the steps."""

    def blur(text: str) -> str:
        return re.sub(r"^(alloc|address)\d+|^(stream|self)[\d+-]+", r"\1\2", text)

    fields = tuple(
        (key, blur(value) if key in ("from", "to", "of", "for") else value) for key, value in step.fields
    )
    arguments = step.arguments and tuple(tuple(map(blur, each)) for each in step.arguments)
    return Step(step.kind, blur(step.name) if step.kind == "buffer" else step.name, fields, arguments)


def quoted(text: str) -> str:
    return text if re.fullmatch(r"[\w:.,+-]+", text, re.ASCII) else json.dumps(text)


def spelled(argument: Argument) -> str:
    return argument[0] if len(argument) == 1 else f"{{{' '.join(argument)}}}"


def word(data: bytes) -> str:
    """As a little-endian number, which is how a scalar reads."""
    return f"0x{data[::-1].hex()}"


def _pairs(text: str) -> list[str]:
    """The digits of each byte of a word, in memory order. Any other word has no bytes to mask."""
    return re.findall("..", text[2:])[::-1] if text.startswith("0x") else []


def _width(text: str) -> int:
    return len(_pairs(text)) or 8


def size_of(argument: Argument | None) -> int | None:
    """In bytes, unless it is absent or has a word that stands for none, such as `unset`."""
    if argument and all(text.startswith(("0x", "alloc", "address")) for text in argument):
        return sum(map(_width, argument))
    return None


def masks_of(steps: Iterable[Step]) -> Masks:
    """A `??` on any launch of a kernel masks that byte on all of them."""
    masks: dict[tuple[str, int], frozenset[int]] = defaultdict(frozenset)
    for step in steps:
        for index, argument in enumerate(step.arguments or ()):
            pairs = [pair for text in argument for pair in _pairs(text) or [""] * _width(text)]
            if hidden := {offset for offset, pair in enumerate(pairs) if pair == "??"}:
                masks[step.name, index] |= hidden
    return masks


def masked(step: Step, masks: Masks) -> Step:
    if not step.arguments or not masks:
        return step
    arguments = (
        _mask(each, masks.get((step.name, index), frozenset())) for index, each in enumerate(step.arguments)
    )
    return replace(step, arguments=tuple(arguments))


def _mask(argument: Argument, hidden: frozenset[int]) -> Argument:
    words, start = [], 0
    for text in argument:
        pairs = ["??" if start + offset in hidden else pair for offset, pair in enumerate(_pairs(text))]
        if text.startswith("address") and hidden:  # A seed that looked like a pointer when it was recorded.
            pairs = ["??"] * 8
        words.append(f"0x{''.join(reversed(pairs))}" if pairs else text)
        start += _width(text)
    return tuple(words)
