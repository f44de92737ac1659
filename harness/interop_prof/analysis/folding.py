"""Decides, as a run is read, which frames are a library's. A run may be older than our knowledge of one."""

import json
from pathlib import Path

from interop_prof import runtimes
from interop_prof.runfile.sql import Connection, literal, statements

QUERIES = statements("folding", Path(__file__).parent)


def frames_view(run: Connection) -> str:
    """The statements that make `internal.frames`. Only a run with something more to fold pays for a join."""
    known = [
        (runtime, method, library)
        for runtime, method in run.execute(QUERIES["unfolded"]).fetchall()
        if (agent := runtimes.agent_of(runtime)) and (library := agent.library_of(method))
    ]
    if not known:
        return QUERIES["frames"].format(source="recorded.frames")
    refolded = QUERIES["refolded"].format(
        known=literal(json.dumps(known)), no_own_code=literal(runtimes.NO_OWN_CODE)
    )
    return refolded + QUERIES["frames"].format(source="internal.refolded")
