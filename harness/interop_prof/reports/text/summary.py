"""The summary for people: the verdict, the account of the time, and then the tables that bear it out."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.console import Console, RenderableType
from rich.text import Text

from interop_prof.analysis.profile import CallSite, Kernel, Profile, Transfer, Variant
from interop_prof.analysis.run import Analysis
from interop_prof.reports.text.account import MOST_CALLERS, account_section
from interop_prof.reports.text.advice import advice_section, idle_rows
from interop_prof.reports.text.counters import counters_section
from interop_prof.reports.text.failures import failures_section
from interop_prof.reports.text.kernel_lines import kernel_lines_section
from interop_prof.reports.text.memory import memory_section
from interop_prof.reports.text.ranges import ranges_section
from interop_prof.reports.text.table import shortened, table
from interop_prof.terminal import printable
from interop_prof.units import MISSING, counted, duration, rate, size

COLOURS = {"complete": "green", "partial": "red", "empty": "yellow"}
UNRECORDED = {
    "implicit_copies": "Implicit copies were",
    "modules": "The kernels' modules were",
    "time": "The elapsed time was",
}
MOST_VARIANTS = 3
WIDTH_OFF_A_TERMINAL = 110


def write(analysis: Analysis, stream: TextIO) -> None:
    console = Console(file=stream, width=None if stream.isatty() else WIDTH_OFF_A_TERMINAL, highlight=False)
    with console.capture() as captured:  # Left to itself, rich exits with status 1 on a closed pipe.
        for line in _opening(analysis):
            console.print(line, soft_wrap=isinstance(line, Text))
        parts = (account_section, kernel_lines_section, ranges_section, _sections)
        for section in (each for part in parts for each in part(analysis)):
            console.print()
            console.print(section)
    stream.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _opening(analysis: Analysis) -> Iterator[RenderableType]:
    judgement = analysis.judgement
    yield Text(headline(analysis), f"bold {COLOURS[judgement.verdict]}")
    if setting := _setting(analysis.whole):
        yield Text(printable(setting), "dim")
    for account in failures_section(judgement.failures):
        yield from (Text(), account)
    if judgement.failures and judgement.other_diagnostics:
        yield Text()
    for diagnostic in judgement.other_diagnostics:
        lines = map(printable, diagnostic.message.split("\n"))  # A build log has several.
        yield Text.assemble((f"{diagnostic.code}: ", "bold"), "\n    ".join(lines))
    yield from (Text(line, "dim") for line in not_recorded(analysis.whole))
    if notice := selection_notice(analysis):
        yield Text(f"\n{printable(notice)}", "bold")


def headline(analysis: Analysis) -> str:
    return f"{analysis.judgement.verdict.capitalize()}: {_counts(analysis.whole)}"


def selection_notice(analysis: Analysis) -> str | None:
    """Says where a report stops describing the whole run."""
    if not analysis.selected:
        return None
    return f"The rest of this report covers the run {analysis.selected}: {_counts(analysis.totals)}."


def not_recorded(profile: Profile) -> Iterator[str]:
    for each in profile.unrecorded:
        some = f" for {len(each.processes):,} of {counted(len(profile.processes), 'process')}"
        everywhere = len(each.processes) == len(profile.processes)
        yield f"{UNRECORDED[each.what]} not recorded{'' if everywhere else some}."


def _counts(profile: Profile) -> str:
    launches = profile.launches
    parts = [
        f"{launches.timed:,} of {counted(launches.seen, 'launch')} timed" if launches.seen else "no launches"
    ]
    if launches.failed:
        parts.append(f"{launches.failed:,} refused")
    if copies := sum(copies.count for copies in profile.copies):
        parts.append(counted(copies, "copy"))
    return ", ".join(parts)


def _setting(profile: Profile) -> str:
    parts = list(dict.fromkeys(device.name for device in profile.devices))
    if len(profile.processes) > 1:
        parts.append(counted(len(profile.processes), "process"))
    if profile.is_window:
        parts.append("a window")
    if profile.pauses and profile.pauses.count:
        parts.append(f"{counted(profile.pauses.count, 'GC pause')} ({duration(profile.pauses.total_ns)})")
    if profile.timed_out:
        parts.append("stopped by --timeout")
    if profile.exit:
        parts.append(
            f"ended by {profile.exit.signal}" if profile.exit.signal else f"exit status {profile.exit.status}"
        )
    return ", ".join(parts)


def _sections(analysis: Analysis) -> Iterator[RenderableType]:
    profile = analysis.profile
    yield from table(
        ["Kernel", "Total", "Count", "Mean", "Median", "Min", "Max", "Grid × block"],  # noqa: RUF001
        [_kernel_row(kernel) for kernel in profile.kernels],
        most=10,
        under=lambda index: _variant_rows(profile.variants_of(profile.kernels[index])),
    )
    yield from counters_section(profile)
    yield from table(
        ["Call site", "GPU time", "Count", "Work"],
        [
            [
                site.place,
                duration(site.total_ns),
                f"{site.count:,}",
                shortened(site.kernel, 30) if site.kernel else _transfer_name(site),
            ]
            for site in profile.call_sites
        ],
        under=lambda index: [
            [f"  called from {each.place}", duration(each.total_ns), f"{each.count:,}"]
            for each in profile.call_sites[index].callers[:MOST_CALLERS]
        ],
    )
    yield from table(
        ["Copy", "Total", "Count", "Bytes", "Throughput"],
        [
            [
                _transfer_name(row),
                *(duration(row.total_ns), f"{row.count:,}", size(row.bytes), rate(row.bytes_per_second)),
            ]
            for row in profile.transfers
        ],
        most=12,
    )
    yield from table(
        ["Implicit copy", "Total", "Count", "Bytes"],
        [
            [
                f"{row.cause} {row.direction}" + (f" at {row.place}" if row.method else ""),
                *(duration(row.total_ns), f"{row.count:,}", size(row.bytes)),
            ]
            for row in profile.implicit_copies
        ],
    )
    yield from memory_section(analysis.memory)
    yield from table(
        ["API call", "Total", "Count", "Max"],
        [
            [row.name, duration(row.total_ns), f"{row.count:,}", duration(row.max_ns)]
            for row in profile.api_calls
        ],
    )
    yield from table(
        ["Failed call", "Count", "Error"],
        [
            [row.function + (f" at {row.place}" if row.method else ""), f"{row.count:,}", row.error]
            for row in profile.failed_calls
            if not row.is_launch
        ],
    )
    yield from table(["GPU idle, in long gaps", "Total"], idle_rows(profile.idle))
    yield from advice_section(profile.advice)


def _transfer_name(transfer: Transfer | CallSite) -> str:
    if transfer.op == "copy":
        return transfer.direction or "(unknown)"
    return "unmap" if transfer.direction == "HtoD" else transfer.op


def _kernel_row(kernel: Kernel) -> list[str]:
    times = [duration(time) for time in (kernel.mean_ns, kernel.median_ns, kernel.min_ns, kernel.max_ns)]
    return [kernel.name, duration(kernel.total_ns), f"{kernel.count:,}", *times, shape_of(kernel)]


def shape_of(launch: Kernel | Variant) -> str:
    if launch.grid and launch.block:
        return f"{_extent(launch.grid)} × {_extent(launch.block)}"  # noqa: RUF001
    return f"{_extent(launch.global_size)} work-items" if launch.global_size else MISSING


def variant_name(variant: Variant, among: Sequence[Variant]) -> str:
    """By what tells it from the others."""
    if len({each.module for each in among}) == 1 or not variant.module:
        return f"as {shape_of(variant)}"
    lines = {each.module for each in among if each.built_at == variant.built_at}
    return (
        f"built at {variant.built_at.brief}"
        if variant.built_at and len(lines) == 1
        else f"module {variant.module[:8]}"
    )


def _variant_rows(variants: Sequence[Variant]) -> list[list[str]]:
    rows = [
        [
            *(f"  {variant_name(each, variants)}", duration(each.total_ns), f"{each.count:,}"),
            *(duration(each.total_ns and each.total_ns / each.count), "", "", "", shape_of(each)),
        ]
        for each in variants[:MOST_VARIANTS]
    ]
    more = [["  and others"]] if len(variants) > MOST_VARIANTS else []
    return rows + more if len(variants) > 1 else []


def _extent(sizes: Sequence[int]) -> str:
    return ",".join(map(str, sizes)).removesuffix(",1").removesuffix(",1")
