"""A baseline, as its file has it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from interop_prof.baselines.bounds import Bound
from interop_prof.baselines.folding import length
from interop_prof.baselines.steps import Step

FORMAT = 2
TITLE = "interop-prof baseline"


class Block(NamedTuple):
    kind: str
    times: int
    items: list[Any]
    """Its steps and repeats."""


@dataclass
class Section:
    blocks: list[Block] = field(default_factory=list)
    bounds: list[Bound] = field(default_factory=list)

    @property
    def has_only_bounds(self) -> bool:
        return bool(self.bounds) and not self.blocks

    @property
    def steps(self) -> int:
        return sum(block.times * length(block.items) for block in self.blocks)


@dataclass
class Baseline:
    format: int = FORMAT
    with_arguments: bool = False
    by_range: bool = False
    ignored: frozenset[str] = frozenset()
    sections: dict[str | None, Section] = field(default_factory=dict)
    """By the name of a range. Without ranges there is one, whose name is None."""
    steps: set[Step] = field(default_factory=set)
