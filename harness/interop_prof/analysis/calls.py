"""The calls that a test asks about: those that waited, failed or leaked, and the last one."""

from dataclasses import dataclass, replace
from pathlib import Path

from interop_prof.analysis.profile import CountedSite, Site
from interop_prof.machine.statuses import status_name
from interop_prof.runfile.sql import Connection, records, statements

QUERIES = statements("calls", Path(__file__).parent)


@dataclass(frozen=True)
class CallGroup:
    """Calls of one function."""

    function: str
    error: str | None
    count: int
    bytes: int
    first_ns: int | None
    call_sites: list[CountedSite]


@dataclass(frozen=True)
class LastCall(Site):
    function: str
    kernel: str | None
    status: int | None
    error: str | None
    returned: bool


def synchronisations(run: Connection) -> list[CallGroup]:
    return sorted(_groups(run, "synchronisations"), key=lambda group: -group.count)


def failures(run: Connection) -> list[CallGroup]:
    """One group for each error, the earliest first."""
    return sorted(_groups(run, "failures"), key=lambda group: group.first_ns or 0)


def answers(run: Connection) -> list[CallGroup]:
    """The errors that only answer a query, such as CL_DEVICE_NOT_FOUND, and so are not failures."""
    groups = _groups(run, "answers")
    return [replace(each, error=_error_name(each.function, int(each.error or 0))) for each in groups]


def counts(run: Connection) -> dict[str, int]:
    """By function, the most called first."""
    return dict(run.execute(QUERIES["counts"]).fetchall())


def leaks(run: Connection) -> list[CallGroup]:
    return sorted(_groups(run, "leaks"), key=lambda group: -group.bytes)


def leaked_handles(run: Connection) -> list[CallGroup]:
    return sorted(_groups(run, "leaked_handles"), key=lambda group: -group.count)


def last_call(run: Connection) -> LastCall | None:
    return _call(run, "last")


def telling_call(run: Connection) -> LastCall | None:
    """The call that says most about a bad ending. Its `error` may be an answer to a query."""
    last = last_call(run)
    call = (_call(run, "final_failure") or last) if last and last.returned else last
    if call and call.status and not call.error:
        return replace(call, error=_error_name(call.function, call.status))
    return call


def _call(run: Connection, picked: str) -> LastCall | None:
    return next(iter(records(run, QUERIES["LastCall"].replace("$call", QUERIES[picked]), LastCall)), None)


def _error_name(function: str, status: int) -> str:
    family = "opencl" if function.startswith("cl") else "runtime" if function.startswith("cuda") else "driver"
    return status_name(family, status)


def _groups(run: Connection, calls: str) -> list[CallGroup]:
    rows = run.execute(QUERIES["groups"].replace("$calls", QUERIES[calls])).fetchall()
    return [
        CallGroup(function, error, count, size or 0, first_ns, [CountedSite(*site) for site in sites or ()])
        for function, error, count, size, first_ns, sites in rows
    ]
