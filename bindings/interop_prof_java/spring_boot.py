"""Unpacks a Spring Boot jar or war, whose classes and libraries only its own launcher can load."""

import os
import re
import zipfile
from pathlib import Path

from interop_prof.errors import ProfilerError
from interop_prof_java.jars import UNREADABLE, entries

CLASSES = re.compile(r"(BOOT|WEB)-INF/classes/")
LIBRARY = re.compile(r"(BOOT|WEB)-INF/lib(-provided)?/[^/]+\.jar")


def unpacked_class_path(class_path: str, folder: Path) -> str:
    """The class path, with what each such jar holds after that jar."""
    parts = (
        part
        for number, entry in enumerate(entries(class_path))
        for part in (entry, *_unpack(entry, folder / f"jar-{number}"))
    )
    return os.pathsep.join(parts)


def _unpack(path: str, folder: Path) -> list[str]:
    """As for the launcher, the classes come first, and then the libraries in the jar's order."""
    try:
        jar = zipfile.ZipFile(path)
    except UNREADABLE:
        return []
    with jar:
        classes = [found for name in jar.namelist() if (found := CLASSES.match(name))]
        libraries = [name for name in jar.namelist() if LIBRARY.fullmatch(name)]
        try:
            jar.extractall(folder, [*(found.string for found in classes), *libraries])
        except UNREADABLE as error:
            raise ProfilerError(
                f"{path} cannot be unpacked: {error}. Check the jar, and that TMPDIR has room for it."
            ) from error
    return [str(folder / name) for name in (*dict.fromkeys(found[0] for found in classes), *libraries)]
