"""Moves one process's records from the spool into a run file."""

import os
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from interop_prof.machine.statuses import status_name
from interop_prof.runfile import formats
from interop_prof.runfile.correlation import Array, callers, deliveries
from interop_prof.runfile.facts import Exit, RunFacts
from interop_prof.runfile.inserts import STATEMENTS, Inserts
from interop_prof.runfile.kernel_names import kernel_name
from interop_prof.runfile.replays import Replays
from interop_prof.runfile.sql import Connection, literal
from interop_prof.runfile.stacks import read_stacks
from interop_prof.spool.layout import ENUMS, RECORDS
from interop_prof.spool.ranks import rank_of
from interop_prof.spool.reader import SHARE, ProcessSpool, Records, decode

UNKNOWN = ("none", "unknown")
NOT_FAILURES = ("CUDA_ERROR_NOT_READY", "cudaErrorNotReady", "CL_DEVICE_NOT_FOUND")
"""Answers to a query."""
LATEST = 10**18
"""A later time is garbage, as in load.sql."""
PLAIN_KINDS = sorted(RECORDS.keys() & STATEMENTS.keys() - {"call", "work", "command", "frame"})


def define_macros(connection: Connection) -> None:
    macros = [STATEMENTS["macros"]]
    for enum in (
        enum for enum in ENUMS if any(f"{enum.lower()}_of(" in each for each in STATEMENTS.values())
    ):
        known = ", ".join(literal(value) for value in ENUMS[enum] if value not in UNKNOWN)
        values = ", ".join("NULL" if value in UNKNOWN else literal(value) for value in ENUMS[enum])
        macros.append(f"CREATE OR REPLACE MACRO {enum}_of(n) AS ([{values}]::ENUM({known})[])[n::INT + 1];")
    connection.execute("".join(macros))


