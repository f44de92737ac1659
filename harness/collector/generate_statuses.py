"""Reads the names of return codes from the vendors' headers: generate_statuses.py INCLUDE_DIR OUTPUT.json"""

import json
import re
import sys
from pathlib import Path

# By the spool's `Statuses`: the header, and the pattern of a name and its number.
SOURCES = {
    "driver": ("cuda.h", r"^\s*(CUDA_SUCCESS|CUDA_ERROR_\w+)\s*=\s*(\d+)"),
    "runtime": ("driver_types.h", r"^\s*(cudaSuccess|cudaError\w+)\s*=\s*(\d+)"),
    "opencl": ("CL/cl.h", r"^#define (CL_\w+)\s+(-\d+)"),
}


def names(header: Path, pattern: str) -> dict[str, str]:
    found = re.findall(pattern, header.read_text(encoding="utf-8"), re.MULTILINE)
    return {number: name for name, number in reversed(found)}  # The first name of a number wins.


if __name__ == "__main__":
    include = Path(sys.argv[1])
    table = {family: names(include / header, pattern) for family, (header, pattern) in SOURCES.items()}
    Path(sys.argv[2]).write_text(json.dumps(table))
