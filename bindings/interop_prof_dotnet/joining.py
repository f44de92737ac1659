"""Loads pythonnet into the runtime that hostfxr has set up for the program.

clr-loader would start a runtime of its own, which knows nothing of the program's options.
"""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any

import clr_loader
import pythonnet
from clr_loader.ffi import ffi
from clr_loader.types import StrOrPath

from .hostfxr import Context, HostfxrError

LoadComponent = ctypes.CFUNCTYPE(c_int, c_char_p, c_char_p, c_char_p, c_char_p, c_void_p, POINTER(c_void_p))


class StartedRuntime(clr_loader.Runtime):
    def __init__(self, context: Context) -> None:
        self._load = LoadComponent(context.start())

    def _get_callable(self, assembly_path: StrOrPath, typename: str, function: str) -> Any:
        address = c_void_p()
        qualified = f"{typename}, {Path(assembly_path).stem}"
        self._load(os.fsencode(assembly_path), qualified.encode(), function.encode(), None, None, address)
        if not address.value:
            raise HostfxrError(f"pythonnet did not load from {assembly_path}")
        return ffi.cast("component_entry_point_fn", address.value)

    def info(self) -> clr_loader.RuntimeInfo:
        return clr_loader.RuntimeInfo("CoreCLR", "", initialized=True, shutdown=False, properties={})

    def shutdown(self) -> None:
        """The runtime lasts as long as the process."""


def join(context: Context) -> None:
    """After this, Python can import .NET's namespaces."""
    pythonnet.load(StartedRuntime(context))
    import clr

    for assembly in ("System.Linq.Expressions", "System.Runtime.Loader"):
        clr.AddReference(assembly)
    _skip_shutdown()


def _skip_shutdown() -> None:
    """At ProcessExit pythonnet forces collections for 0.7 s, running finalisers that `dotnet` would not."""
    import clr
    from Python.Runtime import PythonEngine
    from System import AppDomain, EventHandler
    from System.Reflection import BindingFlags

    private = BindingFlags.Static | BindingFlags.NonPublic
    if (handler := clr.GetClrType(PythonEngine).GetMethod("OnProcessExit", private)) is not None:
        AppDomain.CurrentDomain.remove_ProcessExit(handler.CreateDelegate(EventHandler))
