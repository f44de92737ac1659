"""Long work shows progress on a terminal. A signal during it leaves nothing behind and loses no recording."""

import os
import pty
import re
import select
import shlex
import signal
import sys

import pytest

from profiles import launches, scenario
from running import PROFILER, ROOT, TIMEOUT, until

RUN = ROOT / "tests/runs/format-1.run"
ENDLESS = "SELECT count(*) FROM range(1e15::BIGINT) WHERE hash(range) = 9"
HELD = """
import importlib, os, sys
from interop_prof.cli.main import start

module, owner, name = sys.argv.pop(1).split(":")
owner = vars(importlib.import_module(module)).get(owner) or sys.modules[module]
original = getattr(owner, name)

def held(*arguments, **options):
    os.write(3, b"held\\n")
    input()
    return original(*arguments, **options)

setattr(owner, name, held)
start()
"""
"""The command line, with one function that waits for a line of input, in place of a large run."""
SAVING = "interop_prof.runfile.write:RunWriter:finish"
REPORTING = "interop_prof.reports::write"
OPENING = "interop_prof.runfile.open::attach"
ERASE = "\r\x1b[K"


def hold(shell, place, *words, redirection=""):
    script = f'exec "$@" 3>&1 {redirection}'
    command = ["sh", "-c", script, "-", sys.executable, "-c", HELD, place, *words]
    child = shell.start(*command, env={"TERM": "xterm"})
    child.wait_for("held")
    return child


def read_until(descriptor, pattern):
    text = ""
    while not re.search(pattern, text):
        assert select.select([descriptor], [], [], TIMEOUT)[0], text
        more = os.read(descriptor, 65536)
        assert more, text
        text += more.decode(errors="replace")
    return text


@pytest.fixture
def terminal():
    ours, its = pty.openpty()
    yield ours, os.ttyname(its)
    os.close(ours)
    os.close(its)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    ("place", "words"),
    [(SAVING, ["merge", "-o", "a.iprof", RUN]), (REPORTING, ["report", RUN, "-o", "a.html"])],
    ids=["merge", "report"],
)
def test_a_signal_leaves_nothing(shell, place, words, number):
    child = hold(shell, place, *words)
    assert list(shell.folder.iterdir())
    child.signal(number)
    child.process.wait(TIMEOUT)
    outcome = child.finish()
    assert (outcome.status, outcome.stderr, list(shell.folder.iterdir())) == (128 + number, "", [])


def test_ctrl_c_ends_a_long_query_and_erases_its_progress(shell, terminal):
    ours, name = terminal
    child = shell.start(
        "sh", "-c", f'exec "$@" 2>{name}', "-", PROFILER, "query", RUN, ENDLESS, env={"TERM": "xterm"}
    )
    shown = read_until(ours, r"Running the query \([2-9] s\)")
    child.signal_group(signal.SIGINT)
    assert child.finish().status == 130
    shown += read_until(ours, re.escape(ERASE) + "$")
    assert "\n" not in shown


@pytest.mark.parametrize(
    ("place", "words", "progress", "first"),
    [
        (SAVING, ["exec", "-o", "a.iprof", "true"], r"Saving a.iprof \(\d+ s\)", "Empty"),
        ("interop_prof.runfile.merge::attach", ["merge", "-o", "a", RUN, RUN], "source 1 of 2", "Complete"),
        (REPORTING, ["report", RUN], "Reading the run", "Complete"),
        (OPENING, ["check", RUN, "a.baseline", "--update"], "Checking the run", "Recorded"),
    ],
    ids=["save", "merge", "report", "check"],
)
def test_progress_is_erased_before_the_output(shell, terminal, place, words, progress, first):
    ours, name = terminal
    child = hold(shell, place, *words, redirection=f">{name} 2>&1")
    shown = read_until(ours, progress)
    assert child.finish("\n\n").status == 0
    shown += read_until(ours, first)
    assert "interop-prof: " not in shown[: shown.index("\n")].rpartition(ERASE)[2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_does_not_stop_a_save(shell, double, number):
    child = hold(shell, SAVING, "exec", "-o", "a.iprof", *scenario("queued", 4))
    child.signal(number)
    [spool] = shell.spools.iterdir()
    read_until(child.process.stderr.fileno(), f"Still working.* merge -o a.iprof {spool}\n")
    assert child.finish("\n").status == 0
    assert (launches(shell.report("a.iprof")), spool.exists()) == ((4, 4, 0), False)


def interrupt_twice(child):
    child.signal_group(signal.SIGINT)
    read_until(child.process.stderr.fileno(), "Ctrl-C again.*\n")
    child.signal_group(signal.SIGINT)
    until(lambda: child.process.poll() is not None)
    return child.finish()


def test_ctrl_c_again_stops_a_save_and_says_how_to_finish(shell, double):
    outcome = interrupt_twice(hold(shell, SAVING, "exec", "-o", "a 100%%", *scenario("queued", 4)))
    assert (outcome.status, list(shell.folder.iterdir())) == (130, [])
    assert shell.profiler(*shlex.split(outcome.stderr.rpartition(": interop-prof ")[2])).status == 0
    report = shell.report("a 100%")
    assert (report["verdict"], launches(report)) == ("complete", (4, 4, 0))


def test_ctrl_c_again_stops_the_report_of_a_saved_run(shell):
    outcome = interrupt_twice(hold(shell, REPORTING, "exec", "--quiet", "--report", "a.html", "true"))
    assert (outcome.status, outcome.stderr) == (
        130,
        "interop-prof: Stopped. The run is saved in true.iprof.\n",
    )
    assert ([path.name for path in shell.folder.iterdir()], list(shell.spools.iterdir())) == (
        ["true.iprof"],
        [],
    )
