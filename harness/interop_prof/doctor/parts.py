"""The parts of an installation. A missing one costs only its own feature; another part is one more row."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import PackageNotFoundError, distribution

from interop_prof.doctor.checks import Check, located
from interop_prof.errors import ProfilerError
from interop_prof.supervisor.environment import collector


def _package(name: str, feature: str) -> str:
    """Reads the package's metadata, because importing it could start a runtime."""
    try:
        found = distribution(name)
    except PackageNotFoundError:
        raise ProfilerError(f"{feature} needs it. Run `pip install {name}`.") from None
    return f"{found.version} in {found.locate_file('')}, for {feature}"


PARTS: dict[str, Callable[[], str]] = {
    "Collector": lambda: str(collector()),
    "JPype": partial(_package, "jpype1", "`java --entry`"),
    "pythonnet": partial(_package, "pythonnet", "`dotnet --entry`"),
}
"""Each says where the part is, or raises `ProfilerError` to say how to get it."""


def checks() -> Iterator[Check]:
    return (located(name, locate) for name, locate in PARTS.items())
