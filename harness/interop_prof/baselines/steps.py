"""One line of a baseline: a launch, a copy or a failed call, with nothing in it that changes between runs."""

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


@dataclass(frozen=True)
class Step:
    kind: str
    """`kernel`, `copy`, `memset`, `map`, `unmap`, `graph` or `failed`."""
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
