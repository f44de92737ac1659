"""Leaves out of two accounts what only one of them could see, which would pass for a change."""

from dataclasses import replace

from interop_prof.analysis.time.results import PARTS, Account, Line, Part
from interop_prof.comparison.noise import SAMPLED_PARTS


def parts_without_lines(old: Account, new: Account) -> set[Part]:
    """Start-up has lines only under `java` and `dotnet`."""
    if not (old.lines and new.lines):
        return set(PARTS)
    if not (old.samples and new.samples):
        return set(SAMPLED_PARTS)
    is_seen = all(any("start-up" in line.parts for line in account.lines) for account in (old, new))
    return set() if is_seen else {"start-up"}


def made_alike(old: Account, new: Account) -> tuple[Account, Account]:
    unseen, is_sampled = parts_without_lines(old, new), bool(old.samples and new.samples)

    def reduced(account: Account) -> Account:
        lines = [kept for line in account.lines if (kept := _without(line, unseen)).total_ns]
        if is_sampled:
            return replace(account, lines=lines)
        parts: dict[Part, int] = {"host": account.parts["host"] + account.parts["waiting"], "waiting": 0}
        return replace(account, lines=lines, parts=account.parts | parts, samples=None)

    return reduced(old), reduced(new)


def _without(line: Line, parts: set[Part]) -> Line:
    activities = [each for each in line.activities if each.part not in parts]
    return replace(line, activities=activities, total_ns=sum(each.total_ns for each in activities))
