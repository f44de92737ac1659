"""Makes readable the frames that the agent wrote. agent/naming.h says what they hold."""

import re
from dataclasses import replace

from interop_prof.runtimes import Frame, RawFrame
from interop_prof_java import clojure
from interop_prof_java.libraries import library_of, library_of_method
from interop_prof_java.names import NATIVE, Method, written_name
from interop_prof_java.source_maps import Origin, read_source_map

_HIDDEN_SUFFIX = re.compile(r"[./]0x[0-9a-f]+$")
_PLUMBING = re.compile(r"\$\$Lambda(\$\d+)?$|^java\.lang\.invoke\.LambdaForm\$")
"""The classes that the JVM makes to call a lambda or a method handle."""


def read_frame(raw: RawFrame) -> list[Frame]:
    type_name = _HIDDEN_SUFFIX.sub("", raw.type[1:-1]).replace("/", ".")
    modifiers, _, source_map = raw.detail.partition("\n")
    method = Method(type_name, raw.method, raw.file, int(modifiers) if modifiers.isdecimal() else 0)
    if _PLUMBING.search(type_name):
        return []
    if clojure.is_clojure(method):
        return _clojure_frames(method, raw.line)
    if not (name := written_name(method)):
        return []
    if not (raw.file and raw.line):
        # The user's own native method has no line, and its caller has one.
        return [
            Frame(name, library=library_of(type_name) or ("runtime" if method.modifiers & NATIVE else None))
        ]
    frame = Frame(name, raw.file, raw.line, library_of(type_name))
    return _with_inlined(frame, *read_source_map(source_map).find(raw.line))


def stand_in(raw: RawFrame) -> Frame | None:
    """A method reference has no line, but the JVM names its class after the one that it is written in."""
    if (raw.type, raw.method) == (clojure.DEF, "eval"):
        return Frame("<top-level def>", approximate=True)
    owner, is_lambda, _ = raw.type[1:-1].replace("/", ".").partition("$$Lambda")
    if not is_lambda or library_of(owner):
        return None
    return Frame(written_name(Method(owner, "<method reference>", "")), approximate=True)


def _clojure_frames(method: Method, line: int) -> list[Frame]:
    if not (name := clojure.written_name(method)):
        return []
    frame = Frame(name, library=library_of_method(name))
    return [replace(frame, file=method.file, line=line) if method.file and line else frame]


def _with_inlined(frame: Frame, origin: Origin | None, caller: Origin | None) -> list[Frame]:
    """Kotlin numbers the lines of an inline function past the end of the file that it was copied into."""
    if origin is None:
        return [frame]
    if origin.is_generated:
        return [replace(frame, line=caller.line) if caller else replace(frame, file=None, line=None)]
    there = Frame(frame.method, origin.file, origin.line, library_of(origin.type))
    if caller is None:
        return [there]
    name = written_name(Method(origin.type, "<inline>", origin.file))
    return [replace(there, method=name), replace(frame, file=caller.file, line=caller.line)]
