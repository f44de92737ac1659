"""Why a gate failed."""

from dataclasses import dataclass

from interop_prof.comparison.elapsed import Cause


@dataclass(frozen=True)
class Failure:
    code: str
    message: str
    name: str | None = None
    growth_ns: int | None = None
    percent: float | None = None
    cause: Cause | None = None
