"""A finished run, and what can be asserted about it."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args

from interop_prof.analysis.run import analyse
from interop_prof.analysis.selection import EVERYTHING, Selection
from interop_prof.api import results
from interop_prof.api.describing import Group, mismatch, unknown_kernel
from interop_prof.baselines.checking import Update, check
from interop_prof.units import counted

__tracebackhide__ = True  # So pytest shows the line of the test, and none of ours.

MOST_RACES = 10
Direction = Literal["HtoD", "DtoH", "DtoD", "HtoH", "PtoP", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA"]


@dataclass(frozen=True, kw_only=True)
class Run:
    """Each `assert_` method raises AssertionError. None passes on a partial run."""

    path: Path
    verdict: Literal["complete", "partial", "empty"]
    diagnostics: tuple[results.Diagnostic, ...]
    exit: results.Exit | None
    timed_out: bool
    launches: results.Launches
    kernels: tuple[results.Kernel, ...] = field(repr=False)
    copies: tuple[results.Copies, ...] = field(repr=False)
    synchronisations: tuple[results.Synchronisations, ...] = field(repr=False)
    leaks: tuple[results.Leak, ...] = field(repr=False)
    failed_calls: tuple[results.FailedCalls, ...] = field(repr=False)
    last_call: results.Call | None = field(repr=False)
    elapsed_ns: int | None = field(default=None, repr=False)
    ranges: tuple[results.Range, ...] = field(default=(), repr=False)
    peak_bytes: int = field(default=0, repr=False)
    leaked_handles: tuple[results.Leak, ...] | None = field(default=None, repr=False)
    """None if the run did not record its handles."""
    stdout: str = field(default="", repr=False)
    """A run file holds no output, so this and `stderr` are empty unless the API started the program."""
    stderr: str = field(default="", repr=False)
    call_counts: Mapping[str, int] = field(default_factory=Counter, repr=False, hash=False)
    """How often each API function was called. One that never was gives 0."""
    _answers: tuple[results.FailedCalls, ...] = field(default=(), repr=False, compare=False)
    """The errors that only answer a query."""
    _telling_call: results.Call | None = field(default=None, repr=False, compare=False)
    _kernel_names: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Those of the whole run, by mangled name."""
    _at_peak: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _accounts: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """Of the run's failures, which every failed assertion ends with."""
    _selection: Selection = field(default=EVERYTHING, repr=False, compare=False)
    _updates_baselines: bool = field(default=False, repr=False, compare=False)
    _folder: object = field(default=None, repr=False, compare=False)
    """Keeps a temporary run file for as long as the run."""

    def select(
        self, *, time_range: str | None = None, range: str | None = None, within: str | None = None
    ) -> "Run":
        """A part of this run, as the options of those names choose it. The verdict stays the whole run's."""
        from interop_prof.api.stored import narrowed, read_run

        part = read_run(self.path, narrowed(self._selection, time_range, range, within))
        kept = ("stdout", "stderr", "_updates_baselines", "_folder")
        return replace(part, **{name: getattr(self, name) for name in kept})

    def query(self, sql: str) -> list[Any]:
        """As `interop-prof query`, over this run or its selection. Each row is a named tuple."""
        from interop_prof.api.stored import rows_of

        return rows_of(self.path, self._selection, sql)

    def assert_launches(
        self, count: int | None = None, *, at_most: int | None = None, kernel: str | None = None
    ) -> None:
        """Counts the accepted launches, or the executions of the kernel with that name or mangled name."""
        named = (each.count for each in self.kernels if kernel in (each.name, each.mangled_name))
        found, of = (self.launches.seen, "") if kernel is None else (sum(named), f" of {kernel}")
        self._assert_count(found, count, at_most, "launch", self.kernels, of)
        if kernel is not None and (doubt := unknown_kernel(kernel, self._kernel_names, bool(at_most))):
            warnings.warn(doubt, stacklevel=2)

    def assert_copies(
        self,
        count: int | None = None,
        *,
        at_most: int | None = None,
        direction: Direction | None = None,
        bytes: int | None = None,
    ) -> None:
        """Counts the copies, or those in one direction. `bytes` is their exact total."""
        if direction not in (None, *get_args(Direction)):
            raise ValueError(f"{direction!r} is not one of {', '.join(get_args(Direction))}")
        chosen = [each for each in self.copies if direction in (None, each.direction)]
        way = f" {direction}" if direction else ""
        if bytes is None or (count, at_most) != (None, None):
            self._assert_count(sum(each.count for each in chosen), count, at_most, "copy", self.copies, way)
        if bytes is not None:
            total = sum(each.bytes for each in chosen)
            self._assert_count(total, bytes, None, "byte", self.copies, f" copied{way}")

    def assert_synchronisations(self, count: int | None = None, *, at_most: int | None = None) -> None:
        """Counts the calls that do nothing but wait, such as cuStreamSynchronize and clFinish."""
        found = sum(each.count for each in self.synchronisations)
        self._assert_count(found, count, at_most, "synchronisation", self.synchronisations)

    def assert_no_leaks(self, *, handles: bool = False) -> None:
        """Every allocation was freed. With `handles`, so was every event, stream, kernel and module."""
        found = sum(each.count for each in self.leaks)
        self._assert_count(found, 0, None, "leaked allocation", self.leaks)
        if not handles:
            return
        if self.leaked_handles is None:
            self._fail("Expected no leaked handles, but this run did not record them. Record it again.")
        found = sum(each.count for each in self.leaked_handles)
        self._assert_count(found, 0, None, "leaked handle", self.leaked_handles)

    def assert_peak_memory(self, *, at_most: int) -> None:
        """Bounds the bytes that were allocated at any one time, of every kind of memory."""
        expected = f"a peak of at most {counted(at_most, 'byte')}"
        self._refuse_partial(expected)
        if self.peak_bytes > at_most:
            self._fail(mismatch(expected, f"{self.peak_bytes:,}", ()), *self._at_peak)

    def assert_driver_errors(self, *errors: str) -> None:
        """Each of these errors, such as CUDA_ERROR_INVALID_VALUE, was returned, and no other was.

        An answer to a query, such as CL_DEVICE_NOT_FOUND, counts only if it is named.
        """
        failed = [*self.failed_calls, *(each for each in self._answers if each.error in errors)]
        found = dict.fromkeys(each.error for each in failed)
        expected = ", ".join(errors) or "no driver error"
        self._refuse_partial(expected)
        if set(found) != set(errors):
            self._fail(mismatch(expected, ", ".join(found) or "no driver error", failed))

    def assert_no_races(self) -> None:
        """Commands that touch the same memory are ordered. A run with launches needs `capture_args`."""
        self._refuse_partial("no races")
        with analyse(self.path, self._selection) as analysis:
            why_not, races = analysis.why_races_are_unknown(), analysis.races()
        if races:
            lines = (f"  {race.sentence} {race.fix}" for race in races[:MOST_RACES])
            self._fail(
                f"Expected no races, found {counted(len(races), 'pair')} of lines in no set order.", *lines
            )
        if why_not:
            self._fail(f"Expected no races, but {why_not}")

    def assert_matches_baseline(
        self, path: str | os.PathLike[str], *, update: bool = False, each_range: bool = False
    ) -> None:
        """As `interop-prof check`. With `update`, records the baseline instead."""
        how = Update() if update or self._updates_baselines else None
        comparison = check(self.path, Path(path), how, self._selection, each_range)
        if not comparison.passed:
            self._fail(comparison.message)

    def _assert_count(
        self,
        found: int,
        count: int | None,
        most: int | None,
        noun: str,
        groups: Iterable[Group],
        of: str = "",
    ) -> None:
        limit = count if most is None else most
        if limit is None or None not in (count, most):
            raise TypeError("give either a count or at_most")
        expected = ("" if most is None else "at most ") + counted(limit, noun) + of
        self._refuse_partial(expected)
        if found > limit or (most is None and found < limit):
            self._fail(mismatch(expected, f"{found:,}", groups))

    def _fail(self, *lines: str) -> NoReturn:
        raise AssertionError("\n".join([*lines, *self._accounts]))

    def _refuse_partial(self, expected: str) -> None:
        if self.verdict == "partial":
            causes = (f"  {diagnostic}" for diagnostic in self.diagnostics)
            raise AssertionError("\n".join([f"Expected {expected}, but the run is partial.", *causes]))
