"""Turns how a program ended into the test's outcome, and puts the run in the test's report."""

import pytest

from interop_prof.api.describing import telling_call
from interop_prof.api.run import Run
from interop_prof.pytest_plugin.devices import lacks_device, marked_apis
from interop_prof.spool.layout import DIAGNOSTICS

LAST_LINES = 15

__tracebackhide__ = True


def attach(item: pytest.Item, run: Run, number: int) -> None:
    """Properties reach JUnit XML, and sections a failure's report, from an xdist worker too."""
    name = "gpu" if number == 1 else f"gpu{number}"
    properties = {
        "verdict": run.verdict,
        "launches": run.launches.seen,
        "failed_launches": run.launches.failed,
        "copies": sum(copies.count for copies in run.copies),
        "run_file": str(run.path),
    }
    item.user_properties += [(f"{name}.{key}", value) for key, value in properties.items()]
    summary = "\n".join([*map(str, run.diagnostics), f"To see the run: interop-prof report {run.path}"])
    for title, text in (("stdout", run.stdout), ("stderr", run.stderr), ("profile", summary)):
        item.add_report_section("call", f"{name} {title}", text)


def require_success(item: pytest.Item, run: Run, status: int | None, allow_empty: bool) -> None:
    # With no device, a program fails in a way of its own, so this comes before its status.
    if not (allow_empty or run.timed_out or marked_apis(item)):
        for diagnostic in run.diagnostics:
            if DIAGNOSTICS[diagnostic.code].get("no_device"):
                lacks_device(item, str(diagnostic))
    if problem := _bad_ending(run, status):
        raise AssertionError(_explained(f"{problem} {telling_call(run._telling_call)}", run))
    if run.verdict == "empty" and not (allow_empty or run.launches.failed):
        problem = "Expected work on the device, found none. If that is intended, pass allow_empty=True."
        raise AssertionError(_explained(problem, run))


def _bad_ending(run: Run, status: int | None) -> str | None:
    if run.timed_out:
        return "The program timed out."
    if run.exit is None or status in (None, run.exit.status):
        return None
    ending = f"was ended by {run.exit.signal}" if run.exit.signal else f"exited with {run.exit.status}"
    return f"Expected exit status {status}, but the program {ending}."


def _explained(problem: str, run: Run) -> str:
    """JUnit XML has no sections by default, so the message holds the end of what the program said."""
    said = [f"  | {line}" for line in run.stderr.splitlines()[-LAST_LINES:]]
    return "\n".join([problem, *(f"  {diagnostic}" for diagnostic in run.diagnostics), *said])
