"""Says whether a profile is whole, and if not, what is missing and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from interop_prof.analysis.failures.evidence import CRASHES as FATAL_SIGNALS
from interop_prof.analysis.failures.results import Failure
from interop_prof.analysis.profile import Event, Loss, Profile, Verdict
from interop_prof.analysis.races.search import MOST_IN_A_REPORT, Extent
from interop_prof.analysis.site_gaps import find_site_gaps
from interop_prof.machine.cupti_fit import likely_cure
from interop_prof.runfile.facts import Exit
from interop_prof.runfile.kernel_names import kernel_name
from interop_prof.spool.layout import DIAGNOSTICS
from interop_prof.units import counted, duration

_CODES = {row["event"]: code for code, row in DIAGNOSTICS.items() if {"event", "message"} <= row.keys()}
CRASHES = ("crashed-in-kernel", "died-in-call")
_LOSSES = {row["event"]: row["loss"] for row in DIAGNOSTICS.values() if "loss" in row}


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    is_folded: bool = False
    """The account of a failure says it, so a report for people need not."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    diagnostics: list[Diagnostic]
    """Those of the failures come first."""
    failures: Sequence[Failure] = ()

    @property
    def other_diagnostics(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if not each.is_folded]

    @property
    def in_brief(self) -> str:
        """`partial (timings-lost, records-dropped)`."""
        return f"{self.verdict} ({', '.join(dict.fromkeys(each.code for each in self.diagnostics))})"


def judge(profile: Profile, failures: Sequence[Failure] = (), searched: Extent | None = None) -> Judgement:
    profile = _without_vain_waits(profile)
    found = [Diagnostic(each.code, each.message, is_folded=True) for each in failures]
    found += _losses(profile, {each.process for each in failures if each.code in CRASHES})
    found += _events(profile, logs={each.log for each in failures if each.log})
    found += [*_refusals(profile, failures), *_unmeasured(profile), *_unsampled(profile)]
    found += [_diagnostic(code, **values) for code, values in find_site_gaps(profile)]
    if searched and (searched.has_hidden_waits or searched.commands > MOST_IN_A_REPORT):
        found.append(
            _diagnostic("races-unchecked", value=int(searched.has_hidden_waits), most=f"{MOST_IN_A_REPORT:,}")
        )
    others = [diagnostic for diagnostic in found if not DIAGNOSTICS[diagnostic.code].get("empty")]
    if any(DIAGNOSTICS[diagnostic.code].get("partial") for diagnostic in found):
        return Judgement("partial", others, failures)
    if profile.launches.seen or profile.copies:
        return Judgement("complete", others, failures)
    found += _unused_range(profile)
    explained = any(not DIAGNOSTICS[diagnostic.code].get("aside") for diagnostic in found)
    if not explained:
        found.insert(len(failures), replace(_last_resort(profile), is_folded=bool(failures)))
    return Judgement("empty", _with_libraries(profile, found), failures)


def _without_vain_waits(profile: Profile) -> Profile:
    """A wait for records that CUPTI would never deliver says nothing about the GPU."""
    causes = ("cupti_buffers_taken", "running_graph_edited")
    robbed = {event.process for event in profile.events if event.event in causes}
    events = [
        each for each in profile.events if each.event != "exit_wait_expired" or each.process not in robbed
    ]
    return replace(profile, events=events)


def _with_libraries(profile: Profile, found: list[Diagnostic]) -> list[Diagnostic]:
    """The explanation of an empty run also says what did happen."""
    accounts = [str(event.text) for event in profile.events if event.event == "libraries"][:1]
    first = next(each for each in found if not DIAGNOSTICS[each.code].get("aside"))
    return [
        replace(each, message=" ".join([each.message, *accounts])) if each is first else each
        for each in found
    ]


def _diagnostic(code: str, **values: Any) -> Diagnostic:
    row = DIAGNOSTICS[code]
    variant = dict(enumerate(row.get("variants", ()))).get(values.get("value", 0), "")
    message = row["message"].replace("{variant}", variant).format(**values)
    return Diagnostic(code, message[:1].upper() + message[1:])


def _losses(profile: Profile, crashed: set[str]) -> Iterator[Diagnostic]:
    for loss in profile.losses:
        counts = {"launch": loss.launches, "copy": loss.copies, "memset": loss.memsets, "map": loss.maps}
        what = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        own = [event for event in profile.events if event.process == loss.process]
        waited = next((event for event in own if event.event == "work_in_flight"), None)
        if waited and not any(event.event in _LOSSES for event in own):
            remark = DIAGNOSTICS["work-in-flight"]["remark"].format(what=what, **_values(profile, waited))
            yield Diagnostic("work-in-flight", remark)
            continue
        why = "it crashed" if loss.process in crashed else _why(profile, loss)
        yield _diagnostic("timings-lost", who=profile.who(loss.process), what=what, why=why)


