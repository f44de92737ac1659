"""Prepares `--entry TYPE.METHOD`. JPype starts the JVM without the launcher, so its work is done here."""

import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from interop_prof.errors import ProfilerError, UsageError
from interop_prof.hosting import host_command
from interop_prof.machine.launchers import without_rpath
from interop_prof_java.checks import check_class, check_is_jar
from interop_prof_java.command_line import CLASS_PATH_OPTIONS, CommandLine
from interop_prof_java.installation import OLDEST_HOSTED, Java
from interop_prof_java.jars import UNREADABLE, entries, find_class, read_manifest
from interop_prof_java.spring_boot import unpacked_class_path

LAUNCHER_ONLY = re.compile(
    r"-(jar|server|client|showversion|Xdiag|XshowSettings.*|splash:.*)|--(show-version|disable-@files)"
)


def entry_command(entry: str, line: CommandLine, java: Java, folder: Path) -> list[str]:
    check_entry(entry, line)
    loading = line if line.kind == "module" else with_class(entry.rpartition(".")[0], line, java, folder)
    if java.release < OLDEST_HOSTED:
        raise ProfilerError(f"--entry needs Java {OLDEST_HOSTED} or newer, and {java} is too old for it.")
    library = java.home / "lib/server/libjvm.so"
    if not library.exists():
        raise ProfilerError(f"--entry needs {library}, which is missing. Use a JDK with the server VM.")
    class_path = os.pathsep.join(entries(loading.class_path))
    words = [str(folder), str(library), entry, class_path, *jvm_options(entry, line), "--", *line.arguments]
    return without_rpath(host_command("interop_prof_java.entry_host", *words), java.home / "bin/java")


def check_entry(entry: str, line: CommandLine) -> None:
    type_name, _, method = entry.rpartition(".")
    if not (type_name and method):
        raise UsageError(f"--entry takes TYPE.METHOD, such as org.example.Bench.run, not {entry!r}.")
    if line.kind in ("source", "unknown"):
        raise UsageError("--entry needs compiled classes: name a jar, -cp PATH or -m MODULE.")
    if line.kind == "jar":
        check_is_jar(line.program)


def with_class(name: str, line: CommandLine, java: Java, folder: Path) -> CommandLine:
    """The command line whose class path has that class. A jar is unpacked only if it has to be."""
    if find_class(name, line.class_path) is None:
        unpacked = unpacked_class_path(line.class_path, folder)
        if find_class(name, unpacked) is not None:
            line = replace(line, kind="class", options=[*line.options, f"--class-path={unpacked}"])
    check_class(name, line, java)
    return line


def jvm_options(entry: str, line: CommandLine) -> Iterator[str]:
    for option in line.options:
        if not (LAUNCHER_ONLY.fullmatch(option) or option.startswith(CLASS_PATH_OPTIONS)):
            yield option
    yield f"-Dsun.java.command={' '.join([line.program or entry, *line.arguments])}"
    if line.kind == "module":
        yield f"--add-modules={line.program.partition('/')[0]}"
    if line.kind == "jar":
        yield from manifest_options(line.program)


def manifest_options(path: str) -> list[str]:
    try:
        with zipfile.ZipFile(path) as jar:
            manifest = read_manifest(jar)
    except UNREADABLE:
        return []
    keys = ("add-opens", "add-exports")
    return [f"--{key}={package}=ALL-UNNAMED" for key in keys for package in manifest.get(key, "").split()]
