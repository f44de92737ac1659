"""The table of targets, each with what was measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import truediv

from costs import accuracy, windows
from costs.figures import Samples, confidence, median, number, print_table
from costs.launch import paired, total

THREADS = {"one": "1 thread", "eight": "8 threads"}
LAUNCH_LIMITS = {
    ("no-sites", "kineto"): ("no call sites, over Kineto", 0.1),
    ("no-sites", "proton"): ("no call sites, over Proton", 0),
    ("sites", "floor"): ("defaults, over the floor", 0.3),
}
FLAT_MB = 16
"""The growth that still counts as flat."""


@dataclass(frozen=True)
class Goal:
    figure: str
    measured: float | None
    limit: float
    unit: str = ""
    digits: int = 2
    strict: bool = False
    samples: Sequence[float] = ()
    """What it is the median of."""

    def row(self) -> list[str]:
        target = f"{'below' if self.strict else 'at most'} {self.limit:g}{self.unit}"
        measured = number(self.measured, self.digits, self.unit)
        return [self.figure, target, measured, confidence(self.samples, self.digits), self._result()]

    def _result(self) -> str:
        if self.measured is None:
            return "not measured"
        met = self.measured < self.limit if self.strict else self.measured <= self.limit
        return "met" if met else "MISSED"


def show(results: Samples, parts: list[str]) -> None:
    goals = [goal for part, goals_of in GOALS.items() if part in parts for goal in goals_of(results)]
    if goals:
        print_table(
            ["Figure", "Target", "Measured", "95% interval", "Result"], (goal.row() for goal in goals)
        )


def _launch(results: Samples) -> Iterator[Goal]:
    for name, generations in results["launch"].items():
        for workload, threads in THREADS.items():
            for (variant, base), (words, limit) in LAUNCH_LIMITS.items():
                more = paired(generations, workload, variant, base)
                yield Goal(
                    f"{name}, {threads}: {words}", median(more), limit, " µs", strict=not limit, samples=more
                )
        launches, right = (total(generations, "sites", key) for key in ("launches", "right_sites"))
        yield Goal(f"{name}: launches without their exact call site", _less(launches, right), 0, digits=0)
        pairs = zip(
            *(paired(generations, "loop", each, "bare", truediv) for each in ("sites", "floor")), strict=False
        )
        points = [100 * (ours - floor) for ours, floor in pairs]
        figure = f"{name}: the realistic loop with defaults, over the floor's"
        yield Goal(figure, median(points), 0.5, " points", samples=points)


def _scale(results: Samples) -> Iterator[Goal]:
    floor, small, large = (results["scale"].get(name, {}) for name in ("floor", "small", "large"))
    few, many = (f"{number(each.get('launches'), 0)} launches" for each in (small, large))
    yield Goal(f"{few}: from the end to the summary", small.get("summary_s"), 0.5, " s")
    yield Goal(f"{many}: from the end to the summary", large.get("summary_s"), 2, " s")
    for figure, base, limit in ((f"over {few}", small, FLAT_MB), ("over the floor's", floor, 64)):
        more = _over(_less(large.get("program_bytes"), base.get("program_bytes")), 1e6)
        yield Goal(f"{many}: the program's memory, {figure}", more, limit, " MB", 0)
    yield Goal(f"{many}: lost", large.get("lost"), 0, digits=0)
    yield Goal(
        f"{many}: the supervisor", _over(large.get("supervisor_bytes"), 1e6), 500, " MB", 0, strict=True
    )
    limit_of_time = round(1.1 * (_over(large.get("launches"), small.get("launches")) or 10), 2)
    slower = _over(large.get("whole_s"), small.get("whole_s"))
    yield Goal(f"{many}: the whole time, against {few}", slower, limit_of_time, " x")
    yield Goal(f"{many}: the run file", large.get("bytes_a_launch"), 40, " bytes a launch", 1)


def _startup(results: Samples) -> Iterator[Goal]:
    for runtime, times in results["startup"].items():
        more = [
            ours - bare for ours, bare in zip(times.get("sites", []), times.get("bare", []), strict=False)
        ]
        yield Goal(f"Time added to vectorAdd under `{runtime}`", median(more), 0.25, " s", samples=more)


def _accuracy(results: Samples) -> Iterator[Goal]:
    error = median([abs(each) for each in accuracy.errors(results["accuracy"])])
    yield Goal("Error in the reported time of a 1 ms kernel", error, 2, "%")


def _windows(results: Samples) -> Iterator[Goal]:
    for name, samples in results["windows"].items():
        taken = samples["windows"]
        waited, stall = (max((each[key] for each in taken), default=None) for key in ("waited_s", "stall_ms"))
        yield Goal(f"{name}: longest wait from the command to recording", waited, 1, " s", strict=True)
        yield Goal(f"{name}: longest stall", stall, 50, " ms", 0, strict=True)
        for variant, label in (("standby", "in standby"), ("left", "after leaving")):
            for workload, threads in THREADS.items():
                more = paired(samples["generations"], workload, variant, "bare")
                yield Goal(f"{name}, {threads}: a launch {label}", median(more), 0.05, " µs", 3, samples=more)
        flawed = [
            each for each in taken if each.get("verdict") != "complete" or each["named"] != each["launches"]
        ]
        figure = f"{name}, {len(taken)} windows:"
        yield Goal(f"{figure} crashes or hangs", int(not samples.get("survived")), 0, digits=0)
        yield Goal(
            f"{figure} wrong results", samples.get("wrong") if samples["has_results"] else None, 0, digits=0
        )
        yield Goal(f"{figure} those that lack a time or a call site", len(flawed), 0, digits=0)
        yield Goal(
            f"{figure} growth of memory", _over(windows.growth(samples, "bytes"), 1e6), FLAT_MB, " MB", 1
        )
        yield Goal(f"{figure} growth of descriptors", windows.growth(samples, "descriptors"), 0, digits=0)


def _less(value: float | None, base: float | None) -> float | None:
    return None if value is None or base is None else value - base


def _over(value: float | None, base: float | None) -> float | None:
    return None if value is None or not base else value / base


GOALS = {"launch": _launch, "scale": _scale, "startup": _startup, "accuracy": _accuracy, "windows": _windows}
