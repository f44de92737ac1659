"""The events that each item of advice blames, in the temporary table `culprits`."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from interop_prof.analysis.instances.typical import Instance
from interop_prof.analysis.profile import Advice
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("culprits", Path(__file__).parent)


def find_culprits(views: Connection, advice: Sequence[Advice]) -> list[Instance | None]:
    """Returns the culprit of each item that has the median duration. The table numbers the items from 0."""
    views.execute(QUERIES["create"])
    for number, item in enumerate(advice):
        rule = QUERIES.get("of_kernels" if item.kernels else item.code.replace("-", "_"), QUERIES["of_sites"])
        places = [astuple(site)[:3] for site in item.call_sites] or [(None, None, None)]
        parameters = dict(
            zip(("methods", "files", "lines"), map(list, zip(*places, strict=True)), strict=True)
        )
        parameters |= {"kernels": item.kernels} if item.kernels else {}
        query = QUERIES["insert"].replace("$rule", rule.strip().removesuffix(";"))
        views.execute(query, {"item": number, **parameters})
    typical = {number: Instance(*row) for number, *row in views.execute(QUERIES["typical"]).fetchall()}
    return [typical.get(number) for number in range(len(advice))]
