"""--entry calls one static method, which runs and ends as `main` would."""

import shutil
import signal
import zipfile

import pytest

from java.launchers import CLASSES, GREETER, HOSTED, PROBE, STOCK, hosted, repack
from matrices import both_toolchains_are_quick
from running import without_ours

MAIN = ("--entry", "probe.Probe.main")


@pytest.mark.usefixtures("toolchain")
@pytest.mark.parametrize(
    "arguments", [("throw",), ("threads",), ("exit", 42), ("recurse",), ("property", "java.class.path")]
)
def test_same_as_main(shell, arguments):
    command = ("-Xss64m", "-jar", PROBE, *arguments)
    assert hosted(shell, *MAIN, *command) == shell.run(*STOCK, *command)


@pytest.mark.usefixtures("toolchain")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals(shell, number):
    child = shell.start(*HOSTED, *MAIN, PROBE, "wait")
    child.wait_for("ready")
    child.signal_group(number)
    outcome = without_ours(child.finish())
    assert (outcome.status, outcome.stdout, outcome.stderr) == (128 + number, "ready\nhook\n", "")


def test_int_result_is_the_status(shell):
    assert hosted(shell, "--entry", "probe.Entries.status", "-cp", CLASSES).status == 7


@pytest.mark.usefixtures("toolchain")
def test_private_method_gets_its_arguments_from_a_folder_that_is_not_ascii(shell):
    (shell.folder / "größe").mkdir()
    shutil.copy(PROBE, shell.folder / "größe")
    command = ("--entry", "probe.Entries.overloaded", "-cp", "größe/*", "probe.Probe", "é", "", "--")
    outcome = hosted(shell, *command, env={"LC_ALL": "C.UTF-8"})
    assert (outcome.stdout, outcome.stderr) == ("é||--\n", "")


def nested(path, members):
    """A jar as Spring Boot packs one, after the script that makes it executable."""
    path.write_text("#!/bin/sh\n")
    with zipfile.ZipFile(path, "a") as jar:
        jar.writestr(
            "META-INF/MANIFEST.MF", "Main-Class: org.springframework.boot.loader.launch.JarLauncher\n"
        )
        for name, data in members.items():
            jar.writestr(name, data)
    return path


@pytest.mark.parametrize(("top", "option"), [("BOOT-INF", "-jar"), ("WEB-INF", "-jar"), ("BOOT-INF", "-cp")])
def test_class_in_a_spring_boot_jar(shell, top, option):
    """The class is among the jar's own, and the others of its program are in a library."""
    library = repack(shell.folder / "library.jar", None, lambda data: b"" if b"Probe.java" in data else data)
    own = {
        f"{top}/classes/probe/{file.name}": file.read_bytes() for file in CLASSES.glob("probe/Probe*.class")
    }
    jar = nested(shell.folder / "app.jar", {f"{top}/lib/library.jar": library.read_bytes(), **own})
    program = [option, jar, *["probe.Probe"] * (option == "-cp")]
    assert hosted(shell, *MAIN, *program, "exit", 42).status == 42
    assert hosted(shell, "--entry", "probe.Entries.status", *program).status == 7
    assert "app.jar" in shell.run(*HOSTED, "--entry", "probe.Missing.run", *program).stderr
    assert list(shell.spools.iterdir()) == []


def test_spring_boot_libraries_keep_the_order_of_the_jar(shell):
    broken = repack(shell.folder / "broken.jar", None, lambda data: b"")
    members = {"BOOT-INF/lib/z.jar": PROBE.read_bytes(), "BOOT-INF/lib/a.jar": broken.read_bytes()}
    assert (
        hosted(shell, "--entry", "probe.Entries.status", nested(shell.folder / "app.jar", members)).status
        == 7
    )


def test_manifest_opens_packages(shell):
    jar = repack(shell.folder / "library.jar", "Add-Opens: java.base/java.util\n")
    assert hosted(shell, *MAIN, jar, "open").stdout == "true\n"


@pytest.mark.usefixtures("toolchain")
@both_toolchains_are_quick
def test_module(shell):
    outcome = hosted(shell, "--entry", "greeter.Greeter.main", "-p", GREETER, "-m", "greeter", "a")
    assert outcome.stdout == "greeter a\n"


def test_failing_initialiser_is_an_uncaught_exception(shell):
    outcome = hosted(shell, "--entry", "probe.Entries$Broken.run", PROBE)
    assert outcome.status == 1
    assert outcome.stderr.startswith(
        'Exception in thread "main" java.lang.ExceptionInInitializerError\nCaused by'
    )


@pytest.mark.parametrize(
    ("entry", "arguments", "status", "message"),
    [
        ("status", (), 2, "takes TYPE.METHOD"),
        ("probe.Missing.run", (), 125, "probe.Missing is not in"),
        ("probe.Entries.needsNumber", (), 125, "These can be called: overloaded, status."),
        ("probe.Entries.status", ("extra",), 125, "takes no arguments"),
    ],
)
def test_refusal(shell, entry, arguments, status, message):
    outcome = shell.run(*HOSTED, "--entry", entry, PROBE, *arguments)
    assert outcome.status == status
    assert message in " ".join(outcome.stderr.split())
    assert "gpu-unused" not in outcome.stderr and not list(shell.folder.glob("*.iprof"))
