"""Bad input is refused with its cause and cure; whatever `java` runs is not."""

import shlex
import shutil

import pytest

from interop_prof.errors import ProfilerError
from interop_prof_java import RUNTIME
from interop_prof_java.argfiles import split
from interop_prof_java.class_files import has_main
from java.launchers import CLASSES, GREETER, HOSTED, PROBE, STOCK, hosted, repack, same_as_stock


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLASSPATH", raising=False)
    (tmp_path / "text.jar").write_text("<html>Not found</html>")
    (tmp_path / "cut.jar").write_bytes(PROBE.read_bytes()[:500])
    shutil.copy(CLASSES / "probe/Probe.class", tmp_path)
    repack("library.jar", None, lambda data: data.replace(b"main", b"mane"))
    repack("unended.jar", "Main-Class: probe.Probe")
    repack("wrong.jar", "Main-Class: Probe\n")
    repack("future.jar", "Main-Class: probe.Probe\n", lambda data: data[:7] + bytes([44 + 99]) + data[8:])
    return tmp_path


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "Name the program"),
        ("-Xmx1g -jar", 2, "Name the program"),
        ("-cp", 2, "-cp needs a value"),
        ("missing.jar", 125, "missing.jar cannot be read: No such file"),
        ("Missing.java", 125, "Missing.java cannot be read: No such file"),
        ("@missing", 125, "argument file missing cannot be read"),
        ("-jar .", 125, "Is a directory"),
        ("text.jar", 125, "text.jar is not a jar"),
        ("cut.jar", 125, "its end is missing"),
        ("-jar Probe.class", 125, "is a class file, not a jar"),
        ("Probe.class", 125, "wants the name of a class"),
        ("library.jar", 125, "no class with a main method.*--entry"),
        ("unended.jar", 125, "no Main-Class"),
        ("wrong.jar", 125, "class Probe is not in wrong.jar"),
        ("future.jar", 125, "compiled for Java 99, but this is Java .*--release"),
        ("-cp wrong.jar Probe", 125, r"not on the class path \(wrong.jar\)"),
    ],
)
def test_refusal(folder, command, status, message):
    with pytest.raises(ProfilerError, match=message) as refusal:
        RUNTIME.prepare(command.split(), folder)
    assert refusal.value.status == status


def test_jar_with_no_main_class_gives_a_command_that_works(shell):
    repack(shell.folder / "my app.jar", "Manifest-Version: 1.0\n\nName: x\nMain-Class: ignored\n")
    outcome = shell.run(*HOSTED, "my app.jar", "exit", 9)
    assert outcome.status == 125
    assert "no Main-Class" in outcome.stderr
    command = shlex.split(next(line for line in outcome.stderr.splitlines() if "probe.Probe" in line))
    assert hosted(shell, *command[command.index("java") + 1 :]).status == 9


def test_instance_main_is_a_candidate_from_java_25():
    data = (CLASSES / "probe/Entries.class").read_bytes()
    assert (has_main(data, 17), has_main(data, 25), has_main(data[:100], 25)) == (False, True, False)


@pytest.mark.parametrize(
    "arguments",
    [
        ("-p", GREETER, "--add-modules", "greeter", "greeter.Greeter"),
        (f"-Xbootclasspath/a:{GREETER}", "greeter.Greeter"),
        ("-jar", "thin.jar"),
        ("-cp", "thin.jar", "greeter.Greeter"),
        ("-jar", "executable"),
        ("--full-version",),
    ],
)
def test_unusual_commands_run(shell, arguments):
    shutil.copy(GREETER, shell.folder)
    repack(shell.folder / "thin.jar", "Main-Class: greeter.Greeter\nClass-Path: greeter.jar\n")
    (shell.folder / "executable").write_bytes(b'#!/bin/sh\nexec java -jar "$0"\n' + GREETER.read_bytes())
    assert same_as_stock(shell, *arguments).status == 0


def test_argument_file_that_is_a_pipe(shell):
    assert same_as_stock(shell, "@/dev/stdin", "exit", 4, stdin=f'-jar "{PROBE}"').status == 4


def test_argument_files_split_as_the_launcher_splits_them(shell):
    text = 'a\tb\\c "d e"f \'g"#\' "" "h\\ti\\\\\\"" # no\r\n"j\\\r\n   k" "open\nlost#comment\né'
    (shell.folder / "words").write_bytes(f'-jar "{PROBE}" arguments {text}'.encode())
    printed = shell.run(*STOCK, "@words", env={"LC_ALL": "C.UTF-8"}).stdout.splitlines()[1:]
    assert [str([*map(ord, word)]) for word in split(text)] == printed


@pytest.mark.parametrize(
    ("arguments", "name"),
    [((PROBE,), "probe"), (("-cp", CLASSES, "probe.Probe"), "Probe"), (("--module=a/b.Main", "x"), "Main")],
)
def test_name_of_the_run(tmp_path, arguments, name):
    assert RUNTIME.prepare([str(word) for word in arguments], tmp_path).name == name
