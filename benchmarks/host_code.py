"""Measures how fast code that calls no GPU API runs under interop-prof, against the stock launcher.

`make benchmark-host` builds its programs and runs it. It needs an OpenCL device, and PoCL will do.

A program launches one kernel, which starts the agent, and prints the names of its workloads. For each line
`NAME,MILLISECONDS` that it reads, it repeats that workload so long, and prints the nanoseconds of one turn.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from costs.bench import PROFILER, ROOT, describe_machine, shared_environment
from costs.figures import confidence, median, number, print_table, rotated

from interop_prof.machine.cuda import find_cuda

TARGET = 1.02
BATCH_MS = 20


class Running:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        self.workloads = self._answer().split(",")

    def time(self, workload: str, milliseconds: int) -> int:
        print(f"{workload},{milliseconds}", file=self._input, flush=True)
        return int(self._answer())

    def _answer(self) -> str:
        if not (line := self._output.readline()):
            raise SystemExit("A program ended early. Its own message is above.")
        return line.strip()


def commands(build: Path) -> dict[str, list[str]]:
    class_path = f"{build}/benchmarks/launches.jar:{build}/targets/lib/*"
    return {
        "Java": ["java", "--enable-native-access=ALL-UNNAMED", "-cp", class_path, "HostCode"],
        ".NET": ["dotnet", f"{build}/benchmarks/HostCode/HostCode.dll"],
    }


def generation(
    command: list[str], environment: dict[str, str], scratch: str, options: argparse.Namespace
) -> Iterator[tuple[str, int, int]]:
    """Each workload's best time in a stock process and in a profiled one, which take turns."""
    profiled = [
        PROFILER,
        command[0],
        "--quiet",
        "--force",
        "--no-host-samples",
        "-o",
        f"{scratch}/host.iprof",
        *command[1:],
    ]
    with ExitStack() as stack:
        pipe, both = subprocess.PIPE, []
        for words in (command, profiled):
            process = subprocess.Popen(words, env=environment, stdin=pipe, stdout=pipe, text=True)
            both.append(Running(stack.enter_context(process)))
        for workload in both[0].workloads:
            times: dict[Running, list[int]] = {each: [] for each in both}
            for each in both:
                each.time(workload, options.warm_up)
            for turn in range(options.rounds):
                for each in rotated(both, turn):
                    times[each].append(each.time(workload, BATCH_MS))
            yield workload, min(times[both[0]]), min(times[both[1]])


def row(runtime: str, workload: str, pairs: list[tuple[int, int]]) -> list[str]:
    ratios = [profiled / stock for stock, profiled in pairs]
    times = (number(median([pair[side] / 1000 for pair in pairs]), 1) for side in (0, 1))
    missed = ", **missed**" if (median(ratios) or 0) > TARGET else ""
    return [runtime, workload, *times, f"{number(median(ratios), 3)} ({confidence(ratios, 3)}){missed}"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=9, help="pairs of processes (default: 9)")
    parser.add_argument("--rounds", type=int, default=15, help="batches of each workload (default: 15)")
    parser.add_argument("--warm-up", type=int, default=700, help="milliseconds for the JIT (default: 700)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that make filled")
    return parser.parse_args()


def main() -> None:
    options, cuda = parse_options(), find_cuda()
    build = options.build.resolve()
    pairs: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="host-code-") as scratch:
        environment = shared_environment(build, Path(scratch), cuda)
        print_table(["Machine", ""], describe_machine(cuda, environment).items())
        for runtime, command in commands(build).items():
            for _ in range(options.generations):
                for workload, stock, profiled in generation(command, environment, scratch, options):
                    pairs[runtime, workload].append((stock, profiled))
    headings = ["Runtime", "Workload", "Stock, µs", "Profiled, µs", f"Ratio, at most {TARGET}"]
    print_table(headings, (row(*key, found) for key, found in pairs.items()))


if __name__ == "__main__":
    main()
