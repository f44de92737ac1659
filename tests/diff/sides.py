"""Sides that are written out, for rules that need no run file. Times are in milliseconds."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from diff.pairs import MS
from interop_prof.analysis.selection import Selection
from interop_prof.analysis.spreads import Turns
from interop_prof.analysis.time.results import PARTS, Account, Activity, Line, Samples
from interop_prof.analysis.verdict import Judgement
from interop_prof.comparison import json_diff, text_diff
from interop_prof.comparison.gate import apply_gates
from interop_prof.comparison.pairs import compare
from interop_prof.comparison.setups import Setup
from interop_prof.comparison.sides import Side

PLAIN = Setup("java App", ["CUDA 13.0"], ["a CPU with 2 cores"], [], [], 1, set(), False)


def line(method, number, time, part="host", name=None):
    return Line(method, "Main.java", number, time * MS, [Activity(part, name, False, time * MS)], [])


def turns(count, median, error=0):
    return [Turns("step", count, count * median * MS, median * MS, error * MS)]


def side(*lines, unplaced=None, sampled=True, turns=(), verdict="complete", **setup):
    """Its samples are 2 ms apart."""
    parts = {
        part: (unplaced or {}).get(part, 0) * MS + sum(each.parts.get(part, 0) for each in lines)
        for part in PARTS
    }
    account = Account(1, parts, 0, 0, Samples(1, 0) if sampled else None, list(lines), [])
    judgement, period = Judgement(verdict, []), 2 * MS * sampled
    return Side(
        Path(),
        Selection(),
        None,
        judgement,
        [],
        replace(PLAIN, **setup),
        [],
        account,
        period,
        list(turns),
        Counter(),
    )


def working(time, **more):
    return side(line("Main.work", 5, time), **more)


class Diff:
    def __init__(self, old, new, slower=25, above=None, **selection):
        sides = {Path("old.iprof"): old, Path("new.iprof"): new}.items()
        comparison = compare(
            *(replace(each, path=path, selection=Selection(**selection)) for path, each in sides)
        )
        answers = apply_gates(comparison, above, slower)
        self.text = text_diff.render(comparison, answers)
        self.json = json.loads(json_diff.render(comparison, answers))
        self.time, self.failures = self.json["time"], self.json["gate"]["failures"]
        self.codes = [failure["code"] for failure in self.failures]
        self.warnings = {each["code"]: each["message"] for each in self.json["warnings"]}
