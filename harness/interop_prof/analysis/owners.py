"""Finds what `--range` and `--within` keep, and puts it in the schema `owned`."""

import re
from collections.abc import Sequence
from pathlib import Path

from interop_prof.errors import ProfilerError
from interop_prof.runfile.sql import Connection, literal, statements
from interop_prof.terminal import printable

QUERIES = statements("owners", Path(__file__).parent)
MOST_LISTED = 20
NO_RANGES = (
    "The run has no ranges. Mark one with interopprof.Range in Java, with an Activity of the source "
    "InteropProf in .NET, or with NVTX. Under JMH, add `-prof interopprof.Jmh`. A JUnit runner with a "
    "class loader of its own needs the jar of `interop-prof path java-api` among the tests' dependencies."
)
NO_METHODS = "The run has no stacks. Record a Java or .NET program, without --no-call-sites."


def find_owned(run: Connection, pattern: str | None, prefix: str | None) -> None:
    """Raises an error that lists what there is, if either matches nothing."""
    run.execute(QUERIES["start"])
    if pattern is not None:
        run.execute(QUERIES["range"].format(pattern=like(pattern)))
        if not run.execute("FROM internal.chosen_stays LIMIT 1").fetchall():
            known = _listed(run, "range_names", pattern) or NO_RANGES
            raise ProfilerError(f"no range's name matches {pattern!r}. {known}")
    if prefix is not None:
        run.execute(QUERIES["within"].format(prefix=_text(prefix)))
        if not run.execute("FROM internal.chosen_stacks LIMIT 1").fetchall():
            known = _listed(run, "method_names", prefix) or NO_METHODS
            raise ProfilerError(f"no method starts with {prefix!r}. {known}")
    run.execute("".join(QUERIES["table"].format(table=table) for table in ("calls", "builds", "samples")))
    owner = "range" if prefix is None else "method"
    run.execute(
        QUERIES["times"].format(times=QUERIES[f"times_of_{owner}"], ranges=QUERIES[f"ranges_of_{owner}"])
    )


def like(pattern: str) -> str:
    """A pattern of `--range`, as a literal for LIKE."""
    return _text(re.sub(r"[\\%_]", r"\\\g<0>", pattern).replace("*", "%"))


def _text(typed: str) -> str:
    """A byte that is not UTF-8 matches nothing, as it would if DuckDB took it."""
    return literal(typed.encode(errors="replace").decode())


def _listed(run: Connection, query: str, wanted: str) -> str | None:
    """Those that hold what was typed come first."""
    names: Sequence[str] = [
        name for (name,) in run.execute(QUERIES[query].format(typed=_text(wanted))).fetchall()
    ]
    names = sorted(names, key=lambda name: wanted.strip("*").casefold() not in name.casefold())
    more = [f"and {len(names) - MOST_LISTED:,} more"] if len(names) > MOST_LISTED else []
    return "\n  ".join(["The run has these:", *map(printable, names[:MOST_LISTED]), *more]) if names else None
