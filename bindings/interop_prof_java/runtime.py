"""Turns what follows `interop-prof java` into the command that hosts it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path

from interop_prof.errors import ProfilerError, UsageError
from interop_prof.hosting import bare_host_command
from interop_prof.runtimes import Agent, Program, Reader, Runtime, stock_program
from interop_prof_java.attach import load_agent
from interop_prof_java.checks import check_class, check_jar, first_bytes
from interop_prof_java.clojure import passes_on
from interop_prof_java.command_line import CommandLine, parse
from interop_prof_java.entry import entry_command
from interop_prof_java.frames import read_frame, stand_in
from interop_prof_java.installation import Java, find_java
from interop_prof_java.jars import find_class
from interop_prof_java.libraries import DISPATCHERS, FINALISERS, HOUSEKEEPING, LAUNCHERS, library_of_method
from interop_prof_java.options import refused_option
from interop_prof_java.stock import why_not_hosted


def prepare(arguments: Sequence[str], folder: Path, entry: str | None = None) -> Program:
    line = parse(arguments)
    if line.kind == "missing" and entry is None:
        refusal = refused_option(line, find_java()) if line.options else None
        raise UsageError(
            refusal or "Name the program to run: a jar, a class after -cp PATH, or -m MODULE/CLASS."
        )
    if is_bare_jar(line):
        line.kind, arguments = "jar", with_jar_option(arguments, line)
    java = find_java()
    if entry is None:
        program = launched(arguments, line, java)
    else:
        program = Program(
            name_of(line) or entry, entry_command(entry, line, java, folder), library_path(java)
        )
    failed = 1 if entry is None else ProfilerError.status
    return replace(program, refusal=lambda status: refused_option(line, java) if status == failed else None)


def launched(arguments: Sequence[str], line: CommandLine, java: Java) -> Program:
    check(line, java)
    if why := why_not_hosted(line, java):
        return stock_program(name_of(line) or "java", [str(java.command), *arguments], why)
    command = bare_host_command("interop_prof_java.host", [str(java.home)], list(arguments))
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
    elif line.kind == "source" and not Path(line.program).is_fifo():
        first_bytes(line.program)


def name_of(line: CommandLine) -> str:
    """`app` for lib/app.jar, `Main` for org.example.Main."""
    if line.kind in ("jar", "source"):
        return Path(line.program).stem
    return line.program.replace("/", ".").rpartition(".")[2]


def api_jar() -> Path:
    jar = Path(str(files("interop_prof_java") / "interop-prof-api.jar"))
    if not jar.is_file():
        raise ProfilerError("this installation was built without a JDK. Set JAVA_HOME, and install it again.")
    return jar


AGENT = Path(str(files("interop_prof_java") / "libinterop_prof_jvm_agent.so"))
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
        library=AGENT,
        variables=lambda inherited, call_sites: {},
        read_frame=read_frame,
        cure_for_lines="Compile it with `javac -g`, and do not strip its class",
        stand_in=stand_in,
        library_of=library_of_method,
        passes_on=passes_on,
        launchers=LAUNCHERS,
        finalisers=FINALISERS,
        housekeeping=HOUSEKEEPING,
        dispatchers=DISPATCHERS,
        starter="JNI_CreateJavaVM",
    ),
    paths={"java-api": api_jar},
    declarations=Reader((b"PK", b"\xca\xfe\xba\xbe", b"\x7fELF"), "interop_prof_java.declarations.reading"),
    attach=partial(load_agent, AGENT),
)
