"""Profiles a program that launches one kernel, by the same path as any other run."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from interop_prof import machine
from interop_prof.doctor.checks import Check
from interop_prof.hosting import host_command
from interop_prof.units import duration

SUBJECT = "Test launch"
TIME_TO_END = 60
"""Seconds that `exec` gets after its own timeout, to end the probe and save the run."""


def try_a_launch(api: str) -> Check:
    with tempfile.TemporaryDirectory(prefix="interop-prof-doctor-") as folder:
        report = Path(folder, "report.json")
        last_words = _profile(api, report)
        if not report.exists():
            return Check("failed", SUBJECT, f"It could not be profiled: {last_words}")
        return _judge(json.loads(report.read_bytes()), last_words)


def _profile(api: str, report: Path) -> str:
    """Returns what the probe said of its failure, or else the last line of `exec`."""
    run = report.with_name("run.iprof")
    options = ["--quiet", "--timeout", str(machine.PATIENCE), "-o", str(run), "--report", str(report)]
    probe = host_command(f"interop_prof.doctor.probes.{api}", "launch")
    try:
        ended = subprocess.run(
            host_command("interop_prof", "exec", *options, "--", *probe),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=machine.PATIENCE + TIME_TO_END,
        )
    except subprocess.TimeoutExpired:
        return "it hung."
    said = (ended.stdout or ended.stderr).decode(errors="replace").strip()
    return said.rpartition("\n")[2].removeprefix("interop-prof: ")


def _judge(report: dict[str, Any], last_words: str) -> Check:
    exit = report["exit"]
    if exit["status"]:
        cause = f"it was ended by {exit['signal']}" if exit["signal"] else last_words
        return Check("failed", SUBJECT, f"The program that launches it failed: {cause}")
    if report["verdict"] == "complete" and report["launches"]["timed"] == 1:
        time = duration(report["kernels"][0]["total_ns"])
        device = "".join(f" on {device['name']}" for device in report["devices"][:1])
        return Check("ok", SUBJECT, f"The collector timed one kernel{device}: {time}")
    causes = (f"{each['code']}: {each['message']}" for each in report["diagnostics"])
    return Check("failed", SUBJECT, " ".join(["The kernel was not timed.", *causes]))
