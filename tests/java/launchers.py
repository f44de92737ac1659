"""The Java test programs, and the two launchers that the tests compare."""

import zipfile

from running import BUILD, PROFILER, without_ours

PROGRAMS = BUILD / "tests/java"
PROBE, CLASSES, GREETER = PROGRAMS / "probe.jar", PROGRAMS / "probe", PROGRAMS / "greeter.jar"
STOCK, HOSTED = ("java",), (PROFILER, "java", "--quiet")


def hosted(shell, *arguments, **options):
    return without_ours(shell.run(*HOSTED, *arguments, **options))


def same_as_stock(shell, *arguments, **options):
    """Runs the command line under both launchers, and returns the outcome that they must share."""
    outcome, stock = hosted(shell, *arguments, **options), shell.run(*STOCK, *arguments, **options)
    assert outcome == stock, f"hosted: {outcome}\nstock: {stock}"
    return outcome


def repack(path, manifest, change=lambda data: data):
    """Writes the probe's classes to a jar with another manifest, or with none."""
    with zipfile.ZipFile(path, "w") as jar:
        if manifest is not None:
            jar.writestr("META-INF/MANIFEST.MF", manifest)
        for file in CLASSES.rglob("*.class"):
            jar.writestr(str(file.relative_to(CLASSES)), change(file.read_bytes()))
    return path
