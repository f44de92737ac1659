"""Reads the SQL files beside this one, and makes connections that touch nothing but the run file."""

import re
from functools import cache
from pathlib import Path

import duckdb

Connection = duckdb.DuckDBPyConnection


def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")


@cache
def statements(name: str) -> dict[str, str]:
    """The parts of a file, each of which starts at a `-- name: NAME` line."""
    parts = re.split(r"^-- name: (\w+)$", script(name), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def connect() -> Connection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection
