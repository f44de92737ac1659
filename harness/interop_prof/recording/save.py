"""Turns the spool of an ended program into a run file."""

import contextlib
import shlex
from collections.abc import Callable
from pathlib import Path

import duckdb

from interop_prof.errors import ProfilerError, cause_and_cure, lacks_memory, os_error_in, out_of_memory
from interop_prof.files import behind_links, draft_of, publish
from interop_prof.recording.diagnosis import why_no_device
from interop_prof.runfile import sql
from interop_prof.runfile.facts import RunFacts
from interop_prof.runfile.write import RunWriter
from interop_prof.terminal import working


def save(fill: Callable[[RunWriter, RunFacts], None], facts: RunFacts, path: Path, replace: bool) -> Path:
    try:
        with working(f"Saving {path}"), draft_of(behind_links(path) if replace else path) as (draft, alias):
            writer = RunWriter(alias)
            with contextlib.ExitStack() as on_failure:
                on_failure.enter_context(writer.connection)
                fill(writer, facts)
                writer.finish(facts)
                sql.keep_for_later(writer.connection.execute("CHECKPOINT file; DETACH file"))
                on_failure.pop_all()
            return publish(draft, path, replace)
    except (OSError, duckdb.Error, MemoryError, RuntimeError) as error:
        if isinstance(error, duckdb.OutOfMemoryException) or lacks_memory(error):
            raise out_of_memory(f"save {path}") from error
        if cause := error if isinstance(error, OSError) else os_error_in(error):
            raise ProfilerError(
                f"cannot save {path}: {cause_and_cure(cause, 'name another file')}"
            ) from error
        raise ProfilerError(f"cannot save {path}: {str(error).splitlines()[0]}.") from error


def save_spool(spool: Path, facts: RunFacts, path: Path, replace: bool) -> Path:
    def fill(writer: RunWriter, facts: RunFacts) -> None:
        writer.add_spool(spool, facts)
        if not writer.says_why_it_may_be_empty():
            is_window = any(each.event == "window_asked" for each in facts.findings)
            facts.findings += why_no_device(spool, saw_loads=facts.exit is not None or is_window)

    try:
        return save(fill, facts, path, replace)
    except ProfilerError as error:
        cure = f"interop-prof merge -o FILE {shlex.quote(str(spool))}"
        raise ProfilerError(f"{error} The records are kept. To save them elsewhere: {cure}") from error
