"""Writes the spool of an imaginary Java program of any size, as the collector would have."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from interop_prof.spool.layout import ENUMS, VERSION
from interop_prof.spool.reader import dtype

ORIGIN_NS, TURN_NS, ROUND_NS = 10**12, 10_000, 1_000_000
PIECE, DEPTH, METHODS, LINES = 500_000, 39, 2_000, 200
TEXTS = [
    *("cuLaunchKernel", "cuCtxSynchronize", "Imaginary GPU", "step", "1", "run", "App.java"),
    "Ljcuda/driver/JCudaDriver;",
]
LAUNCH, WAIT, DEVICE, STEP, DETAIL, RUN, FILE, BINDING, FIRST_TYPE = range(1, 10)
FIRST_KERNEL = FIRST_TYPE + METHODS


@dataclass(frozen=True)
class Job:
    launches: int = 0
    """Of each process. There is at least one for each stack, kernel, thread and stream."""
    stacks: int = 1
    kernels: int = 1
    threads: int = 1
    streams: int = 1
    processes: int = 1
    ranges: int = 0
    """All are open at once, and they end in the order in which they began."""
    samples: int = 0
    launches_per_wait: int = 1_000

    @property
    def turns(self) -> int:
        return max(self.launches, self.stacks, self.kernels, self.threads, self.streams)

    @property
    def end_ns(self) -> int:
        return ORIGIN_NS + max((self.turns + 1) * TURN_NS, self.ranges * 2_000, self.samples * ROUND_NS)


def write_spool(spool: Path, job: Job) -> Path:
    for number in range(job.processes):
        folder = spool / f"{number + 1:012x}"
        folder.mkdir(parents=True)
        _process(folder, job, pid=number + 1)
        _stacks(folder, job.stacks)
        for first in range(0, job.turns, PIECE):
            _launches(folder, job, np.arange(first, min(first + PIECE, job.turns)))
        _ranges(folder, job)
        _samples(folder, job)
    return spool


def append(folder: Path, kind: str, **columns: ArrayLike) -> None:
    """The columns are broadcast. A text is the name of an enum's value, or else bytes."""
    records = np.zeros(np.broadcast_shapes(*map(np.shape, columns.values())), dtype(kind))
    for name, values in {**columns, "valid": 1}.items():
        records[name] = ENUMS[name.capitalize()].index(values) if isinstance(values, str) else values
    with (folder / kind).open("ab") as file:
        records.tofile(file)


def _process(folder: Path, job: Job, pid: int) -> None:
    life = {"born": ORIGIN_NS - ROUND_NS, "started": ORIGIN_NS, "ending": job.end_ns, "alive": job.end_ns}
    append(folder, "process", version=VERSION, pid=pid, host=b"imaginary", runtime=b"jvm", drained=1, **life)
    _texts(folder, LAUNCH, TEXTS)
    _texts(folder, FIRST_KERNEL, [f"kernel_{number}" for number in range(job.kernels)])
    append(folder, "device", name=DEVICE, api="cuda", memory_bytes=2**36, multiprocessors=132)
    append(folder, "event", time=ORIGIN_NS, event="traced", value=ENUMS["Api"].index("cuda"))
    for event in ["call_sites_wanted", "watching_pauses", *["sampling"] * bool(job.samples)]:
        append(folder, "event", time=ORIGIN_NS, event=event)


def _texts(folder: Path, first: int, texts: list[str]) -> None:
    append(folder, "text", id=first + np.arange(len(texts)), bytes=[text.encode() for text in texts])


def _stacks(folder: Path, count: int) -> None:
    """Each is the binding's method, one of a few call sites, and then any callers."""
    names = [f"Lapp/Part{number};" for number in range(min(METHODS, count * DEPTH))]
    _texts(folder, FIRST_TYPE, names)
    methods = np.random.default_rng(0).integers(0, len(names), (count, DEPTH))
    methods[:, 1] %= LINES
    types = FIRST_TYPE + methods
    types[:, 0] = BINDING
    place = {"stack": np.arange(count)[:, None] + 1, "depth": np.arange(DEPTH)}
    append(folder, "frame", **place, type=types, method=RUN, file=FILE, detail=DETAIL, line=types)


def _launches(folder: Path, job: Job, turns: NDArray[np.int64]) -> None:
    noise = np.random.default_rng(turns[0]).integers(0, 1_000, (4, len(turns)))
    called = ORIGIN_NS + turns * TURN_NS + noise[0]
    started, kernel = called + 4_000 + noise[1], FIRST_KERNEL + turns % job.kernels
    ended = started + 2_000 + noise[2]
    sizes = {"global_x": 2**20, "global_y": 1, "global_z": 1, "block_x": 256, "block_y": 1, "block_z": 1}
    where = {"correlation": 2 * turns + 1, "kernel": kernel, "stream": turns % job.streams + 1}
    append(folder, "work", start=started, end=ended, api="cuda", op="launch", registers=32, **sizes, **where)

    waits = (turns + 1) % job.launches_per_wait == 0
    rows = np.repeat(np.arange(len(turns)), 1 + waits)
    is_wait = np.diff(rows, prepend=-1) == 0
    append(
        folder,
        "call",
        api="cuda",
        op=np.where(is_wait, ENUMS["Op"].index("synchronise"), ENUMS["Op"].index("launch")),
        start=called[rows] + 3_500 * is_wait,
        end=np.where(is_wait, ended[rows] + 500, (called + 2_000 + noise[3])[rows]),
        correlation=2 * turns[rows] + 1 + is_wait,
        thread=turns[rows] * job.threads // job.turns + 1,
        function=np.where(is_wait, WAIT, LAUNCH),
        kernel=kernel[rows] * ~is_wait,
        stack=turns[rows] % job.stacks + 1,
        expected=~is_wait,
    )


def _ranges(folder: Path, job: Job) -> None:
    ids, half = np.arange(job.ranges), (job.end_ns - ORIGIN_NS) // 2
    opened = ORIGIN_NS + ids * half // max(job.ranges, 1)
    append(folder, "marker", time=opened, id=ids + 1, name=STEP, thread=1, mark="open")
    append(folder, "marker", time=opened + half, id=ids + 1, thread=1, mark="close")


def _samples(folder: Path, job: Job) -> None:
    rounds = np.arange(job.samples)
    times = ORIGIN_NS + rounds * ROUND_NS + 9_500
    append(folder, "sample", time=times, activity="round")
    append(folder, "sample", time=times, thread=1, stack=rounds % job.stacks + 1, activity="running")
