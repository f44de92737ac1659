"""The text of a log. Names are other people's, and must not break a row or become a spreadsheet's formula.

    # CUDA_PROFILE_LOG_VERSION 2.0
    # CUDA_DEVICE 0 NAME
    # CUDA_CONTEXT 1
    # TIMESTAMPFACTOR HEX
    method,gputime,cputime,gridsizeX,gridsizeY,gridsizeZ,occupancy
    method=[ add ] gputime=[ TIME ] cputime=[ TIME ] gridsize=[ X, Y, Z ] occupancy=[ SHARE ]

TIMESTAMPFACTOR is the zero of `timestamp`, on the clock of `gpustarttimestamp`. CSV adds a line
`# CUDA_PROFILE_CSV 1`, and its rows have no trailing empty fields. An OpenCL log says OPENCL_ for CUDA_.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from interop_prof.reports.cuda_profile.columns import Column
from interop_prof.terminal import printable

Fields = Sequence[str | None]


@dataclass(frozen=True)
class Context:
    """Only `api` is known of the one that stands in for a run with no work."""

    api: str
    number: int | None = None
    device: int | None = None
    device_name: str | None = None
    pid: int | None = None
    host: str | None = None
    origin_ns: int | None = None
    rows: int = 0
    unsized: int = 0
    """Launches whose work-group size the driver chose."""


def heading(context: Context, columns: Sequence[Column], csv: bool, notes: Iterable[str]) -> Iterator[str]:
    api = context.api.upper()
    yield _comment(f"{api}_PROFILE_LOG_VERSION 2.0")
    if context.rows:
        yield _comment(f"{api}_DEVICE {context.device} {context.device_name or 'unknown'}")
        yield _comment(f"{api}_CONTEXT {context.number}")
    if csv:
        yield _comment(f"{api}_PROFILE_CSV 1")
    if context.origin_ns is not None:
        yield _comment(f"TIMESTAMPFACTOR {context.origin_ns:x}")
    yield from map(_comment, notes)
    yield ",".join(name for column in columns for name in column.fields(column.title(context.api))) + "\n"


def _comment(text: str) -> str:
    """A spreadsheet starts a cell after a comma or a semicolon, and scripts take `=[` for a row."""
    return "# " + re.sub(r"[,;](?=\S)|=(?=\[)", r"\g<0> ", printable(text)) + "\n"


def body(rows: Iterable[Fields], columns: Sequence[Column], api: str, csv: bool) -> Iterator[str]:
    spans = list(_spans(columns, api))
    method = next(start for title, start, _ in spans if title == "method")
    for row in rows:
        fields = [value or "" for value in row]
        fields[method] = _escaped(fields[method])
        yield (",".join(fields).rstrip(",") if csv else _pairs(fields, spans)) + "\n"


def _spans(columns: Sequence[Column], api: str) -> Iterator[tuple[str, int, int]]:
    start = 0
    for column in columns:
        end = start + len(column.fields(column.name))
        yield column.title(api), start, end
        start = end


def _pairs(fields: list[str], spans: list[tuple[str, int, int]]) -> str:
    return " ".join(
        [f"{key}=[ {', '.join(fields[start:end])} ]" for key, start, end in spans if fields[start]]
    )


@lru_cache(maxsize=4096)
def _escaped(name: str) -> str:
    """Percent-encodes what no identifier or mangled name has."""
    return re.sub(r"[^\w$.]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), name)
