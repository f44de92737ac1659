"""Reads one process's records as NumPy arrays, up to wherever its files end."""

import contextlib
import mmap
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from weakref import ref

import numpy as np

from interop_prof.errors import ProfilerError
from interop_prof.spool import layout
from interop_prof.spool.folder import state_of

Records = np.ndarray[Any, np.dtype[np.void]]

SHARE = 102_400
"""The rows of a NumPy array that DuckDB gives each core."""
BATCH = 10 * SHARE
"""Records mapped at once, which keeps the supervisor's memory flat."""
MOST_BATCHES = 12
RELEASE_S = 0.01


@cache
def dtype(kind: str) -> np.dtype[np.void]:
    record = layout.RECORDS[kind]
    fields = dict(column for field in record.fields for column in _columns(field))
    return np.dtype({**fields, "valid": ("u1", record.size - 1)})  # type: ignore[call-overload,no-any-return]


def _columns(field: layout.Field) -> list[tuple[str, tuple[str, int]]]:
    """DuckDB takes no array of arrays, so each number of one is a column, such as `values_0`."""
    if field.kind == "S" or not field.length:
        return [(field.name, (f"{field.kind}{field.size}", field.offset))]
    size = field.element_size
    return [
        (f"{field.name}_{place}", (f"{field.kind}{size}", field.offset + place * size))
        for place in range(field.length)
    ]


class ProcessSpool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = state_of(folder)  # First, or a process that ends meanwhile would seem to be whole.
        # A process that still runs keeps writing. Reading stops where its files ended just now.
        self._sizes = _sizes(folder)
        self._mappings: list[ref[mmap.mmap]] = []

    def count(self, kind: str) -> int:
        """With the gaps."""
        return self._sizes[kind] // dtype(kind).itemsize

    def piece(self, kind: str, first: int, most: int) -> Records:
        """Mapped, not copied, so it has gaps: only a record whose `valid` is 1 counts."""
        size, count = dtype(kind).itemsize, min(most, self.count(kind) - first)
        skipped = first * size % mmap.ALLOCATIONGRANULARITY
        with _reading(self.folder / kind) as path, path.open("rb", 0) as file:
            length, offset = skipped + count * size, first * size - skipped
            mapped = mmap.mmap(file.fileno(), length, access=mmap.ACCESS_READ, offset=offset)
        self._mappings.append(ref(mapped, self._mappings.remove))
        return np.frombuffer(mapped, dtype(kind), count, skipped)

    def batches(self, kind: str) -> Iterator[Records]:
        """Those of a very long run keep fewer cores busy, since each core needs memory of its own."""
        size = BATCH if self.count(kind) < MOST_BATCHES * BATCH else BATCH // 2
        return (self.piece(kind, first, size) for first in range(0, self.count(kind), size))

    @contextlib.contextmanager
    def releasing_pages(self) -> Iterator[None]:
        """A page that was read counts as our memory while it is mapped. One that is read again comes back."""
        done = threading.Event()

        def release() -> None:
            while not done.wait(RELEASE_S):
                for mapping in self._mappings.copy():
                    if (mapped := mapping()) is not None:
                        with contextlib.suppress(OSError):  # Locked memory refuses.
                            mapped.madvise(mmap.MADV_DONTNEED)

        threading.Thread(target=release, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def all(self, kind: str) -> Records:
        """Without the gaps."""
        records, count = np.empty(self.count(kind), dtype(kind)), 0
        whole = f"V{records.itemsize}"  # NumPy would copy field by field.
        for first in range(0, len(records), SHARE):
            piece = self.piece(kind, first, SHARE)
            valid = piece.view(whole)[piece["valid"] == 1]
            records.view(whole)[count : count + len(valid)] = valid
            count += len(valid)
        return records[:count]

    def has(self, kind: str) -> bool:
        return any((batch["valid"] == 1).any() for batch in self.batches(kind))

    def process(self) -> np.void | None:
        """The record that says who the process is. None if it never got written."""
        if self._sizes["process"] >= 4:
            with _reading(self.folder / "process") as file:
                version = int(np.fromfile(file, "u4", 1)[0])
            if version not in (0, layout.VERSION):
                raise ProfilerError(
                    f"{self.folder} was recorded by another version of interop-prof. Read it with that one."
                )
        return next(iter(self.all("process")), None)

    def texts(self) -> dict[int, str]:
        records = self.all("text")
        pieces = defaultdict(list)
        for id_, _, piece in sorted(records[["id", "piece", "bytes"]].tolist()):
            pieces[id_].append(piece)
        return {id_: decode(b"".join(parts)) for id_, parts in pieces.items()}

    def is_cut(self) -> bool:
        record = self.process()
        if record is None:
            return True
        # Measured after the record was read, in case the process still runs.
        sizes = _sizes(self.folder)
        return bool(sum(sizes.values()) - sizes["process"] < record["reserved"])


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _sizes(folder: Path) -> dict[str, int]:
    with _reading(folder):
        present = {file.name for file in folder.iterdir()} if folder.is_dir() else set()
    return {kind: _size(folder / kind) if kind in present else 0 for kind in layout.RECORDS}


def _size(file: Path) -> int:
    with _reading(file):
        return file.stat().st_size if file.is_file() else 0


@contextlib.contextmanager
def _reading(file: Path) -> Iterator[Path]:
    """In a shared spool, a process's files belong to its own user."""
    try:
        yield file
    except OSError as error:
        raise ProfilerError(
            f"cannot read {file}: {error.strerror}. Check its permissions, or read it as its owner."
        ) from error
