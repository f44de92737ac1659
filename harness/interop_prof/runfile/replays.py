"""The launches that were replayed for their counters, and their metrics."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from interop_prof.metrics.catalogue import METRICS, Metric, metric
from interop_prof.runfile.correlation import Array
from interop_prof.runfile.sql import Connection, literal, script
from interop_prof.spool.layout import ENUMS
from interop_prof.spool.reader import ProcessSpool, Records

CUDA, ASKED = ENUMS["Api"].index("cuda"), ENUMS["Event"].index("counters_asked")


class Replays:
    def __init__(self, spool: ProcessSpool, texts: Mapping[int, str]) -> None:
        self._counters = spool.all("counter")
        self._names = {id_: texts.get(id_, "") for id_ in set(self._counters["name"].tolist())}
        events = spool.all("event")
        requests = (texts.get(text) for text in events["text"][events["event"] == ASKED].tolist())
        self._asked = next((request.split(",") for request in requests if request), [])

    def marks(self, work: Records) -> Array:
        """Which of these were replayed."""
        if not self._names:
            return np.zeros(len(work), bool)
        marks: Array = (work["api"] == CUDA) & np.isin(work["correlation"], self._counters["correlation"])
        return marks

    def unavailable(self) -> list[str]:
        """What the device lacks, if it gave anything."""
        return [name for name in self._asked if self._names and not self._has(metric(name))]

    def insert(self, connection: Connection, process: int) -> None:
        """Stores what was asked for, and any other familiar metric that follows from the same counters."""
        if not self._names:
            return
        metrics = [metric(name) for name in self._asked]
        metrics += [each for each in METRICS.values() if each.name not in self._asked and self._has(each)]
        values = ", ".join(each.sql(_value_of) if self._has(each) else "NULL" for each in metrics)
        described = [
            [each.name, each.unit, each.approximate, each.name in self._asked, place]
            for place, each in enumerate(metrics)
        ]
        columns = {
            name: np.ascontiguousarray(self._counters[name]) for name in ("correlation", "name", "value")
        }
        connection.register("batch", columns)
        connection.execute(
            script("replays", Path(__file__).parent).replace("$values", f"[{values}]::DOUBLE[]"),
            {
                "ids": list(self._names),
                "names": list(self._names.values()),
                "metrics": json.dumps(described),
                "process": process,
            },
        )
        connection.unregister("batch")

    def _has(self, wanted: Metric) -> bool:
        return all(set(names) & set(self._names.values()) for names in wanted.operands)


def _value_of(names: list[str]) -> str:
    return f"coalesce({', '.join(f'counters[{literal(name)}]' for name in names)})"
