"""How a run was made and how it ended, as far as that bears on its times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from interop_prof.analysis.profile import Profile
from interop_prof.runfile.facts import Exit

DRIVER_FILE = re.compile(r"/(lib(?:cuda|pocl|[\w-]+opencl)\.so[.\d]*\d)", re.IGNORECASE)
"""The event `libraries` gives the real path of each, which ends in its version."""
TRACES = {"capture_range": "--capture-range profiler-api", "capture_arguments": "--capture-args"}


@dataclass(frozen=True)
class Setup:
    command: str | None
    drivers: list[str]
    processors: list[str]
    options: list[str] | None
    """None if they were not recorded, as under `env` and in format 1."""
    evident_options: list[str]
    """The few that show in any run."""
    processes: int
    bad_endings: set[Exit]
    """Of the program, and of its processes."""
    timed_out: bool


def setup_of(whole: Profile) -> Setup:
    def texts(name: str) -> list[str]:
        return sorted({event.text or "" for event in whole.events if event.event == name})

    noted = texts("options")
    evident = [option for event, option in TRACES.items() if texts(event)]
    endings = [whole.exit, *(process.exit for process in whole.processes)]
    return Setup(
        whole.command,
        drivers=sorted(set(_drivers(whole))),
        processors=texts("processor"),
        options=sorted({option for text in noted for option in text.splitlines()}) if noted else None,
        evident_options=evident + [f"--metrics {metrics}" for metrics in texts("counters_asked")],
        processes=len(whole.processes),
        bad_endings={ending for ending in endings if ending and ending.status},
        timed_out=whole.timed_out,
    )


def _drivers(whole: Profile) -> Iterator[str]:
    for event in whole.events:
        if event.event == "cupti_loaded" and event.value:
            yield f"CUDA {event.value // 1000}.{event.value % 1000 // 10}"
        elif event.event == "libraries":
            yield from DRIVER_FILE.findall(event.text or "")
