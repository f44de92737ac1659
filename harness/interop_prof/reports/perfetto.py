"""Chrome's trace format, which ui.perfetto.dev and chrome://tracing open."""

import json
from pathlib import Path
from typing import TextIO

import numpy as np

from interop_prof.analysis.run import Analysis
from interop_prof.reports import warn_unless_complete
from interop_prof.reports.json_report import diagnostics, selection
from interop_prof.reports.levels import levels
from interop_prof.reports.tables import BATCH
from interop_prof.runfile.sql import script, statements


def write(analysis: Analysis, stream: TextIO) -> None:
    warn_unless_complete(analysis)
    about = {
        "verdict": analysis.judgement.verdict,
        "diagnostics": diagnostics(analysis),
        "command": analysis.whole.command,
        **selection(analysis),
    }
    stream.write(f'{{"displayTimeUnit": "ns", "otherData": {json.dumps(about)}, "traceEvents": [')
    overlaps, nestings, tracks, *queries = statements("perfetto", Path(__file__).parent).values()
    for name, query, may_nest in (("overlapping", overlaps, False), ("nesting", nestings, True)):
        spans = dict(analysis.views.execute(query).fetchnumpy())
        columns = (spans[column].tolist() for column in ("key", "start_ns", "duration_ns"))
        found = levels(zip(*columns, strict=True), may_nest)
        analysis.views.register(name, spans | {"level": np.fromiter(found, "u4")})
    analysis.views.execute(script("samples", Path(__file__).parent) + tracks)
    separator = "\n"
    for query in queries:
        result = analysis.views.execute(query)
        while rows := result.fetchmany(BATCH):
            stream.write(separator + ",\n".join(event for (event,) in rows))
            separator = ",\n"
    stream.write("\n]}\n")
