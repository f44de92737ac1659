"""The whole command on a sample with one launch, against the stock launcher."""

import time

from costs.bench import Bench
from costs.contender import Contender
from costs.figures import Samples, print_table, rotated, spread
from costs.variants import LABELS, Program, samples

ROUNDS = 7
VARIANTS = ("bare", "floor", "sites")


def measure(bench: Bench) -> Samples:
    seconds = {program.runtime: _measure(bench, program) for program in samples(bench)}
    print_table(
        ["Runtime", "Variant", "Seconds", "x bare"],
        (
            [runtime, LABELS[variant], spread(times[variant], 3), spread(ratios(times, variant))]
            for runtime, times in seconds.items()
            for variant in times
        ),
    )
    return seconds


def ratios(times: Samples, variant: str) -> list[float]:
    return [ours / bare for ours, bare in zip(times.get(variant, []), times.get("bare", []), strict=False)]


def _measure(bench: Bench, program: Program) -> Samples:
    working = [variant for variant in VARIANTS if variant in bench.variants]
    times: Samples = {variant: [] for variant in working}
    # An untimed run under the last variant fills the caches of files and compiled kernels for all.
    plan = working[-1:] + [each for turn in range(bench.rounds or ROUNDS) for each in rotated(working, turn)]
    for place, variant in enumerate(plan):
        if variant not in working:
            continue
        with Contender(bench, program, variant) as contender, contender.tolerated():
            contender.wait_for_exit()
            if place:
                times[variant].append(time.monotonic() - contender.started)
        if contender.failed:
            working.remove(variant)
    return times
