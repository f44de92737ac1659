"""Turns the breaches of each rule into one item of advice, and keeps the items that matter."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from interop_prof.analysis.advice.rules import QUERIES, RULES, Breach, Rule
from interop_prof.analysis.fixes import fix_for
from interop_prof.analysis.idle import idle_ns_up_to
from interop_prof.analysis.profile import Advice, CountedSite, Profile, Site
from interop_prof.analysis.sites import Sites
from interop_prof.analysis.totals import MOST_HELD
from interop_prof.machine.cores import side_by_side
from interop_prof.runfile.sql import Connection
from interop_prof.units import counted, size

LEAST_SHARE = 0.05
LEAST_NS = 10_000_000
"""Advice with less than either at stake stays quiet."""
MOST_NAMED = 3
Key = TypeVar("Key", bound=Hashable)
Breaches = dict[str, list[Breach]]
"""By the code of their rule."""


def early_breaches(connection: Connection, totals: Profile) -> Breaches:
    """Those that need no idle time, side by side. In a long run that would take too much memory."""

    def find(rule: Rule) -> tuple[str, list[Breach]]:
        with connection.cursor() as own:
            return rule.code, rule.breaches(own)

    if sum(calls.count for calls in totals.api_calls) > MOST_HELD:
        return {}
    return dict(side_by_side(find, [rule for rule in RULES if rule.may_apply(totals)]))


def advise(connection: Connection, profile: Profile, sites: Sites, early: Breaches) -> list[Advice]:
    """Faults first, since they outweigh any saving; then by the time at stake."""
    adviser = _Adviser(connection, sites, profile.is_window)
    items = filter(
        None, (adviser.on(rule, early.get(rule.code)) for rule in RULES if rule.may_apply(profile))
    )
    return sorted(items, key=lambda item: -(item.at_stake_ns or math.inf))


def _stake(breaches: Sequence[Breach]) -> int:
    return round(sum(breach.at_stake_ns or 0 for breach in breaches))


def _count(breaches: Sequence[Breach]) -> int:
    return sum(breach.count for breach in breaches)


def _bytes(breaches: Sequence[Breach]) -> int:
    return sum(breach.bytes for breach in breaches)


def _weight(breaches: Sequence[Breach]) -> tuple[object, ...]:
    """Ends in what tells any two apart, so that a report is the same each time."""
    first = min((each.symbol or "", each.process, each.stack or 0, each.api or "") for each in breaches)
    return -_stake(breaches), -_bytes(breaches), -_count(breaches), first


def _grouped(breaches: Iterable[Breach], key: Callable[[Breach], Key]) -> dict[Key, list[Breach]]:
    """The worst group first, and in each the worst breach."""
    groups: dict[Key, list[Breach]] = defaultdict(list)
    for breach in sorted(breaches, key=lambda breach: _weight([breach])):
        groups[key(breach)].append(breach)
    return dict(sorted(groups.items(), key=lambda item: _weight(item[1])))


class _Adviser:
    def __init__(self, connection: Connection, sites: Sites, is_window: bool) -> None:
        self._connection, self._sites, self._is_window = connection, sites, is_window

    @cached_property
    def _run_ns(self) -> int:
        return int(self._connection.execute(QUERIES["run"]).fetchall()[0][0])

    def on(self, rule: Rule, found: list[Breach] | None) -> Advice | None:
        breaches = rule.breaches(self._connection) if found is None else found
        groups = _grouped(breaches, lambda b: self._sites.site(b.process, b.stack))
        by_site = {
            site: group
            for site, group in groups.items()
            if _count(group) >= rule.least_count and _bytes(group) >= rule.least_bytes
        }
        if not by_site:
            return None
        stake = _stake([breach for group in by_site.values() for breach in group])
        if rule.stake in ("none", "kernel"):
            return self._item(rule, by_site, max(stake, 1) if rule.stake == "kernel" else None, None)
        if not self._matters(stake):
            return None
        stake = idle_ns_up_to(self._connection, stake) if rule.stake == "host" else min(stake, self._run_ns)
        return (
            self._item(rule, by_site, stake, min(stake / self._run_ns, 1)) if self._matters(stake) else None
        )

    def _matters(self, stake: int) -> bool:
        return stake >= LEAST_NS and stake >= LEAST_SHARE * self._run_ns > 0

    def _expected(self, rule: Rule, breaches: Sequence[Breach], stake: int) -> int:
        if (savings := rule.savings(self._connection)) is None:
            return stake
        stacks = {(breach.process, breach.stack) for breach in breaches}
        return round(min(sum(max(savings.get(stack, 0), 0) for stack in stacks), stake))

    def _item(
        self, rule: Rule, by_site: dict[Site | None, list[Breach]], stake: int | None, share: float | None
    ) -> Advice:
        breaches = [breach for group in by_site.values() for breach in group]
        worst = breaches[0]
        kernels = [group[0] for symbol, group in _grouped(breaches, lambda b: b.symbol).items() if symbol]
        # A fault inside a kernel has the same fix from any binding.
        binding = None if kernels else self._sites.find(worst.process, worst.stack).binding
        runtime = dict(self._connection.execute(QUERIES["runtimes"]).fetchall())[worst.process]
        return Advice(
            code=rule.code,
            evidence=_evidence_of_kernels(kernels) or _evidence(rule, breaches, self._is_window),
            fix=fix_for(rule.code, rule.fix, runtime, binding, worst.api),
            binding=binding,
            count=_count(breaches),
            bytes=_bytes(breaches) or None,
            at_stake_ns=stake,
            expected_ns=stake and self._expected(rule, breaches, stake),
            share=share,
            call_sites=[
                CountedSite(site.method, site.file, site.line, _count(group))
                for site, group in by_site.items()
                if site
            ],
            kernels=[str(breach.kernel) for breach in kernels],
        )


def _evidence(rule: Rule, breaches: Sequence[Breach], is_window: bool) -> str:
    count, total = _count(breaches), _bytes(breaches)
    return rule.evidence.format(
        count=counted(count, rule.noun),
        bytes=size(total),
        mean_bytes=size(total / count),
        detail=breaches[0].detail,
        never="still not" if is_window else "never",
    )


def _evidence_of_kernels(kernels: Sequence[Breach]) -> str:
    sentences = [f"{breach.kernel} {breach.detail}." for breach in kernels[:MOST_NAMED]]
    if len(kernels) > MOST_NAMED:
        sentences.append(f"So do {len(kernels) - MOST_NAMED} more.")
    return " ".join(sentences)
