"""One page that works offline. docs/reference/reports.md describes it."""

from typing import TextIO

from interop_prof.analysis.run import Analysis
from interop_prof.reports.page.account import account_of
from interop_prof.reports.page.commands import Commands
from interop_prof.reports.page.document import FLAME_SCRIPTS, FLAME_STYLES, PAGE, offline_document, scripts
from interop_prof.reports.page.extents import extents_of
from interop_prof.reports.page.flame import flame
from interop_prof.reports.page.kernel_lines import kernel_lines
from interop_prof.reports.page.memory import memory_lane
from interop_prof.reports.page.spans import Spans
from interop_prof.reports.page.stacks import Stacks
from interop_prof.reports.page.summary import instances_of, summary
from interop_prof.reports.page.timeline import lanes_of, timeline
from interop_prof.reports.text.summary import headline, selection_notice

STYLES = [
    *FLAME_STYLES,
    PAGE / "page.css",
    PAGE / "failures.css",
    PAGE / "kernellines.css",
    PAGE / "timeline.css",
]
SCRIPTS = FLAME_SCRIPTS + scripts(
    *("address", "clipboard", "account", "failures", "kernellines", "summary", "flame"),
    *("columns", "cells", "table", "tables", "ranges", "holders"),
    *("tracks", "lanes", "viewport", "axis", "painter", "overview", "gestures", "steps"),
    *("memory", "memorypainter"),
    *("events", "details", "notices", "subjects", "marks", "stretch", "stretchpanel", "timeline", "main"),
)


def write(analysis: Analysis, stream: TextIO) -> None:
    analysis.first_fix  # noqa: B018  It works out the account beside the profile.
    top, stacks, spans = summary(analysis), Stacks(), Spans(analysis)
    lanes = lanes_of(spans)
    extents = extents_of(analysis, spans)
    content = {
        "headline": headline(analysis),
        "selection": selection_notice(analysis),
        "selected": analysis.selected if analysis.selection.has_owner else None,
        "file": analysis.path.name,
        "command": Commands(analysis).report(),
        "account": account_of(analysis),
        "summary": top,
        "kernel_lines": kernel_lines(analysis),
        "extent": extents,
        "timeline": timeline(spans, lanes, stacks, extents["page"] or (0, 0), instances_of(top)),
        "memory": memory_lane(analysis, extents["page"]),
        "flame": flame(analysis, stacks),
    }
    content |= stacks.read(analysis)
    stream.write(offline_document(PAGE / "page.html", STYLES, SCRIPTS, headline(analysis), content))
