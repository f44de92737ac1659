"""Runs the program Endings, in Java or C#, under the profiler or under the stock launcher."""

import re
import signal
import time
from dataclasses import dataclass

from interop_prof.machine.libraries import link_fallbacks
from profiles import stored
from running import BUILD, PROFILER, Outcome, java_library_path, without_ours

FOLDER = BUILD / "tests/endings"
BATCH = 200
LAUNCHES = 1 + BATCH
"""On each API."""
STREAMING_THREADS = 4
CAUGHT = {
    "java": "caught NullPointerException\ncaught ArithmeticException\n",
    "dotnet": "caught NullReferenceException\ncaught DivideByZeroException\n",
}
VARYING = re.compile(
    r"""0x[0-9a-f]+ | [pt]id=\d+ | queued\ by\ .*
    | Repeat(ed)?\ \d+              # the depth of a stack overflow
    | /\S*/(hs_err_pid|core)[\d.]*  # files in the test's own folder
    """,
    re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    report: dict
    worked_ms: float
    """When the first API ran out of work, counted from the program's first use of one."""
    ending_ms: float | None
    """When the ending began, on the same clock, if the test saw that."""


class Program:
    def __init__(self, shell, runtime, api, launcher="hosted"):
        self.shell, self.runtime, self.api, self.launcher = shell, runtime, api, launcher
        self._child = self.pid = self._ending_ms = None

    def start(self, action, milliseconds, *, widths=1, options=(), jvm_options=()):
        command = [*self._command(jvm_options), self.api, action, milliseconds, widths]
        if self.launcher == "stock":
            self._child = self.shell.start(*command, env=self._library_names())
            return
        # A GPU that many tests share runs each one's queue slowly.
        ours = ["--quiet", "--force", "-o", "run.iprof", "--exit-wait", 60, *self.shell.reporting(), *options]
        words = ["exec", *ours, *command] if self.launcher == "exec" else [self.runtime, *ours, *command[1:]]
        self._child = self.shell.start(PROFILER, *words)

    def _command(self, jvm_options):
        if self.runtime == "dotnet":
            return ["dotnet", FOLDER / "Endings.dll"]
        options = ["-XX:-UsePerfData", java_library_path(FOLDER), *jvm_options]
        return ["java", *options, "-jar", FOLDER / "Endings.jar"]

    def _library_names(self):
        links = self.shell.folder / "libraries"
        link_fallbacks(links, self.shell.env)
        return {
            "LD_LIBRARY_PATH": ":".join(filter(None, [self.shell.env.get("LD_LIBRARY_PATH"), str(links)]))
        }

    def wait_for(self, prefix):
        return self._child.wait_for(prefix)

    def wait_until_queued(self):
        self.pid, self._ending_ms = map(int, re.findall(r"\d+", self.wait_for("queued")))

    def signal(self, number):
        """SIGINT goes to the group, as from a terminal. Any other goes to the process that was started."""
        send = self._child.signal_group if number == signal.SIGINT else self._child.signal
        send(number)
        self._ending_ms = time.time() * 1000

    def end(self, ending, milliseconds, widths=1):
        self.start(ending.action, milliseconds, widths=widths, jvm_options=ending.jvm_options)
        self.wait_until_queued()
        if ending.signal:
            self.signal(ending.signal)

    def outcome(self):
        return self._child.finish()

    def finish(self):
        outcome, path = self.outcome(), self.shell.folder / "run.iprof"
        report = self.shell.reported(outcome)
        [(origin_ms, worked_ms)] = stored(
            path,
            "SELECT (SELECT min(origin_ns) FROM processes) / 1e6, min(end_ns) / 1e6 "
            "FROM (SELECT max(start_ns + duration_ns) AS end_ns FROM work GROUP BY api)",
        )
        ending_ms = self._ending_ms and self._ending_ms - origin_ms
        return Run(without_ours(outcome), report, worked_ms, ending_ms)


def normalised(outcome):
    """Without what differs between any two runs of a program."""
    return Outcome(outcome.status, *(VARYING.sub("...", text) for text in (outcome.stdout, outcome.stderr)))
