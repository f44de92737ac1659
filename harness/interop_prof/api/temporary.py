"""A folder that lasts as long as something refers to it."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path


class TemporaryFolder:
    """Unlike `tempfile`'s, it takes being dropped for normal, and a forked child does not remove it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="interop-prof-")).absolute()
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)
