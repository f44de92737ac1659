"""Has a running HotSpot JVM load the agent, by the protocol of its attach listener."""

import contextlib
import os
import re
import signal
import socket
from collections.abc import Iterator
from pathlib import Path

from interop_prof.errors import ProfilerError
from interop_prof.machine.target import Target
from interop_prof.terminal import tell

OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
OPTION_FILE = re.compile(r"(?:^|\s)(?:@|-XX:Flags=|-XX:VMOptionsFile=)(\S+)")
LLVM_OUTPUT = re.compile(r"-[0-9a-f]{8}(\.\w+)*\.tmp$")
LARGEST_FILE = 2**20
NOT_READY = re.compile(r"\A101\b|live phase")
"""How a JVM answers before it has finished starting."""
CURE = "Restart it without that option, or with the variables of `interop-prof env --standby`."


def load_agent(agent: Path, pid: int, collector: Path) -> None:
    jvm = Target(pid)
    if option := _forbidding_option(jvm):
        raise ProfilerError(f"{jvm} was started with {option}, so it takes no agent. {CURE}")
    request = b"".join(os.fsencode(word) + b"\0" for word in ("1", "load", agent, "true", collector))

    def ask() -> str | None:
        with _connection(jvm) as connection, connection.makefile("rb") as replies:
            connection.sendall(request)
            reply = " ".join(replies.read().decode(errors="replace").split())
        return None if NOT_READY.search(reply) else reply

    # A refusal can have the status 0 too. Java 8 gives the agent's result without the words.
    if (reply := jvm.await_(ask)) not in ("0 return code: 0", "0 0"):
        why = (reply or "").partition(" ")[2].rstrip(".") or "it gave no reason"
        raise ProfilerError(
            f"the JVM of {jvm} did not load the agent: {why}. "
            "Restart it with the variables of `interop-prof env --standby`, which need no loading."
        )


def _forbidding_option(jvm: Target) -> str | None:
    environment = jvm.environment
    first, second, last = (environment.get(name, "") for name in OPTION_VARIABLES)
    options = " ".join([first, second, *jvm.arguments, last])
    options = OPTION_FILE.sub(lambda file: f" {_start_of(jvm.seen_from_here(file[1]))} ", options)
    flags = {name: sign for sign, name in re.findall(r"([-+])(\w+)", options)}
    # The JVM's own counters are surer, where it shares them.
    for counters in (jvm.seen_from_here(path) for path in jvm.mapped().values() if "/hsperfdata_" in path):
        if can := re.search(r"sun\.rt\.jvmCapabilities\0+([01])", _start_of(counters)):
            flags["DisableAttachMechanism"] = "+" if can[1] == "0" else "-"
    forbidding = ("+DisableAttachMechanism", "-EnableDynamicAgentLoading")
    return next((f"-XX:{each}" for each in forbidding if flags.get(each[1:]) == each[0]), None)


def _start_of(file: Path) -> str:
    with contextlib.suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return os.fsdecode(stream.read(LARGEST_FILE))
    return ""


def _connection(jvm: Target) -> socket.socket:
    """The JVM starts its listener if it gets SIGQUIT while a certain file exists."""
    address = f"/tmp/.java_pid{jvm.own_pid}"

    def takes_the_signal() -> bool:
        is_caught = int(jvm.status("SigCgt")[0], 16) >> (signal.SIGQUIT - 1) & 1
        return bool(is_caught) and "Signal Dispatch" in jvm.threads()

    if isinstance(ready := jvm.await_(lambda: jvm.connect(address) or takes_the_signal()), socket.socket):
        return ready
    if not ready:
        raise ProfilerError(
            f"{jvm} does not handle SIGQUIT as a running JVM does, so the signal that starts an attach could "
            "kill it. If it is still starting, attach again. If it has -Xrs, restart it without that."
        )
    with _trigger(jvm):
        for _ in range(2):
            if isinstance(result := _after_sigquit(jvm, address), socket.socket):
                return result
            if not (result and takes_the_signal()):
                break
    raise ProfilerError(
        f"the JVM of {jvm} did not open {address} to be attached to. Check that its /tmp is writable, and "
        "that no file of that name belongs to another user."
    )


def _after_sigquit(jvm: Target, address: str) -> socket.socket | bool | None:
    """True if another handler took it, and put the JVM's back. LLVM's does, which OpenCL drivers install."""
    if not jvm.await_(lambda: not _is_compiling(jvm)):
        raise ProfilerError(
            f"{jvm} is compiling with LLVM, and the signal that starts an attach would make that fail. "
            "Attach again when it has finished."
        )
    caught = jvm.status("SigCgt")
    os.kill(jvm.pid, signal.SIGQUIT)
    if (result := jvm.await_(lambda: jvm.connect(address) or jvm.status("SigCgt") != caught)) is True:
        tell(
            f"A library in {jvm} took SIGQUIT, and put back the signal handlers that it had found, as it "
            "does for jcmd. Any handler that the program installed after OpenCL started is gone."
        )
        return jvm.await_(lambda: jvm.connect(address), seconds=0.2) or True  # It may pass the signal on.
    return result


def _is_compiling(jvm: Target) -> bool:
    """LLVM's handler deletes the outputs that are being written."""
    return any(LLVM_OUTPUT.search(Path(file).name) for file in jvm.open_files())


@contextlib.contextmanager
def _trigger(jvm: Target) -> Iterator[None]:
    """The JVM heeds only a file of its own user's. It looks in its working directory first."""
    for folder in ("/tmp", "."):
        file = jvm.seen_from_here(f"{folder}/.attach_pid{jvm.own_pid}")
        with contextlib.suppress(OSError):
            file.touch(0o600, exist_ok=False)
        with contextlib.suppress(OSError):
            if file.lstat().st_uid == os.geteuid():
                break
    else:
        raise ProfilerError(f"attaching to {jvm} needs a writable /tmp. Give it one, or use --standby.")
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            file.unlink()
