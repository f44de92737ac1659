"""Notes the conditions that bear on a run's times, so that `diff` can say when they differ."""

import contextlib
import os
import platform
from collections.abc import Iterator
from pathlib import Path

from interop_prof.metrics.request import FEW, Counters
from interop_prof.recording.environment import collector_fault
from interop_prof.recording.settings import SETTINGS, Recording
from interop_prof.runfile.facts import Finding
from interop_prof.units import counted

LIMITS = ("exit_wait", "spool_limit")
"""These change nothing until they are reached, and then the verdict says so."""


def conditions(recording: Recording) -> list[Finding]:
    cores = counted(len(os.sched_getaffinity(0)), "core")
    options = [*_flags(recording), *(_counter_flags(recording.counters) if recording.counters else ())]
    return [
        Finding("options", text="\n".join(options)),
        Finding("processor", text=f"{processor_model()} with {cores}"),
        *([Finding("collector_unloadable", text=fault)] if (fault := collector_fault()) else []),
    ]


def _flags(recording: Recording) -> Iterator[str]:
    for setting in SETTINGS:
        value = getattr(recording, setting.name)
        if setting.name in LIMITS or value == setting.default:
            continue
        for flag, option in setting.metadata["options"].items():
            if str(option.get("action")).startswith("store_"):
                yield from [flag] if option.get("const", value) == value else []
            else:
                yield from (
                    f"{flag} {each}" for each in (value if isinstance(value, list | tuple) else [value])
                )


def _counter_flags(counters: Counters) -> Iterator[str]:
    yield f"--metrics {','.join(counters.metrics)}"
    if counters.kernels:
        yield f"--kernels {counters.kernels}"
    if counters.skip:
        yield f"--launch-skip {counters.skip}"
    if counters.count != FEW:
        yield f"--launch-count {counters.count or 'all'}"


def processor_model() -> str:
    with contextlib.suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
