"""Reads and runs SQL files, and makes connections that touch nothing but the run file."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_type_hints

import duckdb

from interop_prof.machine.memory import usable_memory

Connection = duckdb.DuckDBPyConnection
Row = TypeVar("Row")


def script(name: str, folder: Path) -> str:
    return (folder / f"{name}.sql").read_text(encoding="utf-8")


@cache
def statements(name: str, folder: Path) -> dict[str, str]:
    """The parts of a file, each of which starts at a `-- name: NAME` line."""
    parts = re.split(r"^-- name: (\w+)$", script(name, folder), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def rows_of(result: Connection) -> Iterator[tuple[Any, ...]]:
    """A few at a time, so that they are never all in memory."""
    while rows := result.fetchmany(100):
        yield from rows


def records(connection: Connection, query: str, kind: type[Row]) -> list[Row]:
    """Fills a class whose fields are named after the query's columns. A struct fills its field's class."""
    result = connection.execute(query)
    names = [column[0] for column in result.description]
    return [_filled(kind, dict(zip(names, row, strict=True))) for row in rows_of(result)]


def _filled(kind: type[Row], values: dict[str, Any]) -> Row:
    for name, inner in _inner_classes(cast(type, kind)).items():
        if value := values.get(name):
            values[name] = [inner(**each) for each in value] if isinstance(value, list) else inner(**value)
    return kind(**values)


@cache
def _inner_classes(kind: type) -> dict[str, Any]:
    """Of the fields such as `list[Site]` and `Site | None`."""
    hints = get_type_hints(kind).items()
    return {name: inner for name, hint in hints for inner in get_args(hint) if is_dataclass(inner)}


@contextlib.contextmanager
def memory_limit(connection: Connection, limit: str) -> Iterator[None]:
    """Lowering it also drops the blocks of the file that DuckDB has kept."""
    [(usual,)] = connection.execute("SELECT current_setting('memory_limit')").fetchall()
    try:
        connection.execute(f"SET memory_limit = {literal(limit)}")
        yield
    finally:
        connection.execute(f"SET memory_limit = {literal(usual)}")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def is_prepared(connection: Connection) -> bool:
    """Whether `analysis.run.prepare_for_a_new_run` has already made its macros and views."""
    return bool(connection.execute("FROM duckdb_schemas() WHERE schema_name = 'selected'").fetchall())


_spares: list[Connection] = []


def keep_for_later(connection: Connection) -> None:
    """The next `connect` gives this one. Starting DuckDB takes as long as saving a small run."""
    _spares.append(connection)


def connect() -> Connection:
    return _spares.pop() if _spares else _new_connection()


def _resources() -> dict[str, str]:
    """Left to itself, DuckDB takes Slurm's variables for its limits.

    But to Slurm a memory of 0 is all that there is, a task has fewer cores than its job, and a shell keeps
    the variables of a job that runs elsewhere. What Slurm does enforce shows in the control group.
    """
    if not any(name.startswith("SLURM_") for name in os.environ):
        return {}
    return {"memory_limit": f"{usable_memory() * 8 // 10}B", "threads": str(len(os.sched_getaffinity(0)))}


def _new_connection() -> Connection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            **_resources(),
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection
