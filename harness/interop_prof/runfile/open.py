"""Opens a run for reading. A run file may come from anyone, so nothing in it is trusted to be a table."""

import contextlib
import errno
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from interop_prof.errors import ProfilerError, cause_and_cure, lacks_memory, os_error_in, out_of_memory
from interop_prof.runfile import formats, sql
from interop_prof.runfile.journal import read_journal
from interop_prof.runfile.secrets import masked
from interop_prof.runfile.signature import is_duckdb, refuse_a_log
from interop_prof.runfile.write import RunWriter
from interop_prof.spool.folder import is_spool

FRUGAL = "SET memory_limit = '128MB'; SET threads = 2"
"""Otherwise DuckDB keeps every block that it has read."""


@dataclass(frozen=True)
class Attached:
    """A run file on a connection. By default it is one that this release wrote."""

    database: str
    format: int = formats.FORMAT
    tables: formats.Tables = field(default_factory=formats.tables)

    @property
    def queries(self) -> dict[str, str]:
        """One for each table, which reads it in the current format."""
        return formats.upgraded(self.database, self.format, self.tables)

    @property
    def unknown(self) -> list[str]:
        """The columns that a later interop-prof added."""
        found = (f"{table}.{name}" for table, names in self.tables.items() for name in names)
        return sorted(set(found) - set(formats.names()))


@contextlib.contextmanager
def open_run(
    path: Path, just_written: bool = False, with_command: bool = True, is_frugal: bool = False
) -> Iterator[sql.Connection]:
    """A connection that reaches no other file. Its schema `recorded` has the run in the current format."""
    with reading(path), contextlib.ExitStack() as stack:
        if path.is_dir():
            connection, file = stack.enter_context(_load(require_spool(path))), Attached("file")
        else:
            connection = stack.enter_context(sql.connect())
            file = attach(connection, path, "file", just_written)
            if is_frugal:
                connection.execute(FRUGAL)
        if not (just_written and sql.is_prepared(connection)):
            queries = file.queries
            queries["run"] = _without_secrets(connection, queries["run"], with_command)
            add_views(connection, queries)
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        yield connection


def add_views(connection: sql.Connection, queries: Mapping[str, str]) -> None:
    views = (f"CREATE VIEW recorded.{table} AS {query};" for table, query in queries.items())
    connection.execute(f"CREATE SCHEMA recorded; {''.join(views)}")


def _without_secrets(connection: sql.Connection, run: str, with_command: bool) -> str:
    """An older interop-prof stored the command line as it was typed, or knew fewer spellings."""
    [(command,)] = connection.execute(f"SELECT first(command) FROM ({run})").fetchall()
    shown = sql.literal(masked(command.replace("\0", ""))) if command and with_command else "NULL"
    return f"SELECT * REPLACE ({shown}::VARCHAR AS command) FROM ({run})"


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """DuckDB checks each block as it reads it, so damage can show at any query."""
    try:
        yield
    except (duckdb.Error, MemoryError) as error:
        raise _why_unread(path, error) from error


def _why_unread(path: Path, error: Exception) -> Exception:
    reason, cause = str(error).partition("\n")[0], os_error_in(error)
    if isinstance(error, duckdb.OutOfMemoryException) or lacks_memory(error):
        return out_of_memory(f"read {path}")
    if "Conflicting lock" in reason:
        holder = re.search(r"\(PID ([1-9]\d*)\)", reason)
        return ProfilerError(
            f"{f'process {holder[1]}' if holder else 'another program'} has {path} open for writing. "
            "Close it there, or open it there with duckdb.connect(FILE, read_only=True)."
        )
    if cause and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return cause  # Of the file that `merge` is writing.
    if cause:
        return ProfilerError(f"cannot read {path}: {cause_and_cure(cause, 'try a copy in another place')}")
    return ProfilerError(f"{path} is damaged ({reason}). Copy it again, or record a new run.")


def _load(spool: Path) -> sql.Connection:
    writer, facts = RunWriter(None), read_journal(spool)
    writer.add_spool(spool, facts)
    writer.finish(facts)
    return writer.connection


def require_spool(path: Path) -> Path:
    if not is_spool(path):
        raise ProfilerError(f"{path} is a folder, but not a spool. Name a run file, such as app.iprof.")
    return path


def attach(connection: sql.Connection, path: Path, name: str, just_written: bool = False) -> Attached:
    """Attaches a run file, read-only, and refuses anything else."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        start = os.pread(descriptor, 12, 0)
    except OSError as error:
        cure = cause_and_cure(error, "name a run file, such as app.iprof")
        raise ProfilerError(f"cannot read {path}: {cure}") from error
    try:
        if not is_duckdb(start):
            raise _not_a_run(path)
        refuse_a_log(path)
        # By its descriptor, so that DuckDB reads nothing into the name, such as a URL scheme.
        connection.execute(f"ATTACH '/proc/self/fd/{descriptor}' AS {name} (TYPE duckdb, READ_ONLY)")
    finally:
        os.close(descriptor)
    return Attached(name) if just_written else _examine(connection, path, name)


def _examine(connection: sql.Connection, path: Path, name: str) -> Attached:
    """A view or a computed column in a table's place would run the file's own SQL, so neither counts."""
    columns: formats.Tables = dict(
        connection.execute(
            "SELECT table_name, map_from_entries(list((column_name, data_type) ORDER BY column_index)) "
            "FROM duckdb_columns() "
            "SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name) "
            f"WHERE database_name = '{name}' AND schema_name = 'main' "
            "GROUP BY table_name HAVING count(column_default) = 0"
        ).fetchall()
    )
    if "format" not in columns.get("run", ()):
        raise _not_a_run(path)
    [(number,)] = connection.execute(f"SELECT max(try_cast(format AS INT)) FROM {name}.main.run").fetchall()
    if number is not None and number > formats.FORMAT:
        raise ProfilerError(
            f"{path} has format {number}, and this interop-prof reads up to format {formats.FORMAT}. "
            "Upgrade interop-prof."
        )
    is_whole = all(set(first) <= set(columns.get(table, ())) for table, first in formats.tables(1).items())
    if number is None or number < 1 or not is_whole:
        raise _not_a_run(path)
    return Attached(name, number, columns)


def _not_a_run(path: Path) -> ProfilerError:
    return ProfilerError(f"{path} is not a run file. Name one that interop-prof wrote, such as app.iprof.")
