"""Measures how each command's time and memory grow with the job. It needs no GPU.

Each direction has a spool of a usual size and one of ten times that. With --launches it measures only the
saving of long runs. Every command has a process of its own. Its times leave out the common imports.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from spools import Job, write_spool

USUAL = {
    "launches": 100_000,
    "stacks": 10_000,
    "kernels": 1_000,
    "threads": 1_000,
    "streams": 1_000,
    "processes": 80,
    "ranges": 10_000,
    "samples": 100_000,
}
COMMANDS = {
    "save": ["merge", "--force", "-o", "run.iprof", "spool"],
    "text": ["report", "run.iprof"],
    "json": ["report", "run.iprof", "--format", "json"],
    "html": ["report", "run.iprof", "--format", "html"],
    "perfetto": ["report", "run.iprof", "--format", "perfetto"],
    "query": ["query", "run.iprof", "SELECT name, line, sum(duration_ns) FROM kernels GROUP BY ALL"],
    "diff": ["diff", "run.iprof", "run.iprof"],
    "update": ["check", "run.iprof", "run.baseline", "--update"],
    "check": ["check", "run.iprof", "run.baseline"],
    "merge": ["merge", "-o", "merged.iprof", "run.iprof"],
}
NEEDS = {"check": "update"}
FACTOR, MOST_GROWTH = 10, 15
"""Sorting, caches and noise make ten times the job cost a little over ten times as much."""
LOADED_EARLY = ("analysis.run", "cli.summary", "recording.save")
"""The supervisor imports these while the program runs."""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    processor_s: float
    peak_mb: float
    failure: str | None = None


def run_command(arguments: Sequence[str], cores: int) -> None:
    """In the command's own process. It ends standard error with its cost."""
    from interop_prof.cli.main import main
    from interop_prof.runfile import sql

    if cores:
        os.sched_getaffinity = lambda _: set(range(cores))
        os.environ["SLURM_JOB_ID"] = "0"  # Under Slurm, DuckDB has a thread for each of those cores.
    for module in LOADED_EARLY:
        import_module(f"interop_prof.{module}")
    sql.keep_for_later(sql.connect())
    sys.argv[1:], began = arguments, (time.perf_counter(), time.process_time())
    status = main()
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    cost = [time.perf_counter() - began[0], time.process_time() - began[1], peak_kb * 1024 / 1e6]
    print(f"\n{json.dumps(cost)}", file=sys.stderr, flush=True)
    os._exit(status)


def cost_of(command: str, folder: Path, cores: int = 0, limit_s: float | None = None) -> Cost:
    program = f"import growth; growth.run_command({COMMANDS[command]}, {cores})"
    paths = filter(None, [str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH")])
    try:
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            timeout=limit_s,
        )
    except subprocess.TimeoutExpired:
        return Cost(0, 0, 0, f"over {limit_s:g} s")
    *said, last = done.stderr.strip().splitlines() or [""]
    if done.returncode:
        return Cost(0, 0, 0, f"status {done.returncode}: {' '.join([*said[-2:], last])}")
    return Cost(*json.loads(last))


def costs_of(job: Job, commands: Sequence[str], options: argparse.Namespace) -> dict[str, Cost]:
    wanted = {"save", *commands, *(NEEDS[each] for each in commands if each in NEEDS)}
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        write_spool(Path(scratch, "spool"), job)
        return {
            command: cost_of(command, Path(scratch), options.cores, options.limit)
            for command in COMMANDS
            if command in wanted
        }


def job_of(direction: str, size: int) -> Job:
    return replace(Job(), **{direction: size})


def compared(usual: Cost, large: Cost) -> list[str]:
    if failure := usual.failure or large.failure:
        return ["", "", f"**{failure}**"]
    growth = {"time": large.processor_s / usual.processor_s, "memory": large.peak_mb / usual.peak_mb}
    return [
        f"{usual.processor_s:.2f} → {large.processor_s:.2f}",
        f"{usual.peak_mb:,.0f} → {large.peak_mb:,.0f}",
        ", ".join(f"**{what}, {times:.0f} times**" for what, times in growth.items() if times > MOST_GROWTH),
    ]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def show_growth(options: argparse.Namespace) -> None:
    heading("Direction", "Command", "Processor time, s", "Peak memory, MB", "Grows faster than the job")
    sizes = {each: max(round(USUAL[each] * options.scale), 1) for each in options.directions}
    jobs = [job_of(each, size * factor) for each, size in sizes.items() for factor in (1, FACTOR)]
    with ThreadPoolExecutor(options.jobs) as pool:
        costs = pool.map(lambda job: costs_of(job, options.commands, options), jobs)
        for direction, size in sizes.items():
            usual, large = next(costs), next(costs)
            for command in options.commands:
                name = f"{size:,} → {size * FACTOR:,} {direction}"
                row(name, command, *compared(usual[command], large[command]))


def show_long_runs(options: argparse.Namespace) -> None:
    heading("Launches", "To the summary, s", "Processor time, s", "Peak memory, MB", "Run file, MB")
    for launches in options.launches:
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            job = Job(launches, stacks=8, kernels=8, launches_per_wait=options.launches_per_wait)
            spool = write_spool(Path(scratch, "spool"), job)
            cost = cost_of("save", Path(scratch), options.cores, options.limit)
            shutil.rmtree(spool)
            if cost.failure:
                row(f"{launches:,}", f"**{cost.failure}**", "", "", "")
                continue
            figures = f"{cost.wall_s:.2f}", f"{cost.processor_s:.2f}", f"{cost.peak_mb:,.0f}"
            row(f"{launches:,}", *figures, f"{Path(scratch, 'run.iprof').stat().st_size / 1e6:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--directions", nargs="+", choices=USUAL, default=list(USUAL))
    add("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS), help="update is check --update")
    add("--scale", type=float, default=1, help="multiplies every usual size")
    add("--jobs", type=int, default=1, help="how many spools to measure at once")
    add("--launches", nargs="+", type=lambda text: int(float(text)), metavar="N", help="such as 1e7 1e8")
    add("--launches-per-wait", type=int, default=Job.launches_per_wait, metavar="N", help="with --launches")
    add("--cores", type=int, default=0, help="use as many threads as a machine with so many cores would")
    add("--limit", type=float, default=600, metavar="SECONDS", help="for each command")
    add("--scratch", type=Path, help="the folder for spools, which take 192 bytes for each launch")
    options = parser.parse_args()
    (show_long_runs if options.launches else show_growth)(options)


if __name__ == "__main__":
    main()
