"""What each single turn of a range submitted, in the temporary table `turn_work`."""

from pathlib import Path

from interop_prof.analysis import ranges
from interop_prof.runfile.sql import Connection, script


def add_up_turns(views: Connection, wanted: str) -> None:
    """`wanted` is a query for the `process` and `start_ns` of the turns, as the public views have them."""
    work = ranges.QUERIES["work"].strip().removesuffix(";")
    views.execute(script("turns", Path(__file__).parent).replace("$wanted", wanted).replace("$work", work))
