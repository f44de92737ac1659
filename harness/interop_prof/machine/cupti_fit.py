"""Says whether a CUPTI supports a driver and its GPUs, and if not, which one would."""

import re
from collections.abc import Sequence
from pathlib import Path

from interop_prof.machine.cuda import Cuda
from interop_prof.machine.cupti import CUPTIS, VARIABLE, Cupti, Version, cupti_for

OLDEST = (12, 6)
RELEASES = {18: (11, 8), 19: (12, 0), 20: (12, 2), 21: (12, 3), 22: (12, 4), 23: (12, 5), 24: (12, 6)}
RELEASES |= {25: (12, 7), 26: (12, 8), 27: (12, 9), 28: (12, 9)}
"""By what cuptiGetVersion gives. From 13.0 on it gives the release itself: 130501 is 13.5."""
FIRST_RELEASES: dict[Version, Version] = {
    (10, 0): (12, 8),
    (12, 0): (12, 8),
    (10, 3): (12, 9),
    (12, 1): (12, 9),
    (10, 7): (13, 4),
}
"""The release of CUDA that added a compute capability, for those that came after `OLDEST`."""
UPDATE_THE_DRIVER = "No supported CUPTI runs on it. Update the driver to 525 or later, which is for CUDA 12."


def release_of(version: int | None, library: str) -> Version:
    """CUPTI 13 gives no version without a driver. Then its name gives the major one."""
    if version is None:
        return tuple(map(int, re.findall(r"\.so\.(\d\d)(?:\.|$)", Path(library).name)))
    return divmod(version // 100, 100) if version >= 130000 else RELEASES.get(version, (11,))


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def misfit(release: Version, cuda: Cuda) -> str | None:
    """The cause and then the cure. `release` is empty if it is unknown."""
    driver, gpus = (cuda.driver_version or 0) // 1000, cuda.gpus
    for name, capability in gpus:
        if capability < CUPTIS[-1].oldest_gpu:
            return (
                f"No supported CUPTI can trace {name}, whose compute capability is {dotted(capability)}. "
                f"Use a GPU of {dotted(CUPTIS[-1].oldest_gpu)} or later."
            )
    if 0 < driver < CUPTIS[-1].major:
        return f"The driver is for CUDA {driver}. {UPDATE_THE_DRIVER}"
    cause = release and _cause(release, driver, gpus)
    return f"CUPTI {dotted(release)} {cause}. {how_to_use(fitting_cupti(cuda), release)}" if cause else None


def _cause(release: Version, driver: int, gpus: Sequence[tuple[str, Version]]) -> str | None:
    if release < OLDEST[: len(release)]:
        return f"is too old, since interop-prof needs {dotted(OLDEST)} or later"
    if 0 < driver < release[0]:
        return f"needs a newer driver than this one, which is for CUDA {driver}"
    oldest_gpu = next(each.oldest_gpu for each in CUPTIS if each.major <= release[0])
    for name, capability in gpus:
        if capability < oldest_gpu:
            return f"no longer supports {name}, whose compute capability is {dotted(capability)}"
        if release < (first := FIRST_RELEASES.get(capability, OLDEST))[: len(release)]:
            return f"is older than {name}, which needs {dotted(first)} or later"
    return None


def fitting_cupti(cuda: Cuda) -> Cupti:
    return cupti_for(cuda.driver_version, min((capability for _, capability in cuda.gpus), default=None))


def how_to_use(cupti: Cupti, instead_of: Version = ()) -> str:
    library = cupti.installed or f"the {cupti.soname} that it installs"
    if cupti.installed and instead_of[:1] != (cupti.major,):
        return f"Use CUPTI {cupti.major}, which {cupti.wheel} has installed: set {VARIABLE} to {library}."
    return f"Run `pip install --upgrade {cupti.wheel}`, and set {VARIABLE} to {library}."


def likely_cure(driver_version: int, was_loaded: bool) -> str:
    """For a run that knows the driver's version, and nothing about the GPU."""
    if 0 < driver_version // 1000 < CUPTIS[-1].major:
        return f"The driver is too old. {UPDATE_THE_DRIVER}"
    cupti, oldest = cupti_for(driver_version), CUPTIS[-1]
    if not was_loaded:
        other = f"a libcupti of version {dotted(OLDEST)} or later"
        return f"Run `pip install {cupti.wheel}`, or set {VARIABLE} to {other}."
    cure = f"Run `pip install --upgrade {cupti.wheel}` and unset {VARIABLE}, or update the driver."
    if cupti != oldest:
        cure += (
            f" For a GPU below compute capability {dotted(cupti.oldest_gpu)}, "
            f"set {VARIABLE} to the {oldest.soname} of {oldest.wheel}."
        )
    return cure
