"""Numbers as people read and type them."""

import re
from decimal import Decimal

MISSING = "-"


def _scaled(value: float | None, units: list[str]) -> str:
    """Three significant digits, in the largest unit that leaves at least one."""
    if value is None:
        return MISSING
    index = 0
    while value >= 999.5 and index < len(units) - 1:
        value, index = value / 1000, index + 1
    decimals = 0 if index == 0 or value >= 99.95 else 1 if value >= 9.995 else 2
    return f"{value:.{decimals}f} {units[index]}"


def duration(nanoseconds: float | None) -> str:
    return _scaled(nanoseconds, ["ns", "µs", "ms", "s"])


def size(count: float | None) -> str:
    return _scaled(count, ["B", "kB", "MB", "GB", "TB"])


def rate(bytes_per_second: float | None) -> str:
    return MISSING if bytes_per_second is None else f"{size(bytes_per_second)}/s"


def counted(count: int, noun: str) -> str:
    """`1 launch`, `2,000 launches`, `3 copies`."""
    plural = (
        noun[:-1] + "ies" if noun.endswith("y") else noun + "es" if noun.endswith(("ch", "s")) else noun + "s"
    )
    return f"{count:,} {noun if count == 1 else plural}"


def quantity(value: float | None, unit: str | None) -> str:
    """A metric's value. Its name says what it counts."""
    if value is None:
        return "undefined"
    if unit == "bytes":
        return size(value)
    number = f"{value:,.0f}" if abs(value) >= 99.95 or value.is_integer() else f"{value:.3g}"
    return f"{number}%" if unit == "%" else number


def seconds(nanoseconds: int) -> str:
    """A moment of a run, exactly: `1.5 s`."""
    whole, fraction = divmod(nanoseconds, 10**9)
    return f"{whole}.{fraction:09d}".rstrip("0").removesuffix(".") + " s"


NANOSECONDS = {"": 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "µs": 10**3, "ns": 1}
LONGEST = 10**18
"""About 30 years."""


def time_range(text: str) -> tuple[int, int | None]:
    """Reads `FROM:TO`, in nanoseconds."""
    time = rf"\s*(?:(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*({'|'.join(NANOSECONDS)}))?\s*"
    if found := re.fullmatch(f"{time}:{time}", text):
        start, start_unit, end, end_unit = found.groups("")
        first = _nanoseconds(start or "0", start_unit or end_unit)
        last = _nanoseconds(end, end_unit or start_unit) if end else None
        # Only the run can say whether a time from its start comes before a time from its end.
        if last is None or first < last or last < 0 <= first:
            return first, last
    raise ValueError(f"{text!r} is not a start and a later end, such as 1.5s:2s or 200ms:")


def _nanoseconds(number: str, unit: str) -> int:
    return max(-LONGEST, min(int(Decimal(number) * NANOSECONDS[unit]), LONGEST))
