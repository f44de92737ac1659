"""Runs the programs of the package `sites`, and reads where their calls were charged."""

import os
from pathlib import Path

from java.launchers import PROGRAMS
from profiles import stored
from running import TARGETS, java_library_path

SOURCES = Path(__file__).parent / "programs"


def program(name, *arguments, jar="sites"):
    """What follows `java`."""
    path = os.pathsep.join(map(str, [PROGRAMS / f"{jar}.jar", TARGETS / "lib/*"]))
    properties = [f"-Dptx={TARGETS}/kernels.ptx", java_library_path(PROGRAMS)]
    return [*properties, "--enable-native-access=ALL-UNNAMED", "-cp", path, f"sites.{name}", *arguments]


def at(method, mark):
    """The frame of `sites.<method>` on the line that ends in `// at: <mark>`."""
    [source] = SOURCES.glob(f"*/sites/{method.partition('.')[0]}.java")
    lines = source.read_text(encoding="utf-8").splitlines()
    [line] = [number for number, text in enumerate(lines, 1) if text.endswith(f"// at: {mark}")]
    return f"sites.{method}", source.name, line


def counts(row):
    """Of a kernel or a copy in the JSON report."""
    return {(site["method"], site["file"], site["line"]): site["count"] for site in row["call_sites"]}


def stacks(shell, condition, libraries="library IS NULL"):
    """The stack of each matching call in run.iprof, in order: by default, only the user's frames."""
    rows = stored(
        shell.folder / "run.iprof",
        f"""SELECT (SELECT list((method, file, line) ORDER BY depth) FROM frames
                    WHERE (process, stack) = (calls.process, calls.stack) AND {libraries})
            FROM calls WHERE {condition} ORDER BY start_ns""",
    )
    return [stack for (stack,) in rows]


def sites(shell, condition):
    return [stack[0] for stack in stacks(shell, condition)]
