"""Lists the native metrics that a CUPTI knows, on any chip. It runs in a process of its own: this file."""

import ctypes
import json
import sys
from collections.abc import Iterator
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

NAMES = POINTER(c_char_p)
TYPES = {
    0: b"sm__cycles_active.sum",
    1: b"lts__t_sector_hit_rate.pct",
    2: b"sm__throughput.avg.pct_of_peak_sustained_elapsed",
}
"""A counter, a ratio and a throughput. All of one type have the same suffixes, which CUPTI 12 lists only
for a name that has one."""
PARAMETERS: dict[str, dict[str, Any]] = {
    "GetSupportedChips": {"count": c_size_t, "names": NAMES},
    "Initialize": {"profiler": c_int, "chip": c_char_p, "availability": c_void_p, "host": c_void_p},
    "GetBaseMetrics": {"host": c_void_p, "type": c_int, "names": NAMES, "count": c_size_t},
    "GetSubMetrics": {"host": c_void_p, "type": c_int, "metric": c_char_p, "count": c_size_t, "names": NAMES},
}
"""As cupti_profiler_host.h has had them since 12.6."""
ROOM = 64
"""Zeroed bytes after them, for the fields that later releases have added."""


def call(cupti: ctypes.CDLL, function: str, **values: object) -> Any:
    fields = {"size": c_size_t, "private": c_void_p, **PARAMETERS[function], "room": ctypes.c_char * ROOM}
    kind = type(function, (ctypes.Structure,), {"_fields_": list(fields.items())})
    parameters = kind(size=ctypes.sizeof(kind) - ROOM, **values)
    return None if cupti[f"cuptiProfilerHost{function}"](ctypes.byref(parameters)) else parameters


def names(cupti: ctypes.CDLL, function: str, **values: object) -> list[bytes]:
    answer = call(cupti, function, **values)
    return answer.names[: answer.count] if answer else []


def hosts(cupti: ctypes.CDLL) -> Iterator[int]:
    for chip in names(cupti, "GetSupportedChips"):
        if made := call(cupti, "Initialize", chip=chip):
            yield made.host


def list_metrics(library: Path) -> dict[str, list[str]]:
    """The base names, grouped by the suffixes that make them whole, which have spaces between."""
    if (companion := library.with_name("libnvperf_host.so")).is_file():
        ctypes.CDLL(str(companion))  # CUPTI opens it by name, and its wheels give it no search path.
    cupti = ctypes.CDLL(str(library))
    found: dict[str, int] = {}
    suffixes: dict[int, set[bytes]] = {kind: set() for kind in TYPES}
    for host in hosts(cupti):
        for kind, example in TYPES.items():
            bases = names(cupti, "GetBaseMetrics", host=host, type=kind)
            found |= dict.fromkeys(map(bytes.decode, bases), kind)
            suffixes[kind].update(names(cupti, "GetSubMetrics", host=host, type=kind, metric=example))
    return {
        " ".join(sorted(suffix.decode() for suffix in suffixes[kind])): [
            base for base in found if found[base] == kind
        ]
        for kind in TYPES
        if suffixes[kind]
    }


if __name__ == "__main__":
    print(json.dumps(list_metrics(Path(sys.argv[1]))))
