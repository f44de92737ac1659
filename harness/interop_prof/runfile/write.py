"""Builds a run from spools and from other runs."""

from dataclasses import astuple, replace
from importlib.metadata import version
from pathlib import Path

from interop_prof.runfile import formats, sql
from interop_prof.runfile.copies import Copies
from interop_prof.runfile.cupti_misfits import explain_misfits
from interop_prof.runfile.facts import Finding, RunFacts
from interop_prof.runfile.inserts import SEARCH_PATH, Inserts
from interop_prof.runfile.jobs import ranks_seen, with_missing_ranks
from interop_prof.runfile.journal import read_journal
from interop_prof.runfile.load import ProcessLoader, define_macros
from interop_prof.spool.folder import process_folders, ran_here
from interop_prof.spool.layout import ENUMS
from interop_prof.spool.loads import Loads
from interop_prof.spool.reader import SHARE, ProcessSpool
from interop_prof.terminal import tracked

# DuckDB's default is its own newest storage version, which older releases refuse. Its default blocks
# would make the smallest run 4 MB, and in blocks under 64 kB it does not pack 64-bit numbers.
# A core compresses its share of the rows only if that fills a row group, gaps aside. Or else one does it all.
# A draft that is cut short is thrown away, so it needs no log, which would wait for the disk.
STORAGE = (
    f"(STORAGE_VERSION 'v1.4.0', BLOCK_SIZE 65536, ROW_GROUP_SIZE {SHARE // 2}, RECOVERY_MODE no_wal_writes)"
)
THRIFT = (
    "SET allowed_configs = ['memory_limit']; SET write_buffer_row_group_count = 1; "
    "SET allocator_flush_threshold = '4MB'; SET allocator_bulk_deallocation_flush_threshold = '16MB'"
)
"""Otherwise each core keeps several row groups before it compresses them, and the memory that it has freed.

The summary that follows on this connection may lower the memory limit.
"""


class RunWriter:
    """Writes to a file that does not exist yet, or to memory. The database is attached as `file`."""

    def __init__(self, location: str | None) -> None:
        self.connection = sql.connect()
        target = f"{sql.literal(location)} AS file {STORAGE}" if location else "':memory:' AS file"
        if not sql.is_prepared(self.connection):
            define_macros(self.connection)
        self.connection.execute(f"ATTACH {target}; {SEARCH_PATH}; BEGIN; {formats.schema()} COMMIT")
        if location:
            self.connection.execute(THRIFT)
        self.copies, self._target = Copies(self.connection), target if location else None

    def _reopen(self) -> None:
        if self._target:
            self.connection.execute(
                f"USE memory; CHECKPOINT file; DETACH file; ATTACH {self._target}; {SEARCH_PATH}"
            )

    def add_spool(self, spool: Path, facts: RunFacts) -> None:
        loads = Loads(spool)
        facts.findings += [Finding("library_linked", text=message) for message in loads.linked()]
        facts.findings += [Finding("library_missing", text=message) for message in loads.missing()]
        if account := loads.account(program_failed=bool(facts.exit and facts.exit.status)):
            facts.findings.append(Finding("libraries", text=account))
        noted = read_journal(spool)
        facts.findings += noted.findings + ranks_seen(spool)
        known = facts if facts.exits else replace(noted, folds=facts.folds or noted.folds)
        local: list[int] = []
        with Inserts(self.connection, self._reopen) as inserts:
            for folder in tracked(process_folders(spool), "process"):
                process = ProcessSpool(folder)
                record = process.process()
                if record is None:
                    facts.findings.append(Finding("spool_damaged", text=folder.name))
                elif record["started"] and _used_a_gpu(process, stopped=bool(record["stopped"])):
                    number = self.copies.claim(folder.name)
                    ProcessLoader(inserts, process, record, number).load(known)
                    local += [number] if ran_here(folder) else []
        explain_misfits(self.connection, local)
        self.copies.keep_the_fullest()

    def says_why_it_may_be_empty(self) -> bool:
        """False if the program saw no device and used no OpenCL, so that the machine is worth asking."""
        opencl = "SELECT 1 FROM events WHERE event LIKE 'opencl%' OR event = 'traced' AND value = ?"
        query = f"SELECT 1 FROM devices UNION ALL SELECT 1 FROM work UNION ALL {opencl} LIMIT 1"
        return bool(self.connection.execute(query, [ENUMS["Api"].index("opencl")]).fetchall())

    def finish(self, facts: RunFacts) -> None:
        never_began = bool(facts.exit and facts.exit.status and not self.copies)
        for finding in dict.fromkeys(with_missing_ranks(facts.findings, never_began)):
            if finding.event == "spool_damaged" and finding.text in self.copies:
                continue  # Another source had that process.
            self.connection.execute("INSERT INTO events VALUES (NULL, NULL, ?, ?, ?)", astuple(finding))
        ending = astuple(facts.exit) if facts.exit else (None, None)
        row = [formats.FORMAT, f"interop-prof {version('interop-prof')}", facts.command, *ending]
        self.connection.execute("INSERT INTO run VALUES (?, ?, ?, ?, ?)", row)
        self.connection.execute("USE memory")


def _used_a_gpu(process: ProcessSpool, stopped: bool) -> bool:
    """NVTX alone makes a process record too."""
    return stopped or process.is_cut() or any(process.has(kind) for kind in ("event", "call", "build"))
