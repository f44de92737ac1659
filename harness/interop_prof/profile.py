"""What a run amounts to. Every summary is rendered from this. None is "not measured"."""

from dataclasses import dataclass
from typing import Literal

from interop_prof.facts import Exit

Verdict = Literal["complete", "partial", "empty"]


@dataclass(frozen=True)
class Launches:
    seen: int
    """Accepted for execution. A graph launch is one."""
    timed: int
    failed: int


@dataclass(frozen=True)
class Process:
    id: str
    pid: int
    host: str
    rank: int | None
    runtime: str
    exit_status: int | None
    exit_signal: str | None

    @property
    def exit(self) -> Exit | None:
        return None if self.exit_status is None else Exit(self.exit_status, self.exit_signal)


@dataclass(frozen=True)
class Device:
    api: str
    index: int
    name: str
    host: str


@dataclass(frozen=True)
class Kernel:
    name: str
    mangled_name: str | None
    api: str
    count: int
    """Includes launches that lost their timing."""
    timed: int
    total_ns: int | None
    mean_ns: float | None
    median_ns: float | None
    min_ns: int | None
    max_ns: int | None
    stddev_ns: float | None
    # The configuration of its longest launch.
    grid: list[int] | None
    block: list[int] | None
    global_size: list[int] | None
    registers: int | None
    shared_bytes: int | None


@dataclass(frozen=True)
class Transfer:
    """The copies in one direction, the memsets, the maps (DtoH) or the unmaps (HtoD)."""

    op: str
    direction: str | None
    count: int
    bytes: int
    total_ns: int | None
    bytes_per_second: float | None


@dataclass(frozen=True)
class Allocations:
    memory: str | None
    count: int
    bytes: int


@dataclass(frozen=True)
class ApiCalls:
    name: str
    api: str
    count: int
    failed: int
    total_ns: int | None
    max_ns: int | None


@dataclass(frozen=True)
class FailedCalls:
    function: str
    kernel: str | None
    status: int
    error: str
    is_launch: bool
    count: int


@dataclass(frozen=True)
class Range:
    """The NVTX ranges and marks of one name."""

    name: str
    domain: str | None
    count: int
    total_ns: int | None


@dataclass(frozen=True)
class Event:
    event: str
    value: int | None
    text: str | None
    time_ns: int | None
    process: str | None


@dataclass(frozen=True)
class Loss:
    """The work of one process that has no timing."""

    process: str
    launches: int
    copies: int
    memsets: int
    maps: int
    drained: bool
    first_launch: str | None


@dataclass(frozen=True)
class Profile:
    command: str | None
    exit: Exit | None
    launches: Launches
    processes: list[Process]
    devices: list[Device]
    kernels: list[Kernel]
    transfers: list[Transfer]
    allocations: list[Allocations]
    api_calls: list[ApiCalls]
    failed_calls: list[FailedCalls]
    ranges: list[Range]
    events: list[Event]
    losses: list[Loss]

    @property
    def copies(self) -> list[Transfer]:
        return [transfer for transfer in self.transfers if transfer.op == "copy"]
