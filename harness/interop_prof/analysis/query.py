"""Runs a user's SQL, on a connection that cannot write to the run or reach any other file."""

import contextlib
import os
from collections.abc import Iterator

import duckdb

from interop_prof.errors import ProfilerError
from interop_prof.runfile.sql import Connection


@contextlib.contextmanager
def answer(connection: Connection, sql: str) -> Iterator[Connection]:
    """A row can fail as it is fetched, so the caller reads them inside the block."""
    views = ", ".join(name for (name,) in connection.execute("SHOW TABLES").fetchall())
    sql = os.fsencode(sql).decode(errors="replace")
    try:
        _require_one_query(connection, sql)
        yield connection.execute(sql)
    except duckdb.IOException:
        raise  # The file cannot be read, which is not the query's fault.
    except (duckdb.Error, OverflowError) as error:
        raise ProfilerError(
            f"{str(error).strip()}\nThe views are {views}. For one's columns: DESCRIBE kernels"
        ) from error


def _require_one_query(connection: Connection, sql: str) -> None:
    if [statement.type for statement in connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
        raise ProfilerError(
            "query takes one statement that only reads, such as: SELECT * FROM kernels. "
            "A PIVOT has to list its values, with IN."
        )
