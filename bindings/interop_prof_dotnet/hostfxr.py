"""hostfxr, the library to which `dotnet` leaves all its work. It runs in the host process."""

import ctypes
import os
import sys

RUNTIME_FAILURES = (0x80008087, 0x80008088, 0x80008089)
"""CoreCLR could not be found, loaded or initialised."""
LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER = 5
DEFAULT_POLICY = "DOTNET_ROLL_FORWARD_ON_NO_CANDIDATE_FX"
ROLL_TO_NEXT_MAJOR = "2"

ErrorWriter = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class HostfxrError(Exception):
    """The program did not start. The message is hostfxr's, often of many lines."""


class Parameters(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("host_path", ctypes.c_char_p), ("dotnet_root", ctypes.c_char_p))


class Context:
    """A program whose runtimeconfig.json and deps.json are resolved, and whose runtime has yet to start."""

    def __init__(self, library: str, root: str, command_line: list[str]) -> None:
        """`command_line` is what would follow `dotnet exec`."""
        try:
            self._library = ctypes.CDLL(library)
        except OSError as error:
            raise HostfxrError(error) from None
        self._handle = ctypes.c_void_p()
        # Of all the roll-forward settings this one ranks lowest, so any that the user chose still wins.
        # hostfxr reads it here, and it is gone before the runtime takes its copy of the environment.
        lent = DEFAULT_POLICY not in os.environ
        os.environ.setdefault(DEFAULT_POLICY, ROLL_TO_NEXT_MAJOR)
        self._initialize(os.fsencode(root), [b"exec", *map(os.fsencode, command_line)])
        if lent:
            del os.environ[DEFAULT_POLICY]

    def _initialize(self, root: bytes, words: list[bytes]) -> None:
        messages: list[bytes] = []
        writer = ErrorWriter(messages.append)
        argv = (ctypes.c_char_p * len(words))(*words)
        parameters = Parameters(ctypes.sizeof(Parameters), root + b"/dotnet", root)
        self._library.hostfxr_set_error_writer(writer)
        status = self._library.hostfxr_initialize_for_dotnet_command_line(
            len(words), argv, ctypes.byref(parameters), ctypes.byref(self._handle)
        )
        self._library.hostfxr_set_error_writer(None)
        text = "".join(f"{os.fsdecode(message)}\n" for message in messages)
        if status != 0:
            raise HostfxrError(text or _describe(status))
        if text:
            print(text, end="", file=sys.stderr, flush=True)

    def run(self) -> int:
        """Runs Main, waits for foreground threads, raises ProcessExit and returns the exit status."""
        status: int = self._library.hostfxr_run_app(self._handle)
        if status & 0xFFFFFFFF in RUNTIME_FAILURES:
            raise HostfxrError(_describe(status))
        return status

    def start(self) -> int:
        """Starts the runtime alone, and returns the address of its function that loads a component."""
        address = ctypes.c_void_p()
        status = self._library.hostfxr_get_runtime_delegate(
            self._handle, LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER, ctypes.byref(address)
        )
        if not address.value:
            raise HostfxrError(_describe(status))
        return address.value


def _describe(status: int) -> str:
    return f"the runtime failed with error {status & 0xFFFFFFFF:#x}"
