"""Turns the spool of an ended program into a run file, and shows what it holds."""

import os
import shlex
import sys
from pathlib import Path

import duckdb

from interop_prof.errors import ProfilerError
from interop_prof.facts import RunFacts
from interop_prof.machine import why_cuda_is_unusable
from interop_prof.profile import Verdict
from interop_prof.reports import text_report
from interop_prof.store.opening import open_run
from interop_prof.store.summarising import summarise
from interop_prof.store.writing import RunWriter
from interop_prof.supervisor.destination import draft_of, publish
from interop_prof.terminal import printable, tell
from interop_prof.verdict import judge


def save(spool: Path, facts: RunFacts, path: Path, replace: bool) -> Path:
    try:
        with draft_of(path) as (draft, alias):
            writer = RunWriter(alias)
            with writer.connection:
                writer.add_spool(spool, facts)
                if not writer.says_why_it_may_be_empty():
                    facts.findings += why_cuda_is_unusable()
                writer.finish(facts)
                writer.connection.execute("CHECKPOINT file; DETACH file")
            return publish(draft, path, replace)
    except (OSError, duckdb.Error) as error:
        reason = (
            os.strerror(error.errno)
            if isinstance(error, OSError) and error.errno
            else str(error).splitlines()[0]
        )
        raise ProfilerError(
            f"cannot save {path}: {reason}. The records are kept. "
            f"To save them elsewhere: interop-prof merge -o FILE {shlex.quote(str(spool))}"
        ) from error


def show(path: Path, quiet: bool) -> Verdict:
    with open_run(path) as run:
        profile = summarise(run)
    judgement = judge(profile)
    if quiet:
        for diagnostic in judgement.diagnostics:
            tell(f"{diagnostic.code}: {diagnostic.message}")
        return judgement.verdict
    print(file=sys.stderr)
    text_report.show(profile, judgement, sys.stderr)
    name = printable(shlex.quote(str(path)))
    print(f"\nSaved {name}. For every figure: interop-prof report {name} --format json", file=sys.stderr)
    return judgement.verdict
