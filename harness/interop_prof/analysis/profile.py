"""What a run, or a selection of it, amounts to. None is "not measured"."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, get_args

from interop_prof.runfile.facts import Exit

Verdict = Literal["complete", "partial", "empty"]
Cause = Literal["gc-pause", "load", "call", "host", "replay"]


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
    in_graphs: int
    replayed: int
    """These are in `total_ns`, and in the other times only if no other launch was timed."""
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
class Measurement:
    """One metric of one kernel: the mean over its replayed launches."""

    mangled_name: str | None
    name: str
    value: float | None
    unit: str | None
    approximate: bool
    asked: bool


@dataclass(frozen=True)
class Site:
    """A line of the user's code. The file and line need debug information."""

    method: str | None
    file: str | None
    line: int | None

    @property
    def place(self) -> str:
        """As a stack trace gives it: `Main.step (Main.java:31)`."""
        where = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{self.method} ({where})" if where else self.method or "an unknown place"

    @property
    def brief(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.place


@dataclass(frozen=True)
class Variant:
    """The launches of one kernel that share a module and a shape."""

    api: str
    mangled_name: str | None
    module: str | None
    built_at: Site | None
    global_size: list[int] | None
    block: list[int] | None
    count: int
    total_ns: int | None

    @property
    def grid(self) -> list[int] | None:
        if not (self.global_size and self.block):
            return None
        return [-(-size // block) for size, block in zip(self.global_size, self.block, strict=True)]


@dataclass(frozen=True)
class Caller(Site):
    count: int
    total_ns: int | None


@dataclass(frozen=True)
class CallSite(Site):
    """The work of one kind that one line gave a device."""

    api: str
    op: str
    mangled_name: str | None
    kernel: str | None
    direction: str | None
    count: int
    total_ns: int | None
    callers: list[Caller]
    """Empty unless several lines of the user's lead here."""


@dataclass(frozen=True)
class SiteGap(Site):
    """The launches from one site that has no exact line. Without a stack, they have no method either."""

    runtime: str
    approximate: bool
    agent_failed: bool
    count: int


@dataclass(frozen=True)
class Pauses:
    count: int
    total_ns: int
    max_ns: int | None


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
class ImplicitCopies(Site):
    """The data that one cause moved in one direction, and the line that it is put down to."""

    cause: str
    direction: str | None
    count: int
    bytes: int
    total_ns: int | None


@dataclass(frozen=True)
class Unrecorded:
    """A table that some processes lack, as those of an earlier release do."""

    what: str
    processes: list[str]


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
class FailedCalls(Site):
    function: str
    kernel: str | None
    status: int
    error: str
    is_launch: bool
    count: int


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
    none_returned: bool
    """Every one of the calls was still in the driver at the end."""


@dataclass(frozen=True)
class IdleCause:
    """One cause's part in the long gaps of one device, between the work of two sites."""

    process: str
    api: str
    device: int
    cause: Cause
    function: str | None
    site: Site | None
    """Of that function's call, or of work that was enqueued and waited for the driver."""
    after: Site | None
    before: Site | None
    gaps: int
    total_ns: int


@dataclass(frozen=True)
class Idle:
    threshold_ns: int
    gaps: int
    total_ns: int
    causes: list[IdleCause]
    """The largest first."""

    @property
    def by_cause(self) -> dict[str, int]:
        return {
            cause: sum(part.total_ns for part in self.causes if part.cause == cause)
            for cause in get_args(Cause)
        }


@dataclass(frozen=True)
class CountedSite(Site):
    count: int


@dataclass(frozen=True)
class Advice:
    code: str
    evidence: str
    fix: str
    binding: str | None
    count: int
    bytes: int | None
    at_stake_ns: int | None
    """None for advice about correctness."""
    expected_ns: int | None
    share: float | None
    call_sites: list[CountedSite]
    """The worst first."""
    kernels: list[str]
    """Whose counters it is about, the worst first."""

    @property
    def message(self) -> str:
        where = f"At {self.call_sites[0].place}: " if self.call_sites else ""
        return f"{where}{self.evidence} {self.fix}"


@dataclass(frozen=True)
class Profile:
    """The fields are found in this order, so the slowest come first."""

    kernels: list[Kernel]
    call_sites: list[CallSite]
    variants: list[Variant]
    launches: Launches
    losses: list[Loss]
    implicit_copies: list[ImplicitCopies]
    transfers: list[Transfer]
    failed_calls: list[FailedCalls]
    api_calls: list[ApiCalls]
    devices: list[Device]
    processes: list[Process]
    allocations: list[Allocations]
    events: list[Event]
    pauses: Pauses | None
    measurements: list[Measurement]
    unrecorded: list[Unrecorded]
    exit: Exit | None
    command: str | None
    site_gaps: list[SiteGap] = field(default_factory=list)
    idle: Idle | None = None
    advice: list[Advice] = field(default_factory=list)

    def who(self, process_id: str | None) -> str:
        """As a message names a process."""
        process = self._processes_by_id.get(process_id)
        if process is None:
            return "a process"
        if len(self.processes) == 1 and process.exit:
            return "the program"
        return f"process {process.pid}" + (f" on {process.host}" if self._has_several_hosts else "")

    @cached_property
    def _processes_by_id(self) -> dict[str | None, Process]:
        return {process.id: process for process in self.processes}

    @cached_property
    def _has_several_hosts(self) -> bool:
        return len({process.host for process in self.processes}) > 1

    @property
    def timed_out(self) -> bool:
        return any(event.event == "timed_out" for event in self.events)

    @property
    def is_window(self) -> bool:
        """Whether a process had a life before its records."""
        return any(event.event == "window" for event in self.events)

    def sites_of(self, work: Kernel | Transfer) -> list[CallSite]:
        key = (
            ("launch", work.api, work.mangled_name) if isinstance(work, Kernel) else (work.op, work.direction)
        )
        return list(self._sites_by_work.get(key, []))

    @cached_property
    def _sites_by_work(self) -> dict[tuple[str | None, ...], list[CallSite]]:
        found: dict[tuple[str | None, ...], list[CallSite]] = {}
        for site in self.call_sites:
            key = (site.op, site.api, site.mangled_name) if site.op == "launch" else (site.op, site.direction)
            found.setdefault(key, []).append(site)
        return found

    def variants_of(self, kernel: Kernel) -> list[Variant]:
        return self._variants_by_kernel.get((kernel.api, kernel.mangled_name), [])

    @cached_property
    def _variants_by_kernel(self) -> dict[tuple[str, str | None], list[Variant]]:
        return {
            key: list(rows) for key, rows in groupby(self.variants, lambda row: (row.api, row.mangled_name))
        }

    @property
    def implicit_copies_by_cause(self) -> dict[tuple[str, str | None], list[ImplicitCopies]]:
        """By cause and direction, the most bytes first."""
        groups: dict[tuple[str, str | None], list[ImplicitCopies]] = {}
        for row in self.implicit_copies:
            groups.setdefault((row.cause, row.direction), []).append(row)
        return dict(sorted(groups.items(), key=lambda item: -sum(row.bytes for row in item[1])))

    def measurements_of(self, kernel: Kernel, asked_only: bool = True) -> list[Measurement]:
        own = self._measurements_by_kernel.get(kernel.mangled_name, []) if kernel.replayed else []
        return [each for each in own if each.asked or not asked_only]

    @cached_property
    def _measurements_by_kernel(self) -> dict[str | None, list[Measurement]]:
        return {name: list(rows) for name, rows in groupby(self.measurements, lambda row: row.mangled_name)}

    @property
    def copies(self) -> list[Transfer]:
        return [transfer for transfer in self.transfers if transfer.op == "copy"]
