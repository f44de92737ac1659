"""Starts a Python process that a runtime can take over. Every host imports this, so it stays light."""

import _signal  # type: ignore[import-not-found]  # `signal` imports enum, which costs each run 5 ms.
import faulthandler
import os
import sys

PR_SET_NAME = 15
BARE_HOST = "'interop-prof host'; "


def host_command(module: str, *arguments: str) -> list[str]:
    """The command that runs `module` as a host. -P keeps the program's folder off Python's path."""
    return [sys.executable, "-P", "-m", module, *arguments]


def bare_host_command(module: str, setup: list[str], words: list[str]) -> list[str]:
    """Calls `main(*setup, *words)` in a loaded package's module that needs only the standard library.

    -S keeps the environment's .pth files and sitecustomize out of the program's process, and off its clock.
    """
    packages = (sys.modules[name].__file__ for name in (__package__, module.partition(".")[0]))
    roots = sorted({str(file).rsplit("/", 2)[0] for file in packages})
    start = f"import sys; sys.path += {roots!a}; from {module} import main; main(*{setup!a}, *sys.argv[1:])"
    return [sys.executable, "-S", "-P", "-c", BARE_HOST + start, *words]


def hosted_words(arguments: list[str]) -> list[str] | None:
    """Those that a bare host gives its launcher. None for any other command line."""
    starts = (place for place, word in enumerate(arguments) if word.startswith(BARE_HOST))
    return next((arguments[place + 1 :] for place in starts), None)


def refuse(reason: Exception, scratch: str) -> None:
    """Tells the user why the program did not start, and the supervisor that there is nothing to report."""
    from pathlib import Path

    from interop_prof.runtimes import NOT_STARTED

    print(f"interop-prof: {reason}", file=sys.stderr, flush=True)
    Path(scratch, NOT_STARTED).touch()


def undo_locale_coercion() -> None:
    """Takes back the LC_CTYPE that Python puts in its environment when it starts in the C locale."""
    with open("/proc/self/environ", "rb") as file:  # noqa: PTH123
        inherited = dict(entry.partition(b"=")[::2] for entry in file.read().split(b"\0"))
    if b"LC_CTYPE" in inherited:
        os.environb[b"LC_CTYPE"] = inherited[b"LC_CTYPE"]
    else:
        os.environb.pop(b"LC_CTYPE", None)


def step_aside(name: bytes) -> None:
    """Undoes what starting Python did, and takes the launcher's name. A host calls this first."""
    import _locale
    import ctypes

    libc = ctypes.CDLL(None)
    libc.prctl(PR_SET_NAME, name)
    libc.strdup.restype = ctypes.c_void_p
    ctypes.c_void_p.in_dll(libc, "program_invocation_short_name").value = libc.strdup(name)  # For `assert`.
    undo_locale_coercion()
    _locale.setlocale(_locale.LC_ALL, "C")
    faulthandler.disable()
    _signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
    _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)


def tell_collector(function: str) -> None:
    """Calls a function of collector/early_start.cpp. A host also runs without the collector."""
    import ctypes

    if found := getattr(ctypes.CDLL(None), f"interop_prof_{function}", None):
        found()
