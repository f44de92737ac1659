"""Makes a spool of one block's records, out of the spool that all the blocks of this process share."""

import os
import secrets
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interop_prof.spool.folder import LIBRARY_LINKS, process_folders
from interop_prof.spool.layout import DIAGNOSTICS, ENUMS, RECORDS
from interop_prof.spool.ranks import NOTE
from interop_prof.spool.reader import ProcessSpool, Records, dtype

TIMES = {
    kind: field.name
    for kind, record in RECORDS.items()
    for field in record.fields
    if field.name in ("start", "time") and kind != "work"
}
"""The other kinds are taken whole: a later block may refer to any of them, and work goes by its call."""
PASSING_EVENTS = [row["event"] for row in DIAGNOSTICS.values() if row.get("passing")]
"""The others, such as a missing CUPTI, hold for the rest of the process."""


def own_records(spool: Path) -> ProcessSpool | None:
    """None until this process touches a GPU API. A forked child has a folder there too."""
    for process in map(ProcessSpool, process_folders(spool)):
        if (record := process.process()) is not None and record["pid"] == os.getpid():
            return process
    return None


def write_excerpt(source: ProcessSpool | None, spool: Path, began: int, drained: bool) -> None:
    (spool / LIBRARY_LINKS).mkdir()
    if source is None:
        return
    folder = spool / secrets.token_hex(6)  # An id of its own, so that `merge` keeps blocks apart.
    folder.mkdir()
    process = np.fromfile(source.folder / "process", dtype("process"), 1)
    process["started"], process["drained"], process["reserved"] = began, drained, 0
    process["born"], process["alive"] = began, time.monotonic_ns()
    process.tofile(folder / "process")
    for kind in RECORDS.keys() - {"process", *TIMES} | {NOTE}:
        (folder / kind).symlink_to(source.folder / kind)
    for kind in TIMES:
        with (folder / kind).open("wb") as file:
            for records in source.batches(kind):
                records[(records["valid"] == 1) & _belong(kind, records, began)].tofile(file)


def _belong(kind: str, records: Records, began: int) -> NDArray[np.bool_]:
    recent = records[TIMES[kind]] >= began
    if kind != "event":
        return recent
    return recent | ~np.isin(records["event"], [ENUMS["Event"].index(name) for name in PASSING_EVENTS])
