"""Where the agent is, and what it needs in the environment. Its sources are in agent/."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from interop_prof.runtimes import Agent, CallSites

from .frames import read_frame
from .libraries import library_of_method

LIBRARY = Path(str(files("interop_prof_dotnet") / "libinterop_prof_dotnet_agent.so"))
CLASS_ID = "{6E1F3B52-9C47-4D0A-B8E5-71A2C94D03F6}"
ENABLE = "CORECLR_ENABLE_NOTIFICATION_PROFILERS"
PROFILERS = "CORECLR_NOTIFICATION_PROFILERS"

KEEP_FRAMES = {
    "INTEROP_PROF_CLR_NO_INLINING": "1",  # DOTNET_JitNoInline is not enough on .NET 8, so the agent asks.
    "DOTNET_JitEnableGuardedDevirtualization": "0",  # A call whose target the JIT guessed has no line.
    "DOTNET_TailCallOpt": "0",
    "DOTNET_TailCallLoopOpt": "0",
    "DOTNET_FastTailCalls": "0",
}
"""For --exact-call-sites. Otherwise the JIT is left alone."""


def variables(inherited: Mapping[str, str], call_sites: CallSites) -> dict[str, str]:
    return _profiler_variables(inherited) | (KEEP_FRAMES if call_sites == "exact" else {})


def _profiler_variables(inherited: Mapping[str, str]) -> dict[str, str]:
    """Adds the agent to the user's notification profilers, and enables none that was not enabled."""
    if {";", "="} & set(str(LIBRARY)):
        return {}  # The list has no way to quote them.
    name = f"{PROFILERS}_64" if inherited.get(f"{PROFILERS}_64") else PROFILERS
    theirs = inherited.get(name, "").split(";") if inherited.get(ENABLE, "").strip("0") else []
    entries = [entry for entry in theirs if entry and not entry.endswith(CLASS_ID)]
    # The runtime ignores an entry that has no semicolon after it.
    return {ENABLE: "1", name: "".join(f"{entry};" for entry in [*entries, f"{LIBRARY}={CLASS_ID}"])}


CURE_FOR_LINES = "Keep a portable PDB in the assembly or beside it, and on Mono run `mono --debug`"
AGENT = Agent(
    LIBRARY,
    variables,
    read_frame,
    CURE_FOR_LINES,
    loses_frames=True,
    library_of=library_of_method,
    finalisers=r"\.Finalize$",
    dispatchers=r"^System\.(Threading\.(ThreadPool|PortableThreadPool|Tasks\.|TimerQueue)|Runtime\.CompilerServices\.Async)",
    launchers=("Microsoft.VisualStudio.TestPlatform.TestHost.Program.Main",),
)
