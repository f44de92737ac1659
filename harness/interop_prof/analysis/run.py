"""The one analysis of a run, which every report, comparison and check renders."""

import contextlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from interop_prof.analysis.advice.adviser import advise, early_breaches
from interop_prof.analysis.commands.calls import lacks_some_arguments
from interop_prof.analysis.failures.accounts import explain_failures
from interop_prof.analysis.idle import explain_idle
from interop_prof.analysis.kernel_lines import SampledKernel, sampled_kernels
from interop_prof.analysis.memory import Holdings, Memory, measure_memory
from interop_prof.analysis.profile import Advice, Kernel, Profile
from interop_prof.analysis.races.advice import Race, advice_on, describe_races
from interop_prof.analysis.races.search import MOST_IN_A_REPORT, Extent, extent_of_search, search
from interop_prof.analysis.ranges import Range, summarise_ranges
from interop_prof.analysis.selection import (
    EVERYTHING,
    Selection,
    Window,
    describe,
    extent_of,
    narrow,
    select_everything,
)
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.time.account import take_account
from interop_prof.analysis.time.first_fix import HotSpot, first_fix
from interop_prof.analysis.time.results import Account
from interop_prof.analysis.totals import measure
from interop_prof.analysis.verdict import Judgement, judge
from interop_prof.errors import ProfilerError
from interop_prof.machine.cores import once, side_by_side
from interop_prof.runfile import sql
from interop_prof.runfile.open import Attached, add_views, open_run
from interop_prof.runfile.sql import Connection, script
from interop_prof.runfile.write import RunWriter
from interop_prof.units import duration


@contextlib.contextmanager
def analyse(
    path: Path,
    selection: Selection = EVERYTHING,
    folds: Sequence[str] = (),
    just_written: bool = False,
    with_command: bool = True,
    is_frugal: bool = False,
) -> Iterator["Analysis"]:
    """`path` is a run file or a spool, and `folds` are the prefixes of --fold.

    A frugal analysis is for a verdict and one pass over the calls. It may run out of memory sooner.
    """
    with open_run(path, just_written, with_command, is_frugal) as run:
        yield Analysis(run, path, selection, folds, is_frugal)


def prepare_for_a_new_run() -> None:
    """Starts DuckDB and makes the views while the program runs, since that takes as long as a summary.

    They are made over an empty run. A view finds its tables by name, so it then serves the saved one.
    """
    connection = RunWriter(None).connection.execute("USE memory")
    add_views(connection, Attached("file").queries)
    select_everything(connection, ())
    sql.keep_for_later(connection.execute("DETACH file"))


