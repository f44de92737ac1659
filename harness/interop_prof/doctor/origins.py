"""Says where a library is, and what led to it."""

import os
import re
from pathlib import Path


def described(library: Path) -> str:
    """`library` is a path that the dynamic loader would try."""
    listed = re.split("[:;]", setting) if (setting := os.environ.get("LD_LIBRARY_PATH")) else []
    is_listed = library.parent in (Path(folder).absolute() for folder in listed)
    return f"{library.resolve()} (from {'LD_LIBRARY_PATH' if is_listed else 'the system library path'})"
