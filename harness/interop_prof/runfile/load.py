"""Moves one process's records from the spool into a run file."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from interop_prof.machine.statuses import status_name
from interop_prof.runfile import formats
from interop_prof.runfile.correlation import Array, Columns, Matcher
from interop_prof.runfile.facts import Exit, RunFacts
from interop_prof.runfile.kernel_names import kernel_name
from interop_prof.runfile.replays import Replays
from interop_prof.runfile.sql import Connection, literal, statements
from interop_prof.runfile.stacks import read_stacks
from interop_prof.spool.layout import ENUMS, RECORDS
from interop_prof.spool.ranks import rank_of
from interop_prof.spool.reader import ProcessSpool, Records, decode

STATEMENTS = statements("load", Path(__file__).parent)
SEARCH_PATH = "SET search_path = 'file.main,memory.main'"
"""The tables, and then the macros, which must stay out of the file."""
UNKNOWN = ("none", "unknown")
NOT_FAILURES = ("CUDA_ERROR_NOT_READY", "cudaErrorNotReady", "CL_DEVICE_NOT_FOUND")
"""Answers to a query."""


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
    def __init__(self, connection: Connection, spool: ProcessSpool, record: np.void, number: int) -> None:
        self._connection, self._spool, self._record, self._number = connection, spool, record, number
        self._origin = int(record["started"]) % 2**62

    def load(self, facts: RunFacts) -> None:
        self._introduce(self._connection)
        texts = self._spool.texts()
        self._load_process(facts)
        replays = Replays(self._spool, texts)
        replays.insert(self._connection)
        self._load_events(texts, replays)
        self._insert_rows("texts", [(id_, text, kernel_name(text)) for id_, text in texts.items()])
        runtime, sampled = decode(self._record["runtime"]), set(self._spool.all("sample")["stack"].tolist())
        stacks = read_stacks(self._spool.all("frame"), texts, runtime, facts.folds, sampled)
        stacks.insert(self._connection)
        self._load_calls_and_work(replays)
        if "kernel_samples" in self._recorded():
            self._load_kernel_lines(texts)
        if self._record["capture_arguments"]:
            self._load_kernel_accesses()
        if self._record["window"]:
            self._connection.execute(STATEMENTS["earlier_work"])
        for kind in sorted(RECORDS.keys() & STATEMENTS.keys() - {"call", "work", "command"}):
            _insert(self._connection, kind, self._spool.all(kind))
        for commands in self._spool.batches("command"):
            _insert(self._connection, "command", commands)

    def _load_process(self, facts: RunFacts) -> None:
        record = self._record
        is_ours = decode(record["host"]) == facts.host  # Another machine has the same process ids.
        ending = facts.exits.get(int(record["pid"])) if is_ours else None
        ending = ending or Exit.recorded(int(record["exit_status"]), int(record["exit_signal"]))
        reaped = facts.ended.get(int(record["pid"]), 0) if is_ours else 0
        life = int(record["born"]), int(record["ending"]), max(int(record["alive"]), reaped)
        if record["window"] == ENUMS["Window"].index("closed"):
            ending, life = None, (int(record["born"]), 0, int(record["ending"]))
        self._ending_is_known = ending is not None
        row = [self._number, self._spool.folder.name, int(record["pid"]), decode(record["host"])]
        row += [rank_of(self._spool.folder), decode(record["runtime"])]
        row += [(self._origin + int(record["wall_clock_offset"])) % 2**62]
        row += [ending and ending.status, ending and ending.signal, bool(record["drained"])]
        self._connection.execute(
            "INSERT INTO processes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, string_split(?, ' '), "
            "since_origin(?), since_origin(?), since_origin(?), nullif(?, 0))",
            [*row, " ".join(self._recorded()), *life, int(record["ending_thread"])],
        )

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

        launched = {symbol for (symbol,) in self._connection.execute(STATEMENTS["launched"]).fetchall()}
        lines = KernelLines(self._spool, texts, launched)
        self._insert_rows("kernel_samples", lines.samples())
        self._insert_rows("kernel_sources", lines.sources())
        self._insert_rows(
            "events", [(None, "kernel_samples_unplaced", lines.unplaced, None)] * bool(lines.unplaced)
        )
        self._connection.execute(STATEMENTS["unsampled"])

    def _load_kernel_accesses(self) -> None:
        from interop_prof.runfile.kernel_accesses import opencl_c, ptx

        readers = {"cuda": ptx.accesses, "opencl": opencl_c.accesses}
        launched = set(self._spool.all("kernel")["module"].tolist())
        for module, id_, api in set(self._spool.all("source")[["module", "id", "api"]].tolist()):
            if module in launched and (file := self._spool.folder / f"code-{id_:016x}").is_file():
                rows = readers[ENUMS["Api"][api]](decode(file.read_bytes()))
                self._insert_rows("kernel_accesses", ((module, *row) for row in rows))

    def _insert_rows(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        """As one JSON parameter, since DuckDB takes a millisecond over each row that it is given singly."""
        if rows := list(rows):
            columns = ", ".join(f"row[{index + 1}]" for index in range(len(rows[0])))
            self._connection.execute(
                f"INSERT INTO {table} SELECT getvariable('process'), {columns} "
                "FROM (SELECT unnest(from_json(?, '[[\"VARCHAR\"]]')) AS row)",
                [json.dumps(rows)],
            )

    def _load_calls_and_work(self, replays: Replays) -> None:
        """A batch keeps only ten cores busy, so the last calls go in beside the first work."""
        matcher, inserting = Matcher(self._spool), None
        with self._connection.cursor() as beside, ThreadPoolExecutor(1) as thread:
            self._introduce(beside.execute(SEARCH_PATH))
            for calls in self._spool.batches("call"):
                columns = matcher.of_calls(calls)
                if inserting:
                    inserting.result()
                inserting = thread.submit(_insert_calls, beside, calls, columns)
            for work in self._spool.batches("work"):
                columns = matcher.of_work(work)
                if (
                    self._record["capture_range"] or self._record["window"]
                ):  # The device reports on all calls.
                    columns["wanted"] = columns["has_call"]
                _insert(self._connection, "work", work, replayed=replays.marks(work), **columns)
            if inserting:
                inserting.result()

    def _introduce(self, connection: Connection) -> None:
        connection.execute(f"SET VARIABLE process = {self._number}; SET VARIABLE origin = {self._origin}")


def _insert_calls(connection: Connection, calls: Records, columns: Columns) -> None:
    failures, names = _failures(calls)
    connection.execute("""SET VARIABLE errors = from_json(?, '["VARCHAR"]')""", [json.dumps(names)])
    _insert(connection, "call", calls, failure=failures, **columns)


def _insert(connection: Connection, kind: str, records: Records, **more: Array) -> None:
    if len(records):
        connection.register("batch", {name: records[name] for name in records.dtype.names or ()} | more)
        connection.execute(STATEMENTS[kind])
        connection.unregister("batch")


def _taken_signal(record: np.void) -> list[tuple[int, str, int, str]]:
    times = {name: int(record[name]) for name in ("signal_taken", "signal_returned")}
    times["ended_in_handler"] = int(record["ending"]) if record["ended_in_handler"] else 0
    number, taker = int(record["taken_signal"]), decode(record["signal_taker"])
    return [(time, event, number, taker) for event, time in times.items() if time]


def _failures(calls: Records) -> tuple[Array, list[str | None]]:
    """The names of the calls' failures, and each call's place among them: from 1, or 0 for success."""
    failed = calls["status"] != 0
    places = np.zeros(len(calls), "u4")
    if not failed.any():
        return places, []
    distinct, inverse = np.unique(calls[["statuses", "status"]][failed], return_inverse=True)
    places[failed] = inverse + 1
    families = dict(enumerate(ENUMS["Statuses"]))
    names = [status_name(families.get(family, ""), status) for family, status in distinct.tolist()]
    return places, [None if name in NOT_FAILURES else name for name in names]
