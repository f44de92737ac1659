"""Asks the CUDA driver what it has. The asking happens in a process of its own: this file, run as one."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from interop_prof.facts import Finding
from interop_prof.hosting import host_command

PATIENCE = 60


@dataclass(frozen=True)
class Cuda:
    driver_version: int | None = None
    """As CUDA gives it: 13000 is 13.0. None without a driver."""
    devices: list[str] = field(default_factory=list)
    problem: str | None = None


def ask(module: str, *arguments: str, environment: Mapping[str, str] | None = None) -> Any:
    """Runs a module that loads a driver, and returns its last line's JSON. None if it crashed or hung."""
    try:
        answer = subprocess.run(
            host_command(module, *arguments),
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            check=True,
        )
        return json.loads(answer.stdout.splitlines()[-1])
    except (subprocess.SubprocessError, IndexError, ValueError):
        return None


def find_cuda() -> Cuda:
    answer = ask(__name__)
    return Cuda(**answer) if answer else Cuda(0, problem="it crashed or hung when asked for its devices")


def why_cuda_is_unusable() -> list[Finding]:
    cuda = find_cuda()
    if cuda.driver_version is None:
        return [Finding("no_driver")]
    return [] if cuda.devices else [Finding("no_device", text=cuda.problem)]


def _ask_the_driver() -> Cuda:
    import ctypes

    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        return Cuda(problem=str(error))
    from cuda.bindings import driver

    version = driver.cuDriverGetVersion()[1] or 0
    if (status := driver.cuInit(0)[0]) != driver.CUresult.CUDA_SUCCESS:
        return Cuda(version, problem=f"cuInit returned {status.name}")
    names = [driver.cuDeviceGetName(256, index)[1] for index in range(driver.cuDeviceGetCount()[1])]
    devices = [name.partition(b"\0")[0].decode(errors="replace") for name in names]
    return Cuda(version, devices, None if devices else "it lists none")


if __name__ == "__main__":
    json.dump(asdict(_ask_the_driver()), sys.stdout)
