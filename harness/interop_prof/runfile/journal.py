"""Keeps what the supervisor learns in the spool, for whoever reads that if the run is never saved."""

import contextlib
import json
import os
from dataclasses import astuple
from pathlib import Path
from typing import Any

from interop_prof.runfile.facts import Exit, Finding, RunFacts
from interop_prof.spool.folder import JOURNAL

RESERVED = 64 * 1024
"""Bytes that are taken before the program starts, since a full disk is when the journal is needed."""


class Journal:
    """A line of JSON for each entry, and then zeros."""

    def __init__(self, spool: Path) -> None:
        self._descriptor = os.open(spool / JOURNAL, os.O_WRONLY | os.O_CREAT, 0o600)
        with contextlib.suppress(OSError):
            os.pwrite(self._descriptor, bytes(RESERVED), 0)

    def add_finding(self, finding: Finding) -> None:
        self._add("finding", *astuple(finding))

    def add_ending(self, facts: RunFacts) -> None:
        """The most important first, in case the room runs out."""
        for finding in facts.findings:
            self.add_finding(finding)
        self._add("run", facts.command, facts.exit and astuple(facts.exit), list(facts.folds))
        self._add("exits", facts.host, *([pid, *astuple(ending)] for pid, ending in facts.exits.items()))
        self._add("ended", *facts.ended.items())

    def close(self) -> None:
        with contextlib.suppress(OSError):
            os.close(self._descriptor)
        self._descriptor = -1

    def _add(self, *entry: object) -> None:
        with contextlib.suppress(OSError):
            os.write(self._descriptor, f"{json.dumps(entry)}\n".encode())


def read_journal(spool: Path) -> RunFacts:
    """A spool of `env` has none. An entry that is cut short or damaged is left out."""
    facts = RunFacts()
    with contextlib.suppress(OSError):
        for line in (spool / JOURNAL).read_bytes().rstrip(b"\0").splitlines():
            with contextlib.suppress(ValueError, TypeError):
                _read_entry(json.loads(line), facts)
    return facts


def _read_entry(entry: Any, facts: RunFacts) -> None:
    match entry:
        case ["finding", str(event), int() | None as value, str() | None as text]:
            facts.findings.append(Finding(event, value, text))
        case ["run", str() | None as command, list() | None as ending, list(folds)]:
            facts.command, facts.folds = command, [str(each) for each in folds]
            facts.exit = Exit(*ending) if ending else None
        case ["exits", str(host), *exits]:
            facts.host = host
            facts.exits |= {pid: Exit(*ending) for pid, *ending in exits}
        case ["ended", *times]:
            facts.ended |= {int(pid): int(time) for pid, time in times}
