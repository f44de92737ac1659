"""Looks into jars and class paths."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from interop_prof_java.class_files import has_main

UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
"""What zipfile raises. It and Java each accept some archives that the other refuses."""


def read_manifest(jar: zipfile.ZipFile) -> dict[str, str]:
    """The main section, with its keys in lower case."""
    names = [name for name in jar.namelist() if name.upper() == "META-INF/MANIFEST.MF"]
    # Java ignores a last line with no line ending. A long line can be folded within a character.
    *lines, _ = re.split(rb"\r\n?|\n", jar.read(names[-1]) if names else b"")
    section = (
        b"\n".join(lines).partition(b"\n\n")[0].replace(b"\n ", b"").decode("utf-8-sig", errors="replace")
    )
    return {
        key.lower(): value.strip() for key, value in re.findall(r"^([\w-]+): (.*)", section, re.MULTILINE)
    }


def main_classes(jar: zipfile.ZipFile, release: int) -> list[str]:
    names = (name for name in jar.namelist() if name.endswith(".class") and not name.startswith("META-INF/"))
    found = (name for name in names if b"\0\4main" in (data := jar.read(name)) and has_main(data, release))
    return sorted(name.removesuffix(".class").replace("/", ".") for name in found)


def entries(class_path: str) -> Iterator[str]:
    """The jars and folders of a class path. `lib/*` stands for the jars in lib, in the folder's order."""
    for entry in class_path.split(os.pathsep):
        folder = entry.removesuffix("*")
        if Path(entry).name == "*" and os.access(folder or ".", os.R_OK) and Path(folder).is_dir():
            yield from (str(path) for path in Path(folder).iterdir() if path.suffix in (".jar", ".JAR"))
        else:
            yield entry or "."


def find_class(name: str, class_path: str) -> bytes | None:
    """The class file, if it is in one of the entries themselves."""
    member = name.replace(".", "/").lstrip("/") + ".class"
    for entry in map(Path, entries(class_path)):
        try:
            if entry.is_dir():
                return (entry / member).read_bytes()
            with zipfile.ZipFile(entry) as jar:
                return jar.read(member)
        except (KeyError, *UNREADABLE):
            continue
    return None
