"""Chooses what to change first: an item of advice, a method of the user's, or a kernel."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from interop_prof.analysis.profile import Advice, Profile
from interop_prof.analysis.time.results import Account, Line, Part

LEAST_SHARE, LEAST_NS = 0.1, 50_000_000
WINNABLE = 0.5
"""The share of a method's time that is set against an item's expected saving."""
OWN_PARTS: tuple[Part, ...] = ("host", "waiting", "start-up", "kernels", "copies", "compiling")


@dataclass(frozen=True)
class HotSpot:
    """The time of one part in one method."""

    part: Part
    line: Line
    """The method's worst."""
    total_ns: int


def first_fix(account: Account, profile: Profile) -> Advice | HotSpot | None:
    """A fault outweighs any saving."""
    if fault := next((item for item in profile.advice if item.at_stake_ns is None), None):
        return fault
    advice = max(profile.advice, key=lambda item: item.expected_ns or 0, default=None)
    saving = (advice.expected_ns or 0) if advice else 0
    least = max(LEAST_NS, LEAST_SHARE * account.elapsed_ns, saving / WINNABLE)
    spot = max(_hot_spots(account), key=lambda spot: spot.total_ns, default=None)
    # Advice about the same line says more than that it is slow.
    advised = {site.place for item in profile.advice if item is advice for site in item.call_sites}
    is_explained = spot and spot.part not in ("host", "waiting") and spot.line.place in advised
    return spot if spot and spot.total_ns >= least and not is_explained else advice


def _hot_spots(account: Account) -> Iterator[HotSpot]:
    times: dict[tuple[Part, str | None], list[tuple[int, Line]]] = defaultdict(list)
    for line in (line for line in account.lines if not (line.method or "(").startswith("(")):
        for part in OWN_PARTS:
            # A binding's own start, such as loading the driver, is not the user's to fix.
            own = [each for each in line.activities if each.part == part]
            if time := sum(each.total_ns for each in own if not (part == "start-up" and each.in_binding)):
                times[part, line.method].append((time, line))
    for (part, _), lines in times.items():
        yield HotSpot(part, max(lines, key=lambda each: each[0])[1], sum(time for time, _ in lines))
