"""Measures how true the account of time is, what sampling and ranges cost, and how well advice predicts.

`make benchmark-account` builds its programs and runs it. `shares` and `host` need an OpenCL device, and PoCL
will do. `loop` and `advice` need an NVIDIA GPU.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from costs.bench import PROFILER, ROOT, describe_machine, java_command, shared_environment
from costs.figures import confidence, median, number, print_table, rotated

from interop_prof.machine.cuda import find_cuda

Rows = Iterator[list[str]]
IDLE_PARTS = ("compiling", "driver", "gc-pause", "host", "waiting")


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    environment: dict[str, str]
    repeats: int

    def java(self, *words: str) -> list[str]:
        return java_command(self.build, *words)

    def dotnet(self, project: str, *words: str) -> list[str]:
        return ["dotnet", f"{self.build}/benchmarks/{project}/{project}.dll", *words]

    def profiling(self, command: Sequence[str], *options: str) -> list[str]:
        return [
            PROFILER,
            command[0],
            "--quiet",
            "--force",
            "-o",
            f"{self.scratch}/%p",
            *options,
            *command[1:],
        ]

    def output(self, command: Sequence[str]) -> str:
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=True
        ).stdout

    def profile(self, command: Sequence[str]) -> tuple[str, Any]:
        report = self.scratch / "report.json"
        return self.output(self.profiling(command, "--report", str(report))), json.loads(report.read_text())


def judged(value: float, most: float, text: str) -> str:
    return text + (", **missed**" if value > most else "")


def shares(bench: Bench) -> Rows:
    yield [
        "Program",
        "Its own shares, %",
        "The account's",
        "Worst error, at most 5 points",
        "Elapsed, against a clock",
    ]
    programs = {
        f"Java, {name}": bench.java(f"-XX:+Use{name}GC", "Phases") for name in ("G1", "Parallel", "Z")
    }
    for name, command in (programs | {".NET": bench.dotnet("Phases")}).items():
        runs = [_shares_of_one_run(bench, [*command, "300"]) for _ in range(bench.repeats)]
        error, own, found, _ = max(runs)
        texts = (" / ".join(number(share, 1) for share in each) for each in (own, found))
        yield [name, *texts, judged(error, 5, number(error, 1)), number(median([run[3] for run in runs]), 3)]


def _shares_of_one_run(bench: Bench, command: Sequence[str]) -> tuple[float, list[float], list[float], float]:
    """A shell that the profiler starts reads the clock around a second run."""
    output, report = bench.profile(command)
    times = {method: int(spent) for method, spent in map(str.split, output.splitlines())}
    lines = [(line["method"], line["total_ns"]) for line in report["time"]["lines"]]
    own = [100 * spent / sum(times.values()) for spent in times.values()]
    found = [100 * sum(ns for at, ns in lines if at == method) / sum(times.values()) for method in times]
    clocked = 'start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME'
    output, report = bench.profile(["exec", "bash", "-c", clocked, "bash", *command[:-1], "100"])
    start, end = (float(each.replace(",", ".")) for each in output.split())
    error = max(abs(a - b) for a, b in zip(own, found, strict=True))
    return error, own, found, sum(report["time"]["parts"].values()) / (end - start) / 1e9


def _ratios(bench: Bench, command: Sequence[str], requests: Sequence[str]) -> Iterator[float]:
    """With samples against without. Two processes take turns at each request, and answer with a time."""
    with ExitStack() as stack:
        pipe, both = subprocess.PIPE, []
        for options in ([], ["--no-host-samples"]):
            words = bench.profiling(command, *options)
            process = subprocess.Popen(words, env=bench.environment, stdin=pipe, stdout=pipe, text=True)
            both.append(stack.enter_context(process))
            _answer(process, None)
        for request in requests:
            times: dict[int, list[int]] = {each.pid: [] for each in both}
            for turn in range(30):
                for each in rotated(both, turn):
                    times[each.pid].append(int(_answer(each, request).split()[-1]))
            yield median([a / b for a, b in list(zip(*times.values(), strict=True))[10:]]) or 0
        for each in both:
            each.communicate()


def _answer(process: "subprocess.Popen[str]", request: str | None) -> str:
    assert process.stdin and process.stdout
    if request:
        print(request, file=process.stdin, flush=True)
    return process.stdout.readline()


def _costs(bench: Bench, programs: dict[str, list[str]], requests: Sequence[str], most: float) -> Rows:
    yield ["Program", f"With samples against without, at most {most}"]
    for name, command in programs.items():
        ratios = [ratio for _ in range(3 * bench.repeats) for ratio in _ratios(bench, command, requests)]
        middle = median(ratios) or 0
        yield [name, judged(middle, most, f"{number(middle, 3)} ({confidence(ratios, 3)})")]


def host(bench: Bench) -> Rows:
    programs = {f"Java, {name}": bench.java(f"-XX:+Use{name}GC", "HostCode") for name in ("G1", "Parallel")}
    return _costs(
        bench, programs | {".NET": bench.dotnet("HostCode")}, ["virtual calls,30", "lambdas,30"], 1.03
    )


def ranges(bench: Bench) -> Rows:
    yield ["Range", "Without the profiler, ns", "Recorded, at most 1,000 ns"]
    for name, command in {"Java": bench.java("RangeCost"), ".NET": bench.dotnet("RangeCost")}.items():
        plain, recorded = (
            median([int(bench.output(words)) for _ in range(bench.repeats)]) or 0
            for words in (command, bench.profiling(command))
        )
        yield [name, number(plain, 0), judged(recorded, 1000, number(recorded, 0))]


def loop(bench: Bench) -> Rows:
    programs = {
        "JCuda": bench.java("Launches", "cuda"),
        "managedCuda": bench.dotnet("ManagedCudaLaunches", "cuda"),
    }
    return _costs(bench, programs, ["loop 400"], 1.01)


def advice(bench: Bench) -> Rows:
    yield [
        "Sample",
        "Idle time with a line, at least 95%",
        "Advice",
        "Expected, ms",
        "Saved, ms",
        "Error, at most 25%",
    ]
    samples = {
        "JCudaBlur": ["java", "-jar", "JCudaBlur.jar"],
        "HeatPlate": ["dotnet", "HeatPlate/HeatPlate.dll"],
    }
    for name, (*launcher, file) in samples.items():
        command = [*launcher, f"{bench.build}/targets/{file}"]
        reports = [bench.profile([*command, "slow"])[1] for _ in range(bench.repeats)]
        times: dict[str, list[int]] = {
            each: [] for each in ("slow", *(item["code"] for item in reports[0]["advice"]))
        }
        for turn in range(2 * bench.repeats + 1):
            for version in rotated(list(times), turn):
                times[version].append(int(bench.output([*command, version]).split()[2]))
        lined = min(map(_share_with_a_line, reports))
        for code in list(times)[1:]:
            predictions = [
                item["expected_ns"] for each in reports for item in each["advice"] if item["code"] == code
            ]
            expected, saved = (
                (median(predictions) or 0) / 1e6,
                (median(times["slow"]) or 0) - (median(times[code]) or 0),
            )
            error = expected / saved - 1
            figures = number(expected, 0), number(saved, 0), judged(abs(error), 0.25, f"{error:+.0%}")
            yield [name, judged(0.95, lined, f"{lined:.1%}"), f"`{code}`", *figures]


def _share_with_a_line(report: Any) -> float:
    lines = [line for line in report["time"]["lines"] if line["line"]]
    lined = sum(line["parts"].get(part, 0) for line in lines for part in IDLE_PARTS)
    return float(lined / sum(report["time"]["parts"][part] for part in IDLE_PARTS))


PARTS: dict[str, Callable[[Bench], Rows]] = {
    each.__name__: each for each in (shares, host, ranges, loop, advice)
}


def main() -> None:
    cuda, parser = find_cuda(), argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[: 5 if cuda.devices else 3])
    parser.add_argument("--repeats", type=int, default=3, help="profiles of each program (default: 3)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that make filled")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="account-") as scratch:
        environment = shared_environment(options.build.resolve(), Path(scratch), cuda)
        print_table(["Machine", ""], describe_machine(cuda, environment).items())
        for part in options.parts:
            rows = PARTS[part](Bench(options.build.resolve(), Path(scratch), environment, options.repeats))
            print_table(next(rows), rows)


if __name__ == "__main__":
    main()
