"""Runs whose every time is known. Times are in milliseconds, and stack N is line N of Main.java."""

from interop_prof.analysis.run import analyse
from interop_prof.analysis.selection import Selection
from interop_prof.reports.json_report import document
from interop_prof.runfile import formats
from interop_prof.runfile.facts import RunFacts
from interop_prof.runfile.write import RunWriter

MS = 1_000_000
LIBRARY, FAILED = 90, 91
"""Two more stacks: one with none of the user's code, and one that could not be walked."""


class Life:
    def __init__(self, folder):
        self.path, self.process, self.calls = folder / "run.iprof", 0, 0
        self.writer = RunWriter(str(self.path))

    def begin(self, born=-10, ending=None, ended=100, origin=0):
        self.process += 1
        times = {"born_ns": born * MS, "ending_ns": ending and ending * MS, "ended_ns": ended * MS}
        who = {"id": f"p{self.process}", "pid": self.process, "host": "h", "runtime": "jvm", "drained": True}
        self.insert("processes", **who, **times, origin_ns=origin * MS, recorded=formats.names())
        for line in range(1, 7):
            self.stack(line, (f"Main.at{line}", line))
        self.insert("frames", stack=LIBRARY, depth=0, method="java.util.Arrays.sort", library="runtime")
        self.insert("frames", stack=LIBRARY, depth=1, method="(none of your code on this stack)")
        self.insert("frames", stack=FAILED, depth=0, method="(JVM refused to walk the stack)")
        self.call("other", 0, 0, stack=None)
        return self

    def insert(self, table, **row):
        statement = (
            f"INSERT INTO {table} (process, {', '.join(row)}) VALUES ({self.process}{', ?' * len(row)})"
        )
        self.writer.connection.execute(statement, list(row.values()))

    def stack(self, number, *frames):
        for depth, (method, line) in enumerate(frames):
            self.insert("frames", stack=number, depth=depth, method=method, file="Main.java", line=line)

    def call(self, op, start, end, stack=1, thread=1, **row):
        self.calls += 1
        self.insert("texts", id=self.calls, text=op, demangled=op)
        row |= {"api": "cuda", "op": op, "correlation": self.calls, "function": self.calls, "status": 0}
        self.insert("calls", stack=stack, thread=thread, **row, **span(start, end))

    def work(self, op, start, end, stack=1, device=0, call=None, **row):
        counts = {"expected": 1, "delivered": 1, "timed": 1}
        self.call(op, start, start if call is None else end, stack, **counts, **(call or {}))
        row |= {"api": "cuda", "op": op, "correlation": self.calls, "stack": stack, "device": device}
        row.setdefault("bytes", 0)
        self.insert("work", **row, **span(start, end))

    def rounds(self, times, in_call=False):
        for time in times:
            self.insert("samples", running=in_call, **span(time, time))

    def runs(self, times, stack, thread=1):
        for time in times:
            self.insert("samples", thread=thread, running=True, stack=stack, **span(time, time))

    def waits(self, start, end, stack, thread=1):
        self.insert("samples", thread=thread, running=False, stack=stack, **span(start, end))

    def report(self, *time_range):
        if self.writer:
            self.writer.finish(RunFacts())
            self.writer = self.writer.connection.close()
        with analyse(self.path, Selection(tuple(time * MS for time in time_range) or None)) as analysis:
            return document(analysis)


def span(start, end):
    return {"start_ns": round(start * MS), "duration_ns": end if end is None else round((end - start) * MS)}


def parts(of):
    return {part: time / MS for part, time in of["parts"].items() if time}


def lines(time):
    return {line["line"] or line["method"]: parts(line) for line in time["lines"]}
