"""Calls a static method through JPype. It takes SCRATCH LIBJVM ENTRY CLASS_PATH [OPTION...] -- [ARG...]."""

import ctypes
import locale
import re
import sys
import threading
import traceback
from typing import Any

import jpype
from jpype import JClass

from interop_prof.errors import ProfilerError
from interop_prof.hosting import refuse, step_aside
from interop_prof_java.entry_method import call

# The first lets JPype's shutdown hook be removed. Without the second, Java 24 and later warn about JPype.
JPYPE_OPTIONS = ("--add-opens=java.base/java.lang=ALL-UNNAMED", "--enable-native-access=ALL-UNNAMED")
STACK_FOR_PYTHON = 256 << 10
DESTROY_JAVA_VM = 3
"""Its slot in JNI's invocation table."""


def start_jvm(library: str, class_path: str, options: list[str]) -> None:
    try:
        # `interrupt` leaves SIGINT and SIGTERM to the JVM.
        jpype.startJVM(*options, *JPYPE_OPTIONS, jvmpath=library, classpath=class_path, interrupt=True)
    except (OSError, RuntimeError) as error:
        raise ProfilerError(f"The JVM did not start: {error}. Check its options.") from error
    locale.setlocale(locale.LC_ALL, locale_of_jvm())
    JClass("java.lang.System").setProperty("java.class.path", class_path)  # JPype added its jar.
    remove_jpype_hook()


def locale_of_jvm() -> str:
    """The JVM adopts the user's locale if it is installed. JPype undoes that."""
    try:
        return locale.setlocale(locale.LC_ALL, "")
    except locale.Error:
        return "C"


def remove_jpype_hook() -> None:
    """JPype's shutdown hook interrupts the program's threads, and frees what a running call still uses."""
    hooks = private_field("java.lang.ApplicationShutdownHooks", "hooks").get(None)
    for hook in list(hooks.keySet()):
        if (task := task_of(hook)) is not None and str(task.getClass().getName()).startswith("org.jpype."):
            hooks.remove(hook)


def task_of(thread: Any) -> Any:
    if JClass("java.lang.Runtime").version().feature() < 19:
        return private_field("java.lang.Thread", "target").get(thread)
    holder = private_field("java.lang.Thread", "holder").get(thread)
    return holder and private_field("java.lang.Thread$FieldHolder", "task").get(holder)


def private_field(type_name: str, name: str) -> Any:
    field = JClass("java.lang.Class").forName(type_name).getDeclaredField(name)
    field.setAccessible(True)
    return field


def destroy_jvm(library: str) -> None:
    """Waits for threads and runs shutdown hooks. JPype does this only on Python's main thread."""
    JClass("java.lang.Thread").detach()
    jvm = ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p))()
    ctypes.CDLL(library).JNI_GetCreatedJavaVMs(ctypes.byref(jvm), 1, None)
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(jvm[0][DESTROY_JAVA_VM])(jvm)


def run(
    scratch: str, library: str, entry: str, class_path: str, options: list[str], arguments: list[str]
) -> None:
    status = ProfilerError.status
    try:
        start_jvm(library, class_path, options)
        status = call(entry, arguments)
        destroy_jvm(library)
    except ProfilerError as error:
        refuse(error, scratch)
    except Exception:
        traceback.print_exc()
    ctypes.CDLL(None).exit(status)


def stack_size(options: list[str]) -> int:
    sizes = [match for option in options if (match := re.fullmatch(r"-Xss(\d+)([kKmMgG]?)", option))]
    number, unit = sizes[-1].groups() if sizes else ("1", "m")
    return int(number) << {"": 0, "k": 10, "m": 20, "g": 30}[unit.lower()]


def main(scratch: str, library: str, entry: str, class_path: str, *rest: str) -> None:
    options, arguments = list(rest[: rest.index("--")]), list(rest[rest.index("--") + 1 :])
    step_aside(b"java")
    # The thread that creates the JVM becomes Java's `main`. -Xss cannot resize Python's, so make a new one.
    threading.stack_size(stack_size(options) + STACK_FOR_PYTHON)
    thread = threading.Thread(target=run, args=(scratch, library, entry, class_path, options, arguments))
    thread.start()
    thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
