"""Reads the little that is needed of a class file (The Java Virtual Machine Specification, chapter 4)."""

import io
import struct
from collections.abc import Iterator

MAGIC = b"\xca\xfe\xba\xbe"
UTF8, LONG, DOUBLE = 1, 5, 6
CONSTANT_SIZES = {LONG: 8, DOUBLE: 8, 15: 3}
CONSTANT_SIZES |= dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4) | dict.fromkeys((7, 8, 16, 19, 20), 2)
PUBLIC, PRIVATE, STATIC = 0x1, 0x2, 0x8
TAKES_STRINGS, TAKES_NOTHING = b"([Ljava/lang/String;)V", b"()V"


def release_needed(data: bytes) -> int:
    """The oldest Java that loads the class, or 0 if this is no class file."""
    return int.from_bytes(data[6:8]) - 44 if data.startswith(MAGIC) else 0


def has_main(data: bytes, release: int) -> bool:
    """Whether that release of Java could start the class."""
    try:
        mains = [(flags, signature) for flags, name, signature in methods(data) if name == b"main"]
    except (KeyError, struct.error):
        return False
    if release >= 25:
        return any(not flags & PRIVATE and kind in (TAKES_STRINGS, TAKES_NOTHING) for flags, kind in mains)
    return any(flags & PUBLIC and flags & STATIC and kind == TAKES_STRINGS for flags, kind in mains)


def methods(data: bytes) -> list[tuple[int, bytes, bytes]]:
    """The flags, name and descriptor of each method."""
    stream = io.BytesIO(data[8:])
    texts = read_texts(stream)
    *_, interfaces = read(stream, "4H")
    stream.read(2 * interfaces)
    _fields = list(read_members(stream))
    return [(flags, texts[name], texts[descriptor]) for flags, name, descriptor in read_members(stream)]


def read_texts(stream: io.BytesIO) -> dict[int, bytes]:
    """The strings of the constant pool, by index."""
    texts, index, (count,) = {}, 1, read(stream, "H")
    while index < count:
        (tag,) = read(stream, "B")
        if tag == UTF8:
            texts[index] = stream.read(*read(stream, "H"))
        else:
            stream.read(CONSTANT_SIZES[tag])
        index += 2 if tag in (LONG, DOUBLE) else 1
    return texts


def read_members(stream: io.BytesIO) -> Iterator[tuple[int, int, int]]:
    for _ in range(*read(stream, "H")):
        flags, name, descriptor, attributes = read(stream, "4H")
        for _ in range(attributes):
            stream.read(read(stream, "HI")[1])
        yield flags, name, descriptor


def read(stream: io.BytesIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))
