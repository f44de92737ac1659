"""The variables that make a process, and every process that it starts, record into a spool."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from interop_prof import runtimes
from interop_prof.errors import ProfilerError
from interop_prof.machine.cupti import cupti_variables
from interop_prof.machine.libraries import link_fallbacks
from interop_prof.machine.libraries.back_ends import WORDS
from interop_prof.recording.paths import check_spool, listable, loadable_agent, preloadable
from interop_prof.recording.settings import Recording
from interop_prof.recording.trial_load import why_unloadable
from interop_prof.spool.folder import LIBRARY_LINKS
from interop_prof.spool.ranks import rank_variables
from interop_prof.terminal import tell

COLLECTOR = "libinterop_prof_collector.so"


def collector() -> Path:
    if fault := collector_fault():
        raise ProfilerError(fault)
    return _collector_path()


@cache
def collector_fault() -> str | None:
    """Why no program can be given the collector, and the cure."""
    agents = [each.agent.library for each in runtimes.installed().values() if each.agent]
    return why_unloadable(_collector_path(), agents)


def _collector_path() -> Path:
    return Path(str(files("interop_prof") / COLLECTOR))


def recording_variables(spool: Path, recording: Recording, inherited: Mapping[str, str]) -> dict[str, str]:
    """Also puts into the spool the links that those variables refer to."""
    check_spool(spool)
    links = spool / LIBRARY_LINKS
    links.mkdir(exist_ok=True)
    if recording.library_links:
        link_fallbacks(links, inherited)
    library_path = {"LD_LIBRARY_PATH": _joined(inherited.get("LD_LIBRARY_PATH"), str(links))}
    if fault := collector_fault():
        tell(f"The program will run unprofiled, because {fault}")
        return library_path
    return {
        # Ours comes first, because ocl-icd cuts the variable at its first colon as it reads it.
        "OPENCL_LAYERS": _joined(listable(collector(), links), inherited.get("OPENCL_LAYERS")),
        "LD_PRELOAD": _joined(inherited.get("LD_PRELOAD"), preloadable(collector(), links)),
        **library_path,
        "CUDA_INJECTION64_PATH": listable(collector(), links),
        "NVTX_INJECTION64_PATH": listable(collector(), links),
        "INTEROP_PROF_SPOOL": str(spool),
        "INTEROP_PROF_SUPERVISOR": "",
        **recording.variables,
        **installation_variables(),
        **rank_variables(inherited),
        **_agent_variables(recording, inherited, links),
    }


def installation_variables() -> dict[str, str]:
    """What the collector needs to know of this installation, however it was loaded."""
    installed = runtimes.installed().values()
    return {
        "INTEROP_PROF_BACK_ENDS": ",".join(WORDS),
        "INTEROP_PROF_RUNTIMES": ",".join(f"{each.name}={mark}" for each in installed for mark in each.marks),
        **{f"INTEROP_PROF_AGENT_{each.name}": str(each.agent.library) for each in installed if each.agent},
        **cupti_variables(),
    }


def _joined(*paths: str | None) -> str:
    """An empty entry in the user's own list stays, since it means the working directory."""
    return ":".join(dict.fromkeys(entry for path in paths if path for entry in path.split(":")))


def _agent_variables(recording: Recording, inherited: Mapping[str, str], links: Path) -> dict[str, str]:
    variables = {"INTEROP_PROF_STARTERS": ","}
    for runtime in runtimes.installed().values():
        if agent := runtime.agent:
            variables["INTEROP_PROF_STARTERS"] += f"{agent.starter}," if agent.starter else ""
            variables[f"INTEROP_PROF_AGENT_{runtime.name}"] = path = loadable_agent(agent.library, links)
            own = agent.variables(inherited, recording.call_sites)
            variables |= {name: value.replace(str(agent.library), path) for name, value in own.items()}
    return variables