def _why(profile: Profile, loss: Loss) -> str:
    for event in profile.events:
        if event.process == loss.process and event.event in _LOSSES:
            return str(_LOSSES[event.event])
    if loss.drained and loss.none_returned:
        return "it ended inside the driver's call. If it crashed, its crash report says where"
    if loss.drained:
        return "the driver never reported them. Turn off any other profiler in the program"
    signal = next(process.exit_signal for process in profile.processes if process.id == loss.process)
    if signal in FATAL_SIGNALS:
        return "it crashed"
    if signal == "SIGKILL":
        return "SIGKILL ended it before they could be read. End it with SIGTERM or --timeout, which keep them"
    return (
        "it was killed, replaced by exec or stuck in the driver as it ended. Let it exit, or send it SIGTERM"
    )


def _events(profile: Profile, logs: set[str]) -> Iterator[Diagnostic]:
    """`logs` are those that the accounts of failures have already."""
    merged: dict[tuple[object, ...], Event] = {}
    for event in profile.events:
        key = (event.event, event.process, event.text, None if event.process else event.value)
        first = merged.setdefault(key, event)
        if event.event in ("records_dropped", "kernel_samples_dropped") and first is not event:
            merged[key] = replace(first, value=(first.value or 0) + (event.value or 0))
    for event in merged.values():
        if event.event in _CODES and (event.text or "").strip() not in logs:
            yield _diagnostic(_CODES[event.event], **_values(profile, event))


def _values(profile: Profile, event: Event) -> dict[str, object]:
    value = event.value or 0
    cures = (
        each.text for each in profile.events if (each.event, each.process) == ("cupti_cure", event.process)
    )
    full = f"{event.text}. Set TMPDIR to a writable folder with free space"
    return {
        "who": profile.who(event.process),
        "value": value,
        "text": (event.text or "").rstrip(),
        "kernel": kernel_name(event.text or ""),
        "time": duration(event.time_ns),
        "duration": duration(value * 1e6),
        "reason": full if event.text else "the spool reached its size limit. Raise --spool-limit",
        "cuda_version": f"{value // 1000}.{value % 1000 // 10}",
        "cupti_cure": next(cures, None) or likely_cure(value, was_loaded=event.event == "cupti_failed"),
    }


def _refusals(profile: Profile, failures: Sequence[Failure]) -> Iterator[Diagnostic]:
    """Every refused launch has this code, even if another failure's account explains it."""
    explained = {each.call_site and each.call_site.place for each in failures if each.code == "launch-failed"}
    for calls in profile.failed_calls:
        if calls.is_launch and (calls.place if calls.method else None) not in explained:
            kernel = (calls.kernel or "an unknown kernel") + (f" at {calls.place}" if calls.method else "")
            values = {"launches": counted(calls.count, "launch"), "function": calls.function}
            found = _diagnostic("launch-failed", kernel=kernel, error=calls.error, **values)
            yield replace(found, is_folded=bool(failures))


def _unmeasured(profile: Profile) -> Iterator[Diagnostic]:
    events = {event.event for event in profile.events if str(event.event).startswith("counters_")}
    if not events:
        return
    cuda = [kernel for kernel in profile.kernels if kernel.api == "cuda"]
    gaps = {
        "counters-graph": [(kernel.in_graphs, kernel.name) for kernel in cuda],
        "counters-opencl": [
            (kernel.count, kernel.name) for kernel in profile.kernels if kernel.api == "opencl"
        ],
    }
    if profile.measurements and {"pinned", "managed"} & {each.memory for each in profile.allocations}:
        yield _diagnostic("counters-host-memory")
    if events == {"counters_asked"} and not profile.measurements:
        gaps["counters-none-chosen"] = sorted(
            (kernel.timed - kernel.in_graphs, kernel.name) for kernel in cuda
        )[-1:]
    for code, kernels in gaps.items():
        if (total := sum(count for count, _ in kernels)) > 0:
            yield _diagnostic(code, launches=counted(total, "launch"), kernel=max(kernels)[1])


def _unsampled(profile: Profile) -> Iterator[Diagnostic]:
    launches = sum(kernel.count for kernel in profile.kernels if kernel.api == "opencl")
    if launches and any(event.event == "kernel_lines_asked" for event in profile.events):
        yield _diagnostic("kernel-lines-opencl", launches=counted(launches, "launch"))


def _unused_range(profile: Profile) -> Iterator[Diagnostic]:
    events = {event.event for event in profile.events}
    if "capture_range" in events and "capture_started" not in events:
        yield _diagnostic("capture-range-unused")


def _last_resort(profile: Profile) -> Diagnostic:
    if not profile.processes:
        ending = profile.exit or Exit(0)
        how = f"was ended by {ending.signal}" if ending.signal else f"failed with exit status {ending.status}"
        return _diagnostic(
            "gpu-unused", value=2 if profile.timed_out else int(ending.status != 0), ending=how
        )
    if not profile.api_calls and any(event.event == "opencl_started" for event in profile.events):
        return _diagnostic("no-opencl-platform")
    failures = (
        f" Its first failed call was {calls.function}, with {calls.error}." for calls in profile.failed_calls
    )
    return _diagnostic("no-work", failure=next(failures, ""))
