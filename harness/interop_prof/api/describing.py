"""Words a failed assertion: what was expected, what was found, and where."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from interop_prof.analysis.failures.results import listed
from interop_prof.analysis.memory import Holder
from interop_prof.api.results import Call, Copies, FailedCalls, Kernel, Leak, Synchronisations
from interop_prof.units import counted

Group = Kernel | Copies | Synchronisations | Leak | FailedCalls
MOST_SITES = 5
MOST_KERNELS = 10
MISSPELT = 0.8
"""The similarity from which one name may be a slip for another."""


def mismatch(expected: str, found: str, groups: Iterable[Group]) -> str:
    lines = [line for group in groups for line in (f"  {_title(group)}", *_places(group))]
    return "\n".join([f"Expected {expected}, found {found}.", *lines])


def holders(rows: Sequence[Holder]) -> Iterator[str]:
    for row in rows[:MOST_SITES]:
        yield f"  {counted(row.bytes, 'byte')} in {counted(row.count, 'allocation')} at {row.place}"


def unknown_kernel(wanted: str, names: Mapping[str, str], is_expected: bool) -> str | None:
    """A test that forbids a kernel expects to find none, so only a name near another is doubted."""
    if wanted in names or wanted in names.values():
        return None
    likeness = {name: difflib.SequenceMatcher(None, name, wanted).ratio() for name in names.values()}
    nearest = sorted(likeness, key=lambda name: -likeness[name])
    if not is_expected and not any(likeness[name] >= MISSPELT or f"{wanted}<" in name for name in nearest):
        return None
    known = f"Its kernels are {listed(nearest, MOST_KERNELS)}." if nearest[1:] else None
    known = known or (f"Its only kernel is {nearest[0]}." if nearest else "It ran no kernel.")
    return f"The run has no kernel named {wanted!r}, so the assertion counted no launch. {known}"


def telling_call(call: Call | None) -> str:
    if call is None:
        return "It made no driver call."
    kernel = f" of {call.kernel}" if call.kernel else ""
    place = f" at {call.call_site}" if call.call_site else ""
    if call.error:
        return f"Its driver call {call.function}{kernel}{place} had returned {call.error}."
    result = "returned success" if call.returned else "never returned"
    return f"Its last driver call was {call.function}{kernel}{place}, which {result}."


def _title(group: Group) -> str:
    match group:
        case Kernel():
            return f"{group.name}: {counted(group.count, 'launch')}"
        case Copies():
            return f"{group.direction}: {counted(group.count, 'copy')}, {counted(group.bytes, 'byte')}"
        case Leak(bytes=0):
            return f"{group.function}: {counted(group.count, 'handle')}"
        case Leak():
            return f"{group.function}: {counted(group.count, 'allocation')}, {counted(group.bytes, 'byte')}"
        case FailedCalls():
            return f"{group.function} returned {group.error}: {counted(group.count, 'call')}"
        case Synchronisations():
            return f"{group.function}: {counted(group.count, 'call')}"


def _places(group: Group) -> Iterator[str]:
    sites = sorted(group.call_sites, key=lambda site: -site.count)
    yield from (f"    {site.count:,} at {site}" for site in sites[:MOST_SITES])
    if rest := sites[MOST_SITES:]:
        yield f"    {sum(site.count for site in rest):,} at {counted(len(rest), 'other place')}"