class ProcessLoader:
    def __init__(self, inserts: Inserts, spool: ProcessSpool, record: np.void, number: int) -> None:
        self._inserts, self._spool, self._record, self._number = inserts, spool, record, number
        self._origin = int(record["started"]) % 2**62

    def load(self, facts: RunFacts) -> None:
        texts, recorded = self._spool.texts(), self._recorded()
        self._load_process(facts, recorded)
        replays = Replays(self._spool, texts)
        replays.insert(self._inserts.connection, self._number)
        self._load_events(texts, replays)
        self._insert_rows("texts", [(id_, text, kernel_name(text)) for id_, text in texts.items()])
        self._load_stacks(texts, facts.folds)
        if self._spool.count("call") + self._spool.count("work") < SHARE:
            self._load_calls_and_work(replays)
        else:
            with self._spool.releasing_pages():
                self._load_calls_and_work(replays)
                self._inserts.flush()
        if "kernel_samples" in recorded:
            self._load_kernel_lines(texts)
        if self._record["capture_arguments"]:
            self._load_kernel_accesses()
        if self._record["window"]:
            self._execute("earlier_work")
        for kind in filter(self._spool.count, PLAIN_KINDS):
            self._insert(kind, self._spool.all(kind))
        for commands in self._spool.batches("command"):
            self._insert("command", commands)

    def _load_process(self, facts: RunFacts, recorded: Sequence[str]) -> None:
        record = self._record
        is_ours = decode(record["host"]) == facts.host  # Another machine has the same process ids.
        ending = facts.exits.get(int(record["pid"])) if is_ours else None
        ending = ending or Exit.recorded(int(record["exit_status"]), int(record["exit_signal"]))
        reaped = facts.ended.get(int(record["pid"]), 0) if is_ours else 0
        life = int(record["born"]), int(record["ending"]), max(int(record["alive"]), reaped)
        if record["window"] == ENUMS["Window"].index("closed"):
            ending, life = None, (int(record["born"]), 0, int(record["ending"]))
        self._ending_is_known = ending is not None
        row = [self._spool.folder.name, int(record["pid"]), decode(record["host"])]
        row += [rank_of(self._spool.folder), decode(record["runtime"])]
        row += [(self._origin + int(record["wall_clock_offset"])) % 2**62]
        row += [ending and ending.status, ending and ending.signal, bool(record["drained"])]
        row += [f"[{', '.join(recorded)}]"]
        row += [time - self._origin if 0 < time <= LATEST else None for time in life]
        self._insert_rows("processes", [[*row, int(record["ending_thread"]) or None]])

    def _recorded(self) -> list[str]:
        """The tables and columns of this format, less those that were turned off."""
        events = self._spool.all("event")["event"]
        is_on = {
            "pauses": ENUMS["Event"].index("watching_pauses") in events,
            "samples": ENUMS["Event"].index("sampling") in events,
            "implicit_copies": ENUMS["Event"].index("migrations_unseen") not in events,
            **dict.fromkeys(
                ("kernel_samples", "kernel_sources"), ENUMS["Event"].index("sampling_kernels") in events
            ),
            **dict.fromkeys(("calls.arguments", "kernel_accesses"), bool(self._record["capture_arguments"])),
        }
        return [name for name in formats.names() if is_on.get(name, is_on.get(name.split(".")[0], True))]

    def _load_events(self, texts: Mapping[int, str], replays: Replays) -> None:
        names = dict(enumerate(ENUMS["Event"]))
        events = self._spool.all("event")[["time", "event", "value", "text"]].tolist()
        rows = [(time, names.get(event), value, texts.get(text)) for time, event, value, text in events]
        rows += [(0, "counter_unavailable", None, name) for name in replays.unavailable()]
        if stopped := int(self._record["stopped"]):
            error = int(self._record["stop_errno"])
            rows.append((stopped, "recording_stopped", error, os.strerror(error) if error else None))
        rows += _taken_signal(self._record)
        if self._spool.state == "running":
            rows.append((0, "still_running", None, None))
        if self._spool.state == "out of sight" and not self._ending_is_known:
            rows.append((0, "end_unseen", None, decode(self._record["host"])))
        if self._spool.is_cut():
            rows.append((0, "spool_damaged", None, self._spool.folder.name))
        flags = ("capture_range", "capture_arguments", "window")
        rows += [(0, flag, None, None) for flag in flags if self._record[flag]]
        self._insert_rows(
            "events", [(time - self._origin if 0 < time < 2**63 else None, *rest) for time, *rest in rows]
        )

    def _load_kernel_lines(self, texts: Mapping[int, str]) -> None:
        from interop_prof.runfile.kernel_lines.rows import KernelLines

        launched = {symbol for (symbol,) in self._execute("launched").fetchall()}
        lines = KernelLines(self._spool, texts, launched)
        self._insert_rows("kernel_samples", lines.samples())
        self._insert_rows("kernel_sources", lines.sources())
        self._insert_rows(
            "events", [(None, "kernel_samples_unplaced", lines.unplaced, None)] * bool(lines.unplaced)
        )
        self._execute("unsampled")

    def _load_kernel_accesses(self) -> None:
        from interop_prof.runfile.kernel_accesses import opencl_c, ptx

        readers = {"cuda": ptx.accesses, "opencl": opencl_c.accesses}
        launched = set(self._spool.all("kernel")["module"].tolist())
        for module, id_, api in set(self._spool.all("source")[["module", "id", "api"]].tolist()):
            if module in launched and (file := self._spool.folder / f"code-{id_:016x}").is_file():
                rows = readers[ENUMS["Api"][api]](decode(file.read_bytes()))
                self._insert_rows("kernel_accesses", ((module, *row) for row in rows))

    def _load_stacks(self, texts: Mapping[int, str], folds: Sequence[str]) -> None:
        runtime, sampled = decode(self._record["runtime"]), set(self._spool.all("sample")["stack"].tolist())
        stacks = read_stacks(self._spool.all("frame"), texts, runtime, folds, sampled)
        stacks.insert(self._inserts, self._number)

    def _load_calls_and_work(self, replays: Replays) -> None:
        for calls, columns in deliveries(self._spool):
            self._insert("call", calls, failure=_failures(calls, self._inserts), **columns)
        for work, columns in callers(self._spool):
            if self._record["capture_range"] or self._record["window"]:  # The device reports on all calls.
                columns["wanted"] = columns["has_call"]
            self._insert("work", work, replayed=replays.marks(work), **columns)

    def _insert(self, kind: str, records: Records, **more: Array) -> None:
        columns = {name: records[name] for name in records.dtype.names or ()}
        self._inserts.add_batch(kind, self._number, self._origin, columns | more)

    def _insert_rows(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        self._inserts.add_rows(table, self._number, rows)

    def _execute(self, name: str) -> Connection:
        """A statement that reads what this process has so far."""
        self._inserts.flush()
        return self._inserts.connection.execute(STATEMENTS[name], [self._number])


def _taken_signal(record: np.void) -> list[tuple[int, str, int, str]]:
    times = {name: int(record[name]) for name in ("signal_taken", "signal_returned")}
    times["ended_in_handler"] = int(record["ending"]) if record["ended_in_handler"] else 0
    number, taker = int(record["taken_signal"]), decode(record["signal_taker"])
    return [(time, event, number, taker) for event, time in times.items() if time]


def _failures(calls: Records, inserts: Inserts) -> Array:
    """The place of each call's failure among the names of all, or 0 for success."""
    failed = calls["status"] != 0
    places = np.zeros(len(calls), "u4")
    if failed.any():
        distinct, inverse = np.unique(calls[["statuses", "status"]][failed], return_inverse=True)
        families = dict(enumerate(ENUMS["Statuses"]))
        names = (status_name(families.get(family, ""), status) for family, status in distinct.tolist())
        places[failed] = inserts.places("call", (None if n in NOT_FAILURES else n for n in names))[inverse]
    return places
