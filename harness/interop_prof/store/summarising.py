"""Runs the queries of summary.sql."""

from typing import TypeVar

from interop_prof import profile
from interop_prof.facts import Exit
from interop_prof.store.sql import Connection, statements

Row = TypeVar("Row")


def rows(connection: Connection, kind: type[Row]) -> list[Row]:
    result = connection.execute(statements("summary")[kind.__name__])
    names = [column[0] for column in result.description]
    return [kind(**dict(zip(names, row, strict=True))) for row in result.fetchall()]


def summarise(connection: Connection) -> profile.Profile:
    command, status, signal = connection.execute(
        "SELECT command, exit_status, exit_signal FROM file.run"
    ).fetchall()[0]
    return profile.Profile(
        command=command,
        exit=None if status is None else Exit(status, signal),
        launches=rows(connection, profile.Launches)[0],
        processes=rows(connection, profile.Process),
        devices=rows(connection, profile.Device),
        kernels=rows(connection, profile.Kernel),
        transfers=rows(connection, profile.Transfer),
        allocations=rows(connection, profile.Allocations),
        api_calls=rows(connection, profile.ApiCalls),
        failed_calls=rows(connection, profile.FailedCalls),
        ranges=rows(connection, profile.Range),
        events=rows(connection, profile.Event),
        losses=rows(connection, profile.Loss),
        call_sites=rows(connection, profile.CallSite),
        pauses=next(iter(rows(connection, profile.Pauses)), None),
    )
