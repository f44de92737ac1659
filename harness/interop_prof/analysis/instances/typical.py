"""One event that stands for each call site's work, and for each kind of failed call."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from interop_prof.analysis.profile import CallSite, FailedCalls
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("typical", Path(__file__).parent)


@dataclass(frozen=True)
class Instance:
    process: str
    track: Literal["stream", "calls", "pauses"]
    """A build is among the calls."""
    start_ns: int
    """On the run's clock."""
    correlation: int | None


class Typical:
    def __init__(self, views: Connection) -> None:
        self._views = views

    def of_site(self, site: CallSite) -> Instance | None:
        """The work whose duration is nearest the median. None if none was timed."""
        work = (site.api, site.op, site.direction, site.mangled_name)
        return self._work.get((site.method, site.file, site.line, *work))

    def of_failure(self, calls: FailedCalls) -> Instance | None:
        """The first, since it may have caused the others."""
        return self._failures.get(
            (calls.method, calls.file, calls.line, calls.function, calls.kernel, calls.error)
        )

    @cached_property
    def _work(self) -> dict[tuple[Any, ...], Instance]:
        return self._read("work")

    @cached_property
    def _failures(self) -> dict[tuple[Any, ...], Instance]:
        return self._read("failures")

    def _read(self, name: str) -> dict[tuple[Any, ...], Instance]:
        return {
            tuple(key): Instance(**found) for *key, found in self._views.execute(QUERIES[name]).fetchall()
        }