class Analysis:
    """Works out each result when it is first asked for. Unless it says otherwise, it is the selection's."""

    def __init__(
        self, run: Connection, path: Path, selection: Selection, folds: Sequence[str], is_frugal: bool = False
    ) -> None:
        self.run, self.path, self.sites = run, path, Sites(run)
        self.selection, self._is_frugal = selection, is_frugal
        self.window: Window | None = None
        if not sql.is_prepared(run):
            select_everything(run, folds)
        if selection != EVERYTHING:
            self.whole = measure(run, is_frugal)
            self.window = self._narrow()
        self.selected = describe(selection, self.window)
        """The selection in words, or None for the whole run."""

    def _narrow(self) -> Window | None:
        try:
            return narrow(self.run, self.selection)
        except ProfilerError as error:
            raise ProfilerError(f"in {self.path}, {error}") from None

    @property
    def why_empty(self) -> str | None:
        """Of a time range that holds nothing. Any other selection that matches nothing is refused at once."""
        if not self.window or extent_of(self.run, "selected"):
            return None
        _, end = extent_of(self.run) or (None, None)
        return f"nothing was recorded in that time range. The run ends at {duration(end)}."

    def refuse_if_empty(self) -> None:
        """So that no gate passes on it."""
        if why := self.why_empty:
            raise ProfilerError(f"in {self.path}, {why}")

    @once
    def whole(self) -> Profile:
        """The totals of the whole run."""
        return self.totals

    @once
    def judgement(self) -> Judgement:
        """It is always the whole run's."""
        with self.run.cursor() as own:
            searched = self._search_extent
            return judge(self.whole, explain_failures(own, self.whole, self.sites), searched)

    @once
    def _search_extent(self) -> Extent:
        with self.run.cursor() as own:
            return extent_of_search(own)

    @once
    def totals(self) -> Profile:
        """The profile without its idle time and advice."""
        return measure(self.run, self._is_frugal)

    @once
    def profile(self) -> Profile:
        with ThreadPoolExecutor(1) as pool:
            early = pool.submit(lambda: early_breaches(self.run, self.totals))
            idle = explain_idle(self.run, self.sites)
        explained = replace(self.totals, idle=idle)
        races = filter(None, [advice_on(self.races(MOST_IN_A_REPORT))])
        return replace(explained, advice=[*races, *advise(self.run, explained, self.sites, early.result())])

    def races(self, most: int | None = None) -> list[Race]:
        """Among so many commands, or among all."""
        if not self._search_extent.commands or self._search_extent.has_hidden_waits:
            return []
        has_arguments = any(event.event == "capture_arguments" for event in self.whole.events)
        with self.run.cursor() as own:
            return describe_races(
                own, search(own, self.selection != EVERYTHING, has_arguments, most), self.sites
            )

    def why_races_are_unknown(self) -> str | None:
        """The end of a sentence, if finding none proves nothing."""
        if not self.is_recorded("commands"):
            return "this run is from an older interop-prof, which did not record its waits. Record it again."
        if self.totals.launches.seen and (
            not self.is_recorded("calls.arguments") or lacks_some_arguments(self.run)
        ):
            return (
                "the run lacks the arguments of its launches. Record it with capture_args=True or "
                "--capture-args."
            )
        if self._search_extent.has_hidden_waits:
            return "the order cannot be worked out. See `races-unchecked` among the run's diagnostics."
        return None

    @once
    def account(self) -> Account | None:
        """None if the run lacks its elapsed time."""
        with self.run.cursor() as own:
            return take_account(own, self.sites, self.selection)

    @once
    def ranges(self) -> list[Range]:
        """By name, the longest in total first."""
        with self.run.cursor() as own:
            return summarise_ranges(own, self.sites, self.selection)

    @once
    def sampled_kernels(self) -> list[SampledKernel]:
        with self.run.cursor() as own:
            return sampled_kernels(own, self.totals)

    def sampled(self, kernel: Kernel) -> SampledKernel | None:
        return self._sampled_by_name.get((kernel.api, kernel.mangled_name))

    @once
    def _sampled_by_name(self) -> dict[tuple[str, str | None], SampledKernel]:
        return {(each.kernel.api, each.kernel.mangled_name): each for each in self.sampled_kernels}

    @once
    def holdings(self) -> Holdings:
        with self.run.cursor() as own:
            return Holdings(own, self.sites)

    @once
    def memory(self) -> Memory:
        with self.run.cursor() as own:
            return measure_memory(own, self.holdings, self.is_recorded("handles"), self.whole.is_window)

    @once
    def first_fix(self) -> Advice | HotSpot | None:
        """Asking for this works out all that a summary needs, side by side."""
        side_by_side(partial(getattr, self), ["profile", "account", "judgement", "memory", "ranges"])
        account, profile = self.account, self.profile
        fix = first_fix(account, profile) if account else None
        # How to make a failed run faster is beside the point.
        is_fault = isinstance(fix, Advice) and fix.at_stake_ns is None
        return fix if is_fault or not self.judgement.failures else None

    @once
    def views(self) -> Connection:
        """The run with its public views, which a summary does not need."""
        return self.run.execute(script("public_views", Path(__file__).parent))

    def is_recorded(self, name: str) -> bool:
        """Whether every process recorded a table, or a column given as `table.column`."""
        lacking = "FROM recorded.processes WHERE list_contains(recorded, ?) IS NOT true"
        with self.run.cursor() as own:
            return not own.execute(lacking, [name]).fetchall()
