"""Decides which failed calls get an account, which follow from another, and which fail by design."""

import re
from collections.abc import Callable

from interop_prof.analysis.failures import arguments, faults, handles, launches, memory, modules, ranges
from interop_prof.analysis.failures.calls import Call, Trouble
from interop_prof.analysis.failures.evidence import Evidence
from interop_prof.analysis.failures.kinds import KINDS, kind_of_error
from interop_prof.analysis.failures.results import Finding, sentences
from interop_prof.units import counted

EXPLAINERS: list[Callable[[Evidence, Call], Finding | None]] = [
    handles.used_after_release,
    handles.no_context,
    handles.wrong_context,
    ranges.negative_size,
    memory.out_of_memory,
    ranges.bad_range,
    launches.broken_limit,
    arguments.unset_argument,
    arguments.refused_argument,
    modules.refused_module,
    modules.missing_kernel,
]
"""The first that has a finding explains the call."""
MOST_EXPLAINED = 30
CONSEQUENCES = ("no-context-made", "stray-pointer", "unset-argument")
"""These are what any earlier failure to make or set something leads to."""

QUERY = re.compile(r"Get(?!Function$|Kernel$)|Query|CanAccess|Peek|PopCurrent|^cuInit$")
"""Programs ask these what the machine has, and expect some to fail."""
HARMLESS = re.compile(r"DEINITIALIZED|NO_DEVICE|InsufficientDriver|error -1001|ALREADY_(EN|REG)|NOT_ENABLED")
"""The driver is shutting down, the work was done already, or there is no device, as a diagnostic says."""


def explain_errors(evidence: Evidence) -> list[Trouble]:
    calls = [call for call in evidence.failed if not HARMLESS.search(call.driver_error)]
    fault, calls = faults.explain_fault(evidence, calls)
    calls = [call for call in calls if not QUERY.search(call.function) or _is_last(evidence, call)]
    errors: list[Trouble] = []
    for call in calls[:MOST_EXPLAINED]:
        finding = next(filter(None, (explain(evidence, call) for explain in EXPLAINERS)), None)
        if leader := _leader(evidence, errors, call, finding):
            leader.followers.append(call)
            leader.is_alarming |= (
                call.is_launch or bool(handles.null_handle(call)) or _is_last(evidence, call)
            )
        else:
            errors.append(_error(evidence, call, finding))
    alarming = [each for each in errors if each.is_alarming]
    return [*alarming, *filter(None, [fault]), *handles.released_too_often(evidence)]


def _is_last(evidence: Evidence, call: Call) -> bool:
    return evidence.ended_badly and not evidence.stop and call.time_ns >= evidence.latest.get("any", 0)


def _leader(evidence: Evidence, errors: list[Trouble], call: Call, finding: Finding | None) -> Trouble | None:
    """The earlier failure that this one follows from."""
    if finding and finding.cause_site:
        cause = (finding.cause_site, KINDS[finding.kind].code)
        return next(
            (each for each in errors if (each.finding.cause_site, KINDS[each.finding.kind].code) == cause),
            None,
        )
    if not errors or (finding and finding.kind not in CONSEQUENCES):
        return None
    last = errors[-1]
    if finding and finding.kind == "unset-argument":
        return next(
            (each for each in reversed(errors) if each.step and "SetKernelArg" in each.step.function), None
        )
    if finding or handles.has_unmade_handle(evidence, call):
        return last
    is_next = not evidence.has_worked_since(last.step.time_ns if last.step else 0, call.time_ns)
    return last if is_next and not call.is_launch else None


def _error(evidence: Evidence, call: Call, finding: Finding | None) -> Trouble:
    is_fatal = evidence.ended_badly and not evidence.stop and not evidence.has_worked_since(call.time_ns)
    is_alarming = call.is_launch or is_fatal or bool(finding and not _has_recovered(evidence, call, finding))
    finding = finding or _plain(evidence, call)
    code = "launch-failed" if call.is_launch and KINDS[finding.kind].code == "call-failed" else None
    where = f"In {evidence.who}, " if len(evidence.profile.processes) > 1 else ""
    return Trouble(_what(call, where), call, call.api, finding, code, is_alarming=is_alarming)


def _has_recovered(evidence: Evidence, call: Call, finding: Finding) -> bool:
    kind, op = KINDS[finding.kind], "load" if call.op == "load" else "allocate"  # cudaMalloc fails with none.
    has_retried = evidence.latest.get(op, 0) > call.time_ns
    return (kind.retried and has_retried) or (kind.probed and "launch" in evidence.latest)


def _what(call: Call, where: str) -> str:
    if not call.is_launch:
        return (
            f"{where}{call.words} returned {call.error}{f', {call.count:,} times' if call.count > 1 else ''}."
        )
    place = f" at {call.site.place}" if call.site else ""
    refused = f"{counted(call.count, 'launch')} of {call.kernel or 'a kernel'}{place}"
    return (
        f"{where}{'the' if where else 'The'} driver refused {refused}: {call.function} returned {call.error}."
    )


def _plain(evidence: Evidence, call: Call) -> Finding:
    """For an error that nothing recorded explains."""
    log = evidence.event("opencl_build_failed", since_ns=call.time_ns)
    if log and call.op == "load" and (log.time_ns or 0) <= call.time_ns + (call.duration_ns or 0):
        return Finding("build-failed", log=(log.text or "").strip())
    if null := handles.null_handle(call):
        return Finding("null-handle", f"It was given a null {null}.")
    kind = kind_of_error(call.driver_error, "call-failed")
    if not kind and QUERY.search(call.function):
        return Finding("last-query", sentences("It was the program's last GPU call.", call.arguments))
    return Finding(kind or ("launch-failed" if call.is_launch else "call-failed"), call.arguments)
