"""Applies the gates that were asked for."""

from collections.abc import Iterator
from dataclasses import dataclass

from interop_prof.comparison.failures import Failure
from interop_prof.comparison.gpu_gate import gpu_failures
from interop_prof.comparison.pairs import Comparison
from interop_prof.comparison.time_gate import time_failures


@dataclass(frozen=True)
class Answer:
    """Of one gate."""

    option: str
    limit: float
    """Per cent."""
    failures: list[Failure]
    success: str

    @property
    def lines(self) -> list[str]:
        if not self.failures:
            return [f"Passed: {self.success}."]
        return [f"Failed {self.option} {self.limit:g}%:", *(f"  {each.message}" for each in self.failures)]


def apply_gates(comparison: Comparison, above: float | None, slower: float | None) -> list[Answer]:
    answers, incomplete = [], list(_incomplete(comparison))
    if above is not None:
        failures = incomplete or gpu_failures(comparison, above)
        where = "" if slower is None else " in GPU work"
        answers.append(Answer("--fail-above", above, failures, f"no regression above {above:g}%{where}"))
    if slower is not None:
        failures = incomplete or time_failures(comparison, slower)
        success = f"the elapsed time did not grow by more than {slower:g}%"
        answers.append(Answer("--fail-slower", slower, failures, success))
    return answers


def _incomplete(comparison: Comparison) -> Iterator[Failure]:
    for side in (comparison.old, comparison.new):
        if (verdict := side.judgement.verdict) != "complete":
            message = f"{side.path} is {verdict}, so it could hide a regression. Record it again."
            yield Failure("not-complete", message)
