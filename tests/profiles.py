"""Names the programs that tests profile, and reads their reports."""

from functools import cache

import duckdb

from running import PROGRAMS, TARGETS


def scenario(name, *arguments):
    return [PROGRAMS / "cuda_scenarios", TARGETS / "kernels.ptx", name, *arguments]


def opencl_scenario(name, *arguments):
    return [PROGRAMS / "opencl_scenarios", name, *arguments]


def launches(report):
    return tuple(report["launches"][key] for key in ("seen", "timed", "failed"))


def kernels(report):
    return {kernel["name"]: kernel["count"] for kernel in report["kernels"]}


def copies(report):
    return {row["direction"]: (row["count"], row["bytes"]) for row in report["copies"]}


def every_code(report):
    return sorted(diagnostic["code"] for diagnostic in report["diagnostics"])


def codes(report):
    """Without `library-linked`, which depends on the names that a machine has."""
    return [code for code in every_code(report) if code != "library-linked"]


def message(report, code):
    [found] = [diagnostic["message"] for diagnostic in report["diagnostics"] if diagnostic["code"] == code]
    return found


def stored(run, sql):
    """Queries the run file's own tables."""
    connection = _database().execute(f"ATTACH '{run}' AS run (READ_ONLY); USE run")
    try:
        return connection.execute(sql).fetchall()
    finally:
        connection.execute("USE memory; DETACH run")


@cache
def _database():
    """Starting DuckDB takes longer than most queries."""
    return duckdb.connect(config={"threads": 1})


def launch_times(run):
    return [start for (start,) in stored(run, "SELECT start_ns FROM calls WHERE op = 'launch' ORDER BY 1")]
