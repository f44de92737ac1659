"""Reads a run file into a `Run`."""

import os
from collections import Counter, namedtuple
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, cast

from interop_prof import units
from interop_prof.analysis import calls
from interop_prof.analysis import profile as stored
from interop_prof.analysis.kernel_lines import SampledKernel
from interop_prof.analysis.query import answer
from interop_prof.analysis.ranges import Range
from interop_prof.analysis.run import Analysis, analyse
from interop_prof.analysis.selection import EVERYTHING, Selection
from interop_prof.api import results
from interop_prof.api.describing import holders
from interop_prof.api.run import Run


def open_run(
    path: str | os.PathLike[str],
    *,
    time_range: str | None = None,
    range: str | None = None,
    within: str | None = None,
) -> Run:
    """Reads a run file or a spool, or a part of it. It needs no GPU or runtime, and leaves nothing open."""
    return read_run(Path(path), narrowed(EVERYTHING, time_range, range, within))


def narrowed(
    selection: Selection, time_range: str | None, pattern: str | None, within: str | None
) -> Selection:
    given: dict[str, Any] = {"range": pattern, "within": within}
    given["time_range"] = None if time_range is None else units.time_range(time_range)
    given = {name: value for name, value in given.items() if value is not None}
    if taken := [name for name in given if getattr(selection, name) is not None]:
        raise ValueError(f"this run is already a selection by {taken[0]}. Select from the whole run.")
    return replace(selection, **given)


def read_run(path: Path, selection: Selection) -> Run:
    with analyse(path, selection) as analysis:
        analysis.refuse_if_empty()
        return _read(analysis)


def rows_of(path: Path, selection: Selection, sql: str) -> list[Any]:
    with analyse(path, selection) as analysis, answer(analysis.views, sql) as result:
        row = namedtuple("Row", [name for name, *_ in result.description], rename=True)  # type: ignore[misc]
        return [*map(row._make, result.fetchall())]


def _read(analysis: Analysis) -> Run:
    profile, judgement, run = analysis.totals, analysis.judgement, analysis.run
    launches, ending = profile.launches, profile.exit
    return Run(
        path=analysis.path.absolute(),
        verdict=judgement.verdict,
        diagnostics=tuple(results.Diagnostic(code=d.code, message=d.message) for d in judgement.diagnostics),
        exit=results.Exit(status=ending.status, signal=ending.signal) if ending else None,
        timed_out=profile.timed_out,
        launches=results.Launches(seen=launches.seen, timed=launches.timed, failed=launches.failed),
        kernels=tuple(_kernel(profile, kernel, analysis.sampled(kernel)) for kernel in profile.kernels),
        copies=tuple(_copies(profile, copies) for copies in profile.copies),
        synchronisations=tuple(results.Synchronisations(**_group(g)) for g in calls.synchronisations(run)),
        leaks=_leaks(calls.leaks(run)),
        failed_calls=_failed(calls.failures(run)),
        last_call=_call(last) if (last := calls.last_call(run)) else None,
        elapsed_ns=analysis.account.elapsed_ns if analysis.account else None,
        ranges=tuple(map(_range, analysis.ranges)),
        peak_bytes=analysis.memory.peak_bytes,
        leaked_handles=_leaks(calls.leaked_handles(run)) if analysis.is_recorded("handles") else None,
        call_counts=Counter(calls.counts(run)),
        _answers=_failed(calls.answers(run)),
        _telling_call=_call(telling) if (telling := calls.telling_call(run)) else None,
        _kernel_names={each.mangled_name or each.name: each.name for each in analysis.whole.kernels},
        _at_peak=tuple(holders(analysis.memory.at_peak)),
        _accounts=tuple(f"  {each.code}: {each.message}" for each in judgement.failures),
        _selection=analysis.selection,
    )


def _failed(groups: Iterable[calls.CallGroup]) -> tuple[results.FailedCalls, ...]:
    return tuple(results.FailedCalls(**_group(group), error=str(group.error)) for group in groups)


def _leaks(groups: Iterable[calls.CallGroup]) -> tuple[results.Leak, ...]:
    return tuple(results.Leak(**_group(group), bytes=group.bytes) for group in groups)


def _range(row: Range) -> results.Range:
    return results.Range(**{each.name: getattr(row, each.name) for each in fields(results.Range)})


def _kernel(profile: stored.Profile, kernel: stored.Kernel, sampled: SampledKernel | None) -> results.Kernel:
    return results.Kernel(
        name=kernel.name,
        mangled_name=kernel.mangled_name,
        api=cast(Literal["cuda", "opencl"], kernel.api),
        count=kernel.count,
        total_ns=kernel.total_ns,
        call_sites=_sites(profile.sites_of(kernel)),
        metrics={each.name: each.value for each in profile.measurements_of(kernel)},
        lines=tuple(
            results.KernelLine(
                file=each.file,
                line=each.line,
                share=each.share,
                reason=each.reason,
                samples=each.samples,
                text=each.text,
            )
            for each in (sampled.lines if sampled else ())
        ),
    )


def _copies(profile: stored.Profile, copies: stored.Transfer) -> results.Copies:
    return results.Copies(
        direction=copies.direction,
        count=copies.count,
        bytes=copies.bytes,
        total_ns=copies.total_ns,
        call_sites=_sites(profile.sites_of(copies)),
    )


def _group(group: calls.CallGroup) -> dict[str, Any]:
    return {"function": group.function, "count": group.count, "call_sites": _sites(group.call_sites)}


def _call(call: calls.LastCall) -> results.Call:
    site = next(iter(_sites([stored.CountedSite(call.method, call.file, call.line, 1)])), None)
    return results.Call(
        function=call.function, kernel=call.kernel, error=call.error, returned=call.returned, call_site=site
    )


def _sites(sites: Iterable[stored.CallSite | stored.CountedSite]) -> tuple[results.CallSite, ...]:
    return tuple(
        results.CallSite(method=site.method, file=site.file, line=site.line, count=site.count)
        for site in sites
        if site.method
    )
