"""What the collector is asked to do. A field gives its options and its variable, which settings.h reads."""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from interop_prof import runtimes
from interop_prof.metrics.request import Counters, counter_variables


def _positive(text: str, unit: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of {unit}, such as 2.5")
    return value


def seconds(text: str) -> float:
    return _positive(text, "seconds")


def _gigabytes(text: str) -> int:
    return round(_positive(text, "gigabytes") * 1e9)


def _switch(on: bool) -> str:
    return "1" if on else ""


class _Append(argparse.Action):
    """argparse's own would need a list as its default, which a frozen field cannot have."""

    def __call__(self, _: Any, namespace: argparse.Namespace, value: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, (*getattr(namespace, self.dest), value))


def _setting(
    variable: str | None, encode: Callable[[Any], object] = str, **options: dict[str, Any]
) -> dict[str, Any]:
    """`options` exclude each other. Each has its flag as its name, and then what argparse takes."""
    flags = {"--" + name.replace("_", "-"): option for name, option in options.items()}
    return {"variable": variable and f"INTEROP_PROF_{variable}", "encode": encode, "options": flags}


@dataclass(frozen=True)
class Recording:
    capture_range: str | None = field(
        default=None,
        metadata=_setting(
            "CAPTURE_RANGE",
            lambda name: name or "",
            capture_range={
                "choices": ["profiler-api"],
                "help": "record only between the program's ProfilerStart and ProfilerStop",
            },
        ),
    )
    capture_arguments: bool = field(
        default=False,
        metadata=_setting(
            "CAPTURE_ARGS",
            _switch,
            capture_args={"action": "store_true", "help": "record the values of kernel arguments"},
        ),
    )
    call_sites: runtimes.CallSites = field(
        default="usual",
        metadata=_setting(
            "CALL_SITES",
            lambda sites: "" if sites == "none" else "1",
            no_call_sites={"action": "store_const", "const": "none", "help": "skip managed stacks"},
            exact_call_sites={
                "action": "store_const",
                "const": "exact",
                "help": ".NET: keep the frames that the JIT would inline or tail-call, "
                "at some cost in host speed",
            },
        ),
    )
    host_samples: bool = field(
        default=True,
        metadata=_setting(
            "HOST_SAMPLES",
            _switch,
            no_host_samples={"action": "store_false", "help": "do not sample host code"},
        ),
    )
    activities: Sequence[str] = field(
        default=(),
        metadata=_setting(
            "ACTIVITIES",
            ",".join,
            activities={
                "metavar": "PATTERN",
                "action": _Append,
                "help": ".NET: make each Activity of a matching ActivitySource a range; * matches any text",
            },
        ),
    )
    runner_ranges: bool = field(
        default=True,
        metadata=_setting(
            "RUNNER_RANGES",
            _switch,
            no_runner_ranges={"action": "store_false", "help": "Java: add no jar for JUnit or JMH to a JVM"},
        ),
    )
    exit_wait: float = field(
        default=10,
        metadata=_setting(
            "EXIT_WAIT_MS",
            lambda wait: round(wait * 1000),
            exit_wait={
                "metavar": "SECONDS",
                "type": seconds,
                "help": "how long an ending process waits for its queued work (default: %(default)s)",
            },
        ),
    )
    spool_limit: int = field(
        default=32 * 10**9,  # About 160 million launches.
        metadata=_setting(
            "SPOOL_LIMIT",
            int,
            spool_limit={
                "metavar": "GB",
                "type": _gigabytes,
                "help": "stop recording a process at this size (default: 32)",
            },
        ),
    )
    library_links: bool = field(
        default=True,
        metadata=_setting(
            None,
            no_library_links={
                "action": "store_false",
                "help": "supply no library name that the program would not find by itself",
            },
        ),
    )
    counters: Counters | None = None
    """Several options make it together: see cli/counter_options.py."""

    @property
    def variables(self) -> dict[str, str]:
        own = {
            each.metadata["variable"]: str(each.metadata["encode"](getattr(self, each.name)))
            for each in SETTINGS
            if each.metadata["variable"]
        }
        return own | counter_variables(self.counters)


SETTINGS = [each for each in fields(Recording) if each.metadata]
