"""Starts the programs of every test, and owns their timeouts and clean-up."""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from preloaded import Fork

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("INTEROP_PROF_TEST_BUILD", ROOT / "build"))
TARGETS = BUILD / "targets"
PROGRAMS = BUILD / "tests/programs"
DOUBLE = BUILD / "tests/double/libcuda.so.1"
JNI_LIBRARIES = BUILD / "tests/jni"
"""JCuda and JOCL would unpack these into one shared folder, where another JVM could load half of one."""
POCL_LOADER = ROOT / ".toolchains/pocl/loader/libOpenCL.so.1"
POCL_CACHE = BUILD / "pocl-cache"
"""Every test shares the kernels that PoCL has compiled."""
PROFILER = shutil.which("interop-prof") or str(ROOT / ".venv/bin/interop-prof")
TIMEOUT = 120


def java_library_path(folder):
    """The option replaces LD_LIBRARY_PATH for Java's own search, so it must name the bindings' libraries."""
    return f"-Djava.library.path={folder}{os.pathsep}{JNI_LIBRARIES}"


@dataclass(frozen=True)
class Outcome:
    status: int
    """As a shell gives it: 128+N after signal N."""
    stdout: str
    stderr: str


class Child:
    """A running command, in a process group of its own, as a shell would start it."""

    def __init__(self, command, cwd, env, server):
        words = [str(word) for word in command]
        if server and words[0] == PROFILER and server.suits(env):
            self.process = Fork(server, words, cwd, env)
        else:
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            self.process = subprocess.Popen(words, cwd=cwd, env=env, start_new_session=True, **pipes)
        self._read = b""
        self._seen = 0

    def wait_for(self, prefix):
        """Reads standard output up to the next line that starts with `prefix`, and returns that line."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            while (end := self._read.find(b"\n", self._seen)) >= 0:
                line, self._seen = self._read[self._seen : end].decode(), end + 1
                if line.startswith(prefix):
                    return line
            ready = select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]
            assert ready, f"timed out waiting for {prefix!r} after {self._read!r}"
            more = os.read(self.process.stdout.fileno(), 65536)
            assert more, f"ended before printing {prefix!r}: {self.finish()}"
            self._read += more

    def signal(self, number):
        """Signals the started process alone, as `kill` does."""
        self.process.send_signal(number)

    def signal_group(self, number):
        """Signals the whole group, as a terminal does for Ctrl-C."""
        os.killpg(self.process.pid, number)

    def finish(self, stdin="", timeout=TIMEOUT):
        """`stdin` must fit in a pipe."""
        with contextlib.suppress(BrokenPipeError), self.process.stdin as stream:
            stream.write(stdin.encode())
        stdout, stderr = _read_to_the_end([self.process.stdout, self.process.stderr], timeout)
        status = self.process.wait(timeout)
        texts = (data.decode(errors="surrogateescape") for data in (self._read + stdout, stderr))
        return Outcome(status if status >= 0 else 128 - status, *texts)

    def kill(self):
        self.process.send_signal(signal.SIGKILL)  # A new fork may not have its group yet.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self.process.stderr):
            stream.close()


def _read_to_the_end(streams, timeout):
    deadline, read, unfinished = time.monotonic() + timeout, dict.fromkeys(streams, b""), set(streams)
    while unfinished:
        ready = select.select(unfinished, [], [], max(0, deadline - time.monotonic()))[0]
        assert ready, f"timed out after {list(read.values())!r}"
        for stream in ready:
            read[stream] += (more := os.read(stream.fileno(), 1 << 20))
            if not more:
                unfinished.remove(stream)
    return read.values()


class Shell:
    """Runs commands in one folder. Change `env` to affect them all; a value of None unsets a variable."""

    def __init__(self, folder, spools, reports, server=None):
        """With a `preloaded.Server`, the profiler starts as a fork of it."""
        self.folder = folder
        self.env = dict(os.environ, TMPDIR=str(spools))
        self.spools = spools
        self._report, self._server, self._children = reports / "report.json", server, []

    def search_first(self, *folders):
        """Puts folders at the front of the library path."""
        path = [*map(str, folders), self.env.get("LD_LIBRARY_PATH")]
        self.env["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, path))

    def use_toolchain(self, name):
        """Switches to the Java in that folder of .toolchains, and to its .NET if it has one."""
        prefix = ROOT / ".toolchains" / name
        if not prefix.exists():
            pytest.skip(f"the toolchain {name} is not installed: see docs/contributing.md")
        java, dotnet = prefix / "lib/jvm", prefix / "lib/dotnet"
        java = java if java.exists() else prefix  # Java 8 has no folder of its own.
        self.env.update(JAVA_HOME=str(java), PATH=f"{java / 'bin'}{os.pathsep}{self.env['PATH']}")
        if dotnet.exists():
            self.env.update(DOTNET_ROOT=str(dotnet), PATH=f"{dotnet}{os.pathsep}{self.env['PATH']}")

    def start(self, *command, env=None, cwd=None):
        merged = {
            name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None
        }
        self._children.append(Child(command, cwd or self.folder, merged, self._server))
        return self._children[-1]

    def run(self, *command, stdin="", **options):
        return self.start(*command, **options).finish(stdin)

    def profiler(self, *arguments, **options):
        return self.run(PROFILER, *arguments, **options)

    def report(self, run):
        outcome = self.profiler("report", run, "--format", "json")
        assert outcome.status == 0, outcome.stderr
        return json.loads(outcome.stdout)

    @staticmethod
    def profiling(command, *arguments):
        """The command line that profiles a program into run.iprof."""
        return [PROFILER, command, "-o", "run.iprof", "--force", *arguments]

    def reporting(self):
        """The options that make a run write its JSON report too, which saves analysing it a second time."""
        self._report.unlink(missing_ok=True)
        return ["--report", self._report]

    def reported(self, outcome):
        """The report of the run that had those options."""
        assert (self.folder / "run.iprof").exists() and self._report.exists(), outcome
        return json.loads(self._report.read_text(encoding="utf-8"))

    def profile(self, command, *arguments, **options):
        """Profiles a program into run.iprof, and returns the outcome and the JSON report."""
        outcome = self.run(*self.profiling(command, *self.reporting(), *arguments), **options)
        return outcome, self.reported(outcome)

    def close(self):
        while self._children:
            self._children.pop().kill()


def until(condition):
    """Waits for something that gives no signal of its own."""
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def without_ours(outcome):
    """The outcome less the lines that `--quiet` still prints, to compare with a stock launcher's."""
    lines = outcome.stderr.splitlines(keepends=True)
    stderr = "".join(line for line in lines if not line.startswith("interop-prof: "))
    return Outcome(outcome.status, outcome.stdout, stderr)
