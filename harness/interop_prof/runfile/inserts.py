"""Moves rows into a run file with the statements of load.sql.

A statement takes milliseconds to plan. So small batches wait, and those of many processes go in together.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np

from interop_prof.runfile.correlation import Array, Columns
from interop_prof.runfile.sql import Connection, memory_limit, statements
from interop_prof.runtimes import Frame
from interop_prof.spool.reader import SHARE

STATEMENTS = statements("load", Path(__file__).parent)
SEARCH_PATH = "SET search_path = 'file.main,memory.main'"
"""The tables, and then the macros, which must stay out of the file."""
MOST_HELD_ROWS = 20_000
MOST_WRITTEN = 25_000_000
"""Rows, after which the file is opened afresh. DuckDB keeps about a byte for each until then."""


class Inserts:
    """Nothing is sure to be in the file before `flush`, or the end of the `with` block."""

    def __init__(self, connection: Connection, reopen: Callable[[], None] = lambda: None) -> None:
        self.connection, self._reopen, self._written = connection, reopen, 0
        self._batches: dict[str, list[Columns]] = defaultdict(list)
        self._rows: dict[str, list[Sequence[object]]] = defaultdict(list)
        self._held: dict[str, int] = defaultdict(int)
        self._lists: dict[str, dict[object, int]] = {"call": {}, "frame": {}}
        """The values that a kind's rows give by their places."""
        self._threads = ThreadPoolExecutor(2)
        """A batch keeps only ten cores busy, so the last calls go in beside the first work."""
        self._under_way: dict[str, Future[None]] = {}

    def __enter__(self) -> "Inserts":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._threads:
            if not failure:
                self.flush()

    def places(self, kind: str, values: Iterable[str | Frame | None]) -> Array:
        """From 1, in the list that the kind's statement has as JSON, in the variable `listed`."""
        known = self._lists[kind]
        return np.array([known.setdefault(value, len(known) + 1) for value in values], np.uint32)

    def add_batch(self, kind: str, process: int, origin: int, columns: Columns) -> None:
        if not (count := len(next(iter(columns.values())))):
            return
        if count >= SHARE or self._held[kind] >= SHARE:
            self._send(kind)
        whose = {"process": np.array(process, "i4"), "origin": np.array(origin, "i8")}
        columns = columns | {name: np.broadcast_to(value, count) for name, value in whose.items()}
        # A view would keep its file mapped, and that takes a descriptor.
        self._batches[kind].append(columns if count >= SHARE else {k: v.copy() for k, v in columns.items()})
        self._held[kind] += count
        if count >= SHARE:
            self._send(kind)

    def add_rows(self, table: str, process: int, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._rows[table].append((process, *row))
            if len(self._rows[table]) >= MOST_HELD_ROWS:
                self._send_rows(table)

    def flush(self) -> None:
        for kind in list(self._batches):
            self._send(kind)
        for table in list(self._rows):
            self._send_rows(table)
        while self._under_way:
            self._under_way.popitem()[1].result()

    def _send(self, kind: str) -> None:
        """On a thread of its own, so that the next batch is made ready meanwhile."""
        self._written += self._held.pop(kind, 0)
        if not (parts := self._batches.pop(kind, None)):
            return
        batch = (
            {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
            if parts[1:]
            else parts[0]
        )
        listed = [json.dumps(list(self._lists[kind]), default=vars)] if kind in self._lists else []
        if earlier := self._under_way.get(kind):
            earlier.result()
            self._free_memory()
        self._under_way[kind] = self._threads.submit(self._insert, STATEMENTS[kind], batch, listed)

    def _free_memory(self) -> None:
        """DuckDB keeps the blocks that it has written, up to its memory limit."""
        if not all(each.done() for each in self._under_way.values()):
            return
        if self._written > MOST_WRITTEN:
            self._written = 0
            self._reopen()
        with contextlib.suppress(duckdb.OutOfMemoryException), memory_limit(self.connection, "16MB"):
            pass

    def _insert(self, statement: str, batch: Columns, listed: list[str]) -> None:
        with self.connection.cursor() as own:
            own.execute(SEARCH_PATH).register("batch", batch)
            if listed:
                own.execute("SET VARIABLE listed = ?", listed)
            own.execute(statement)

    def _send_rows(self, table: str) -> None:
        """As one JSON parameter, since DuckDB takes a millisecond over each row that it is given singly."""
        rows = self._rows.pop(table)
        columns = ", ".join(f"row[{index + 1}]" for index in range(len(rows[0])))
        self.connection.execute(
            f"INSERT INTO {table} SELECT {columns} "
            "FROM (SELECT unnest(from_json(?, '[[\"VARCHAR\"]]')) AS row)",
            [json.dumps(rows)],
        )
