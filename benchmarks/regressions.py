"""Measures whether `diff --fail-slower 25%` catches a slower host method, and passes unchanged runs.

`make benchmark-diff` builds its programs and runs it. It needs an OpenCL device, and PoCL will do. Each
unchanged run is compared with the one before it. The exit status is 1 if any gate gave the wrong answer.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from costs.bench import PROFILER, ROOT, describe_machine, java_command, shared_environment
from costs.figures import print_table

from interop_prof.machine.cores import side_by_side
from interop_prof.machine.cuda import find_cuda

TURNS = "80"
SOURCES = ROOT / "benchmarks/programs"


@dataclass(frozen=True)
class Program:
    command: list[str]
    method: str
    source: Path
    environment: dict[str, str]

    @property
    def cause(self) -> dict[str, Any]:
        lines = enumerate(self.source.read_text().splitlines(), 1)
        [line] = [number for number, text in lines if text.endswith("// the slower line")]
        return {"part": "host", "method": self.method, "file": self.source.name, "line": line}

    def record(self, path: Path, effort: int) -> Path:
        launcher, *rest = self.command
        words = [PROFILER, launcher, "--quiet", "--force", "-o", str(path), *rest, TURNS, str(effort)]
        subprocess.run(words, env=self.environment, check=True)
        return path


def programs(build: Path, environment: dict[str, str]) -> dict[str, Program]:
    java = java_command(build, "Steps")
    dotnet = ["dotnet", f"{build}/benchmarks/Steps/Steps.dll"]
    return {
        "Java": Program(java, "Steps.prepare", SOURCES / "java/Steps.java", environment),
        ".NET": Program(dotnet, "Steps.Prepare", SOURCES / "dotnet/Steps/Steps.cs", environment),
    }


def gate(old: Path, new: Path, selection: list[str]) -> tuple[int, Any]:
    words = [PROFILER, "diff", str(old), str(new), "--fail-slower", "25%", "--format", "json", *selection]
    outcome = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    return outcome.returncode, json.loads(outcome.stdout)


def extremes(gates: list[tuple[int, Any]]) -> str:
    changes = [document["time"]["percent"] for _, document in gates]
    return f"{min(changes):+.1f}% to {max(changes):+.1f}%"


def measure(program: Program, scratch: Path, options: argparse.Namespace) -> tuple[list[str], bool]:
    pairs, slower, selection = options.pairs, options.slower, ["--range", "step"] * options.range
    program.record(scratch / "first.iprof", 1)  # It fills the driver's cache of compiled kernels.
    runs = [program.record(scratch / f"{number}.iprof", 1) for number in range(pairs + 1)]
    unchanged = side_by_side(lambda pair: gate(*pair, selection), list(pairwise(runs)))
    slowed = [gate(old, program.record(scratch / "slower.iprof", 2), selection) for old in runs[-slower:]]
    passed = sum(status == 0 for status, _ in unchanged)
    quiet = sum(document["time"]["status"] == "within-noise" for _, document in unchanged)
    caught = sum(
        status == 1 and [each["cause"] for each in document["gate"]["failures"]] == [program.cause]
        for status, document in slowed
    )
    cells = [f"{passed} of {pairs}", f"{quiet} of {pairs}", extremes(unchanged)]
    return [*cells, f"{caught} of {len(slowed)}", extremes(slowed)], (passed, caught) == (pairs, len(slowed))


def main() -> int:
    cuda, parser = find_cuda(), argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=20, help="of unchanged runs (default: 20)")
    parser.add_argument("--slower", type=int, default=3, help="runs with the slower method (default: 3)")
    parser.add_argument("--range", action="store_true", help="judge only the range `step`")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that make filled")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="regressions-") as scratch:
        environment = shared_environment(options.build.resolve(), Path(scratch), cuda)
        print_table(["Machine", ""], describe_machine(cuda, environment).items())
        results = {
            runtime: measure(program, Path(scratch), options)
            for runtime, program in programs(options.build.resolve(), environment).items()
        }
    headings = ["Runtime", "Unchanged: passed", "Within the noise", "Change", "Slower: failed, at its line"]
    print_table([*headings, "Change"], ([runtime, *cells] for runtime, (cells, _) in results.items()))
    return 0 if all(is_right for _, is_right in results.values()) else 1


if __name__ == "__main__":
    raise SystemExit(main())
