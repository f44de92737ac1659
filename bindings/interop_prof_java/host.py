"""Runs a `java` command line in this process, with the JDK's own launcher.

`bin/java` is a few calls into libjli, which does the rest: argument files, wildcards, the manifest, the
main thread and the exit status. Making the same calls leaves nothing to imitate.
"""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p

from interop_prof.hosting import step_aside, tell_collector


class Words(ctypes.Structure):
    """libjli's JLI_List."""

    _fields_ = (("elements", POINTER(c_char_p)), ("size", c_size_t), ("capacity", c_size_t))


def open_launcher(home: str) -> ctypes.CDLL:
    jli = ctypes.CDLL(f"{home}/lib/libjli.so", ctypes.RTLD_GLOBAL)
    jli.JLI_InitArgProcessing.argtypes = (c_bool, c_bool)
    jli.JLI_List_new.argtypes = (c_size_t,)
    jli.JLI_List_new.restype = jli.JLI_PreprocessArg.restype = POINTER(Words)
    jli.JLI_PreprocessArg.argtypes = (c_char_p, c_bool)
    jli.JLI_Launch.argtypes = (c_int, c_void_p) * 3 + (c_char_p,) * 4 + (c_bool,) * 3 + (c_int,)
    return jli


def expand(jli: ctypes.CDLL, arguments: list[str]) -> list[bytes]:
    """JDK_JAVA_OPTIONS, then the arguments with each @file replaced by its words."""
    jli.JLI_InitArgProcessing(False, False)
    inherited = jli.JLI_List_new(8)
    jli.JLI_AddArgsFromEnvVar(inherited, b"JDK_JAVA_OPTIONS")
    words: list[bytes] = inherited[0].elements[: inherited[0].size]
    for argument in map(os.fsencode, arguments):
        found = jli.JLI_PreprocessArg(argument, True)
        words += found[0].elements[: found[0].size] if found else [argument]
    return words


def launch(home: str, arguments: list[str]) -> int:
    jli = open_launcher(home)
    words = [b"java", *expand(jli, arguments)]
    argv = (c_char_p * (len(words) + 1))(*words)
    built_in = (0, None, 0, None)  # The arguments and class path that a tool such as javac has.
    names = (b"", b"", b"java", b"java")  # For -fullversion and the usage text, which `java` itself prints.
    is_tool, expands_wildcards, is_javaw = False, True, False
    return int(jli.JLI_Launch(len(words), argv, *built_in, *names, is_tool, expands_wildcards, is_javaw, 0))


def main(home: str, *arguments: str) -> None:
    step_aside(b"java")
    tell_collector("host_is_ready")
    # C's exit runs the collector's handlers, and does not finalise Python under the JVM's daemon threads.
    ctypes.CDLL(None).exit(launch(home, list(arguments)))
