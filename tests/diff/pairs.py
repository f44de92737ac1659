"""Runs whose launches are written out, so that every figure is exact."""

import json
from itertools import accumulate

from interop_prof.runfile import formats
from interop_prof.runfile.facts import RunFacts
from interop_prof.runfile.write import RunWriter

MS = 1_000_000


class Run:
    """One process. Stack N is line N of Main.java, and a time of None is one that was lost."""

    def __init__(self, path):
        self.path, self.device, self.calls, self.lines = path, "Some GPU", 0, set()
        self.writer, self.facts, self.now, self.stacks = RunWriter(str(path)), RunFacts(), 0, 1000
        self.insert("processes", id="p", pid=1, host="h", runtime="jvm", origin_ns=0, drained=True)

    def insert(self, table, **row):
        places = ", ".join("?" * len(row))
        statement = f"INSERT INTO {table} (process, {', '.join(row)}) VALUES (1, {places})"
        self.writer.connection.execute(statement, list(row.values()))

    def launch(self, name, *times, line=10, threads=32, replayed=False):
        self.insert("texts", id=(kernel := self.calls + 1), text=name, demangled=name)
        for time in times:
            self.work("launch", time, line, kernel=kernel, global_x=threads, replayed=replayed)

    def copy(self, size, *times, source="pinned"):
        for time in times:
            self.work("copy", time, 5, bytes=size, direction="HtoD", source=source, target="device")

    def work(self, op, time, line, **row):
        self.calls += 1
        self.lines |= {line} - {None}
        both = {"api": "cuda", "op": op, "correlation": self.calls, "stack": line, "start_ns": self.calls}
        self.insert("calls", **both, status=0, expected=1, delivered=1, timed=int(time is not None))
        self.insert("work", **both, **row, device=0, duration_ns=time)

    def host(self, milliseconds, *frames):
        """It gives the run an elapsed time. Frames are (method, line), the outermost first."""
        self.stacks += 1
        for depth, (method, line) in enumerate(reversed(frames)):
            self.insert("frames", stack=self.stacks, depth=depth, method=method, file="Main.java", line=line)
        self.writer.connection.execute(
            "INSERT INTO samples SELECT 1, thread, range, $3, thread IS NOT NULL, thread * $4 "
            "FROM range($1::BIGINT, $2::BIGINT, $3::BIGINT), (VALUES (NULL), (1)) AS threads(thread)",
            [self.now, self.now + milliseconds * MS, MS, self.stacks],
        )
        self.now += milliseconds * MS
        life = "UPDATE processes SET born_ns = 0, ended_ns = ?, recorded = ?"
        self.writer.connection.execute(life, [self.now, formats.names()])

    def kernel(self, name, milliseconds, line=10):
        """After what came before it. `host` must follow."""
        self.launch(name, milliseconds * MS, line=line)
        moved = "UPDATE work SET start_ns = ? WHERE correlation = ?"
        self.writer.connection.execute(moved, [self.now, self.calls])
        self.writer.connection.execute("UPDATE calls SET duration_ns = 0")
        self.now += milliseconds * MS

    def turns(self, name, milliseconds):
        """Ranges, one after another from the run's start."""
        self.stacks += 1
        self.insert("texts", id=self.stacks, text=name)
        self.writer.connection.execute(
            "INSERT INTO ranges (process, thread, name, start_ns, duration_ns) "
            "SELECT 1, 1, ?, unnest(?::BIGINT[]), unnest(?::BIGINT[])",
            [self.stacks, [0, *accumulate(times := [round(each * MS) for each in milliseconds])][:-1], times],
        )

    def save(self):
        self.insert("texts", id=self.calls + 1, text=self.device)
        self.insert("devices", api="cuda", device=0, name=self.calls + 1)
        for line in self.lines:
            self.insert("frames", stack=line, depth=0, method="Main.step", file="Main.java", line=line)
            self.insert("frames", stack=line, depth=1, method="Main.main", file="Main.java", line=99)
        self.writer.finish(self.facts)
        self.writer.connection.close()


class Pair:
    def __init__(self, shell):
        self.shell, self.saved = shell, False
        self.old, self.new = Run(shell.folder / "old.iprof"), Run(shell.folder / "new.iprof")

    def diff(self, *options):
        if not self.saved:
            self.old.save()
            self.new.save()
            self.saved = True
        return self.shell.profiler("diff", "old.iprof", "new.iprof", *options)

    def document(self, *options):
        outcome = self.diff("--format", "json", *options)
        assert outcome.stdout, outcome.stderr
        document = json.loads(outcome.stdout)
        assert outcome.status == int(bool(document["gate"] and not document["gate"]["passed"]))
        return document

    def failures(self, limit):
        gate = self.document("--fail-above", limit)["gate"]
        return [(failure["code"], failure["name"]) for failure in gate["failures"]]

    def make_slower(self):
        """Every line has moved down by three. A line and a kernel take longer, and a call is gone."""
        for run, shift, prepare, add in ((self.old, 0, 400, 100), (self.new, 3, 800, 150)):
            run.kernel("add", add, line=10 + shift)
            run.host(prepare, ("Main.main", 2 + shift), ("Main.prepare", 20 + shift))
            run.host(100, ("Main.main", 2 + shift), ("Main.prepare", 23 + shift))
            run.host(380, ("Main.main", 5 + shift), ("Main.check", 30 + shift))
        self.old.host(20, ("Main.main", 8), ("Main.log", 40))
        return self
