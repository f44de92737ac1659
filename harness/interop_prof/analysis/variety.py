"""How far the launches of each kernel differ in their configuration."""

from dataclasses import dataclass
from pathlib import Path

from interop_prof.runfile.sql import Connection, records, script


@dataclass(frozen=True)
class Variety:
    api: str
    mangled_name: str | None
    shapes: int
    registers: list[int | None]
    shared_bytes: list[int | None]
    """These two are the least and the most."""


def varieties(views: Connection) -> dict[tuple[str, str | None], Variety]:
    rows = records(views, script("variety", Path(__file__).parent), Variety)
    return {(row.api, row.mangled_name): row for row in rows}
