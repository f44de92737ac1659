"""Chooses CUPTI: the copy that INTEROP_PROF_CUPTI names, or else the newest that fits the machine.

NVIDIA's notes say that 12.6 lacks some records on drivers for CUDA 12.2 or earlier until its Update 2,
and that from then until 13.1 a kernel's times can come back as zero. That is reported as `timings-lost`.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from interop_prof.machine.pci import has_gpu_before_turing

VARIABLE = "INTEROP_PROF_CUPTI"

Version = tuple[int, ...]
MAXWELL, TURING = (5, 0), (7, 5)


@dataclass(frozen=True)
class Cupti:
    """A major version. It works with drivers of that version and later ones."""

    major: int
    wheel: str
    folder: str
    oldest_gpu: Version
    """A compute capability."""

    @property
    def soname(self) -> str:
        return f"libcupti.so.{self.major}"

    @property
    def installed(self) -> Path | None:
        paths = (Path(each, self.folder, self.soname).absolute() for each in sys.path)
        return next(filter(Path.is_file, paths), None)

    @property
    def library(self) -> str:
        """For dlopen."""
        return str(self.installed or self.soname)


CUPTIS = (
    Cupti(13, "nvidia-cuda-cupti", "nvidia/cu13/lib", TURING),
    Cupti(12, "nvidia-cuda-cupti-cu12", "nvidia/cuda_cupti/lib", MAXWELL),
)
"""The newest first. CUDA 13 dropped Maxwell, Pascal and Volta, though its driver 580 still runs them."""


def named_cupti() -> str | None:
    return os.environ.get(VARIABLE) or None


def cupti_for(driver_version: int | None, oldest_gpu: Version | None = None) -> Cupti:
    """Without a driver, the newest. For a driver that is too old, the oldest, which will say so."""
    fitting = (
        each for each in _for_gpu(oldest_gpu) if not driver_version or each.major <= driver_version // 1000
    )
    return next(fitting, CUPTIS[-1])


def _for_gpu(oldest: Version | None) -> list[Cupti]:
    return [each for each in CUPTIS if not oldest or each.oldest_gpu <= oldest]


def _gpu_to_suit() -> Version | None:
    """CUPTI has to start before the driver can be asked for its GPUs, so this asks the kernel."""
    return MAXWELL if has_gpu_before_turing() else None


def chosen_cupti(driver_version: int | None) -> tuple[str, str]:
    """What a run gives to dlopen, and where that comes from."""
    if named := named_cupti():
        return named, VARIABLE
    cupti = cupti_for(driver_version, _gpu_to_suit())
    return cupti.library, f"the wheel {cupti.wheel}" if cupti.installed else "the library path"


def every_cupti() -> list[str]:
    """For work that needs no driver."""
    return [str(library) for library in (named_cupti(), *(each.installed for each in CUPTIS)) if library]


def cupti_variables() -> dict[str, str]:
    """The table for the collector, since only a process that has loaded the driver knows its version."""
    majors = ",".join(str(each.major) for each in _for_gpu(_gpu_to_suit()))
    return {f"{VARIABLE}_MAJORS": majors} | {f"{VARIABLE}_{each.major}": each.library for each in CUPTIS}
