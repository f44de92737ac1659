"""Turns what follows `interop-prof java` into the command that hosts it."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from interop_prof.errors import UsageError
from interop_prof.hosting import host_command
from interop_prof.runtimes import Agent, Program, Runtime
from interop_prof_java.checks import check_class, check_jar, first_bytes
from interop_prof_java.command_line import CommandLine, parse
from interop_prof_java.entry import entry_command
from interop_prof_java.frames import read_frame
from interop_prof_java.installation import Java, find_java
from interop_prof_java.jars import find_class


def prepare(arguments: Sequence[str], folder: Path, entry: str | None = None) -> Program:
    line = parse(arguments)
    if line.kind == "missing" and entry is None:
        raise UsageError("Name the program to run: a jar, a class after -cp PATH, or -m MODULE/CLASS.")
    if is_bare_jar(line):
        line.kind, arguments = "jar", with_jar_option(arguments, line)
    java = find_java()
    if entry is not None:
        return Program(name_of(line) or entry, entry_command(entry, line, java), library_path(java))
    check(line, java)
    if java.is_wrapped or line.kind == "unknown":
        # A wrapper may add options and variables, so it has to run. The collector is preloaded into it.
        return Program(name_of(line) or "java", [str(java.command), *arguments])
    command = host_command("interop_prof_java.host", str(java.home), *arguments)
    return Program(name_of(line), command, library_path(java))


def library_path(java: Java) -> dict[str, str]:
    """Stands in for the RPATH of `bin/java`, by which a JNI library finds the JDK's, such as libjawt.so."""
    folders = (os.environ.get("LD_LIBRARY_PATH"), str(java.home / "lib"))
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}


def is_bare_jar(line: CommandLine) -> bool:
    """Whether a jar was named without -jar. `app.jar` could also be the class `jar` of the package `app`."""
    named_like_one = line.kind == "class" and line.program.lower().endswith((".jar", ".war"))
    return named_like_one and find_class(line.program, line.class_path) is None


def with_jar_option(arguments: Sequence[str], line: CommandLine) -> list[str]:
    program = [line.program, *line.arguments]
    is_in_argfile = list(arguments[-len(program) :]) != program
    return [*(line.options if is_in_argfile else arguments[: -len(program)]), "-jar", *program]


def check(line: CommandLine, java: Java) -> None:
    if line.kind == "jar":
        check_jar(line, java)
    elif line.kind == "class":
        check_class(line.program, line, java)
    elif line.kind == "source":
        first_bytes(line.program)


def name_of(line: CommandLine) -> str:
    """`app` for lib/app.jar, `Main` for org.example.Main."""
    if line.kind in ("jar", "source"):
        return Path(line.program).stem
    return line.program.replace("/", ".").rpartition(".")[2]


RUNTIME = Runtime(
    name="jvm",
    title="Java",
    library="libjvm.so",
    usage="[JVM OPTIONS] APP.jar|-jar APP.jar|CLASS|-m MODULE/CLASS [ARG...]",
    examples=("JCudaVectorAdd.jar", "-Xmx8g -cp 'classes:lib/*' org.example.Main input.dat"),
    prepare=prepare,
    locate=lambda: str(find_java()),
    fixes=Path(__file__).with_name("fixes.toml"),
    agent=Agent(
        library=Path(str(files("interop_prof_java") / "libinterop_prof_jvm_agent.so")),
        variables=lambda inherited, call_sites: {},
        read_frame=read_frame,
    ),
)
