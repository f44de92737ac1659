"""Says whose code a frame is. agent/Agent.cs writes the frames."""

from pathlib import PureWindowsPath

from interop_prof.runtimes import Frame, RawFrame

from .libraries import library_of
from .names import source_name


def read_frame(raw: RawFrame) -> list[Frame]:
    kind, _, module = raw.detail.partition(" ")
    if kind == "dynamic":  # Made at run time, by reflection, an expression tree or a binding.
        return [Frame(raw.method, library="runtime")]
    library = library_of(raw.type) or library_of(module)
    # A starter only sets up the state machine of an async method, whose own frame has the line.
    if kind == "starter" or (kind == "import" and not library):
        return []
    file = PureWindowsPath(raw.file).name  # It splits at either kind of slash.
    return [
        Frame(
            source_name(raw.type, raw.method), file or None, raw.line or None, library, kind == "approximate"
        )
    ]
