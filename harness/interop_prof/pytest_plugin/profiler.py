"""What the `gpu_profiler` fixture gives a test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pytest

from interop_prof.pytest_plugin.devices import require_marked_devices

if TYPE_CHECKING:
    from interop_prof.api.run import Run
    from interop_prof.api.running import Settings, Word

TIMEOUT = 300

__tracebackhide__ = True


class GpuProfiler:
    """Each method profiles a program and returns its run, or fails the test if the program went wrong.

    `status` is the exit status to expect, or None for any. `allow_empty` accepts a program that gives the
    device no work. The other keywords are those of `interop_prof.run_java`.
    """

    def __init__(self, item: pytest.Item, folder: Path) -> None:
        self._item, self._folder, self._runs = item, folder, 0

    def java(
        self,
        *arguments: Word,
        entry: str | None = None,
        status: int | None = 0,
        allow_empty: bool = False,
        **settings: Unpack[Settings],
    ) -> Run:
        return self._run("java", arguments, entry, status, allow_empty, settings)

    def dotnet(
        self,
        *arguments: Word,
        entry: str | None = None,
        status: int | None = 0,
        allow_empty: bool = False,
        **settings: Unpack[Settings],
    ) -> Run:
        return self._run("dotnet", arguments, entry, status, allow_empty, settings)

    def exec(
        self,
        *arguments: Word,
        entry: None = None,
        status: int | None = 0,
        allow_empty: bool = False,
        **settings: Unpack[Settings],
    ) -> Run:
        return self._run("exec", arguments, entry, status, allow_empty, settings)

    def _run(
        self,
        verb: str,
        arguments: Sequence[Word],
        entry: str | None,
        status: int | None,
        allow_empty: bool,
        settings: Settings,
    ) -> Run:
        from interop_prof.api.running import run_program
        from interop_prof.pytest_plugin import outcomes

        require_marked_devices(self._item)  # A fixture may run a program before the test begins.
        self._runs += 1
        defaults: Settings = {"timeout": TIMEOUT, "output": self._folder / f"run-{self._runs}.iprof"}
        run = run_program(verb, arguments, entry, defaults | settings)
        outcomes.attach(self._item, run, self._runs)
        outcomes.require_success(self._item, run, status, allow_empty)
        return replace(run, _updates_baselines=self._item.config.getoption("update_gpu_baselines"))
